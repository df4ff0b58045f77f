#include "server/access/tokens.h"

#include <openssl/rand.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "server/model/check.h"

namespace ingot {
namespace {

constexpr std::chrono::seconds kFreshFor(1);

// A key of the hub's store is the first of these, then the hash.
constexpr absl::string_view kTokensBegin = "t";
constexpr absl::string_view kTokensEnd = "u";

// Lets scanners for leaked secrets tell one of ours.
constexpr absl::string_view kSecretPrefix = "ingot_";

absl::StatusOr<std::string> NewSecret() {
  std::array<unsigned char, 32> bits = {};
  if (RAND_bytes(bits.data(), bits.size()) != 1) return absl::InternalError("no random bits");
  const std::string bytes(bits.begin(), bits.end());
  return absl::StrCat(kSecretPrefix, absl::BytesToHexString(bytes));
}

bool IsPlainName(absl::string_view name) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("-_.@", c);
  };
  return !name.empty() && name.size() <= limits::kNameBytes && absl::c_all_of(name, is_plain);
}

absl::Status CheckGrant(const v1::Grant& grant) {
  if (grant.domain() != kEveryDomain) RETURN_IF_ERROR(CheckDomainName(grant.domain()));
  if (grant.role() == v1::ROLE_UNSPECIFIED || !v1::Role_IsValid(grant.role())) {
    return absl::InvalidArgumentError("each grant needs a role");
  }
  if (grant.role() == v1::ROLE_SOURCE ? !IsPlainName(grant.source()) : !grant.source().empty()) {
    return absl::InvalidArgumentError("a source's grant names its source, and no other does");
  }
  return absl::OkStatus();
}

absl::Status CheckToken(const v1::Token& token) {
  if (!IsPlainName(token.name())) {
    return absl::InvalidArgumentError(absl::StrCat("a token's name has 1 to ", limits::kNameBytes,
                                                   " letters, digits, `-`, `_`, `.` and `@`"));
  }
  if (token.grants().empty() || std::cmp_greater(token.grants_size(), limits::kTokenGrants)) {
    return absl::InvalidArgumentError(
        absl::StrCat("a token has 1 to ", limits::kTokenGrants, " grants"));
  }
  absl::flat_hash_set<std::string> domains;
  for (const v1::Grant& grant : token.grants()) {
    RETURN_IF_ERROR(CheckGrant(grant));
    if (domains.insert(grant.domain()).second) continue;
    return absl::InvalidArgumentError("a token has one role in a domain, not two in " +
                                      grant.domain());
  }
  return absl::OkStatus();
}

bool RulesTheHub(const v1::Token& token) { return CallerOf(token).InEveryDomain() == Role::kAdmin; }

Tokens::Table::const_iterator FindByName(const Tokens::Table& table, const std::string& name) {
  return absl::c_find_if(table, [&](const auto& entry) { return entry.second.name() == name; });
}

absl::StatusOr<std::shared_ptr<const Tokens::Table>> ReadTable(const storage::Snapshot& snapshot) {
  auto table = std::make_shared<Tokens::Table>();
  bool whole = true;
  RETURN_IF_ERROR(
      snapshot.Scan(kTokensBegin, kTokensEnd, [&](absl::string_view key, absl::string_view value) {
        v1::Token& token = (*table)[key.substr(kTokensBegin.size())];
        return whole = token.ParseFromArray(value.data(), static_cast<int>(value.size()));
      }));
  if (!whole) return absl::DataLossError("a stored token is damaged");
  return table;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Tokens::Table>> Tokens::Current() {
  const absl::MutexLock lock(&mutex_);
  if (std::chrono::steady_clock::now() >= stale_at_) {
    const absl::Status reloaded = Reload();
    // Or each call in turn would wait for a database that gives no answer.
    if (absl::IsUnavailable(reloaded)) {
      table_ = nullptr;
      sequence_ = 0;
      stale_at_ = std::chrono::steady_clock::now() + kFreshFor;
    }
    RETURN_IF_ERROR(reloaded);
  }
  if (table_ == nullptr) return absl::UnavailableError("the database does not answer");
  return table_;
}

absl::StatusOr<std::shared_ptr<const Tokens::Table>> Tokens::CurrentFor(const std::string& hash) {
  const auto asked = std::chrono::steady_clock::now();
  {
    const absl::MutexLock lock(&mutex_);
    // Callers who come at once share a reading.
    if (table_ != nullptr && !table_->contains(hash) && stale_at_ < asked + kFreshFor)
      stale_at_ = {};
  }
  return Current();
}

absl::Status Tokens::Create(const v1::CreateTokenRequest& request,
                            v1::CreateTokenResponse& response) {
  RETURN_IF_ERROR(CheckToken(request.token()));
  v1::Token& token = *response.mutable_token() = request.token();
  *token.mutable_create_time() = ToTimestamp(domains_.surroundings().clock());
  ASSIGN_OR_RETURN(*response.mutable_secret(), NewSecret());
  return Commit([&](const Table& table, storage::Batch& batch) {
    if (table.empty() && !RulesTheHub(token)) {
      return absl::FailedPreconditionError(
          "the first token closes the hub to all without one, so it must be an admin's of every "
          "domain (`*:admin`)");
    }
    if (FindByName(table, token.name()) != table.end()) {
      return absl::AlreadyExistsError(absl::StrCat("there is a token named ", token.name(),
                                                   "; revoke it, or use another name"));
    }
    if (table.size() >= limits::kTokens) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the hub has ", limits::kTokens, " tokens, the most; revoke one first"));
    }
    batch.Put(absl::StrCat(kTokensBegin, HashOfSecret(response.secret())),
              token.SerializeAsString());
    return absl::OkStatus();
  });
}

absl::Status Tokens::List(v1::ListTokensResponse& response) {
  const absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(Reload());
  for (const auto& [hash, token] : *table_) *response.add_tokens() = token;
  absl::c_sort(*response.mutable_tokens(),
               [](const v1::Token& a, const v1::Token& b) { return a.name() < b.name(); });
  return absl::OkStatus();
}

absl::Status Tokens::Revoke(const std::string& name) {
  return Commit([&](const Table& table, storage::Batch& batch) {
    const auto found = FindByName(table, name);
    if (found == table.end()) {
      return absl::NotFoundError(
          absl::StrCat("there is no token named \"", Shorten(name, limits::kNameBytes), "\""));
    }
    const auto is_other_admin = [&](const auto& entry) {
      return entry.first != found->first && RulesTheHub(entry.second);
    };
    if (absl::c_none_of(table, is_other_admin)) {
      return absl::FailedPreconditionError(
          name + " is the last admin of every domain; create another before you revoke it");
    }
    batch.Delete(absl::StrCat(kTokensBegin, found->first));
    return absl::OkStatus();
  });
}

absl::Status Tokens::Commit(Change change) {
  const absl::MutexLock lock(&mutex_);
  while (true) {
    RETURN_IF_ERROR(Reload());
    storage::Batch batch;
    RETURN_IF_ERROR(change(*table_, batch));
    ASSIGN_OR_RETURN(storage::Store * store, domains_.HubStore(storage::IfMissing::kCreate));
    stale_at_ = {};
    absl::Status committed = store->Commit(sequence_, sequence_ + 1, batch);
    if (!absl::IsAborted(committed)) return committed;  // Aborted if another node got in first.
  }
}

absl::Status Tokens::Reload() {
  const auto now = std::chrono::steady_clock::now();
  ASSIGN_OR_RETURN(storage::Store * store, domains_.HubStore(storage::IfMissing::kFail));
  if (store != nullptr) {
    ASSIGN_OR_RETURN(const auto snapshot, store->Read());
    if (snapshot->sequence() != sequence_) {
      ASSIGN_OR_RETURN(table_, ReadTable(*snapshot));
      sequence_ = snapshot->sequence();
    }
  }
  // Only now, since an empty table opens the hub to all.
  if (table_ == nullptr) table_ = std::make_shared<Table>();
  stale_at_ = now + kFreshFor;
  return absl::OkStatus();
}

std::string HashOfSecret(absl::string_view secret) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash = {};
  SHA256(reinterpret_cast<const unsigned char*>(secret.data()), secret.size(), hash.data());
  return {hash.begin(), hash.end()};
}

// The two kinds of role have the same numbers.
static_assert(static_cast<int>(Role::kAdmin) == v1::ROLE_ADMIN);

Caller CallerOf(const v1::Token& token) {
  Caller caller = {.name = token.name()};
  for (const v1::Grant& grant : token.grants()) {
    caller.grants.push_back({grant.domain(), static_cast<Role>(grant.role()), grant.source()});
  }
  return caller;
}

void ShowGrant(const Grant& grant, v1::Grant& out) {
  out.set_domain(grant.domain);
  out.set_role(static_cast<v1::Role>(grant.role));
  out.set_source(grant.source);
}

}  // namespace ingot
