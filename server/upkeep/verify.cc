#include "server/upkeep/verify.h"

#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/ledger/patience.h"
#include "server/upkeep/audit.h"
#include "storage/commit_rules.h"

namespace ingot {
namespace {

// Has the store test the checksum of every value, in any table.
absl::Status ReadEveryValue(const storage::Snapshot& snapshot, const Caller& caller) {
  Patience patience(caller);
  absl::Status waiting;
  RETURN_IF_ERROR(snapshot.Scan(storage::kLowestKey, storage::kPastHighestKey,
                                [&](absl::string_view, absl::string_view value) {
                                  waiting = patience.Step(value.size());
                                  return waiting.ok();
                                }));
  return waiting;
}

void CompareIndex(Audit& audit, absl::string_view subject, const IndexDigest& index) {
  if (!index.HasPostingsOf(audit.due)) {
    audit.findings.Add(subject, "its keys are not those of the records and queues");
  }
  if (const int64_t count = index.PlacedOtherwiseThan(audit.due); count > 0) {
    audit.findings.Add(subject,
                       absl::StrCat("it has ", count, " of the entities in the wrong record"));
  }
}

absl::Status CheckStoredIndex(Audit& audit) {
  ASSIGN_OR_RETURN(const IndexDigest stored, IndexDigest::OfStored(audit.snapshot(), audit.head()));
  CompareIndex(audit, "stored index", stored);
  return absl::OkStatus();
}

absl::Status VerifyDomain(Hub& hub, Domain& domain, v1::StoreReport& report) {
  // The index in memory runs ahead of the readers' view, except for the writer between two commits.
  // Where this process cannot write, the stored index alone is checked.
  std::optional<Transaction> txn;
  std::optional<IndexDigest> in_memory;
  const auto take_both = [&](Transaction&) -> absl::Status {
    txn.emplace(domain.ledger(), Transaction::Kind::kScratch, hub.caller());
    ASSIGN_OR_RETURN(const Index* index, domain.ledger().LoadIndex());
    ASSIGN_OR_RETURN(in_memory, IndexDigest::Of(*index));
    return absl::OkStatus();
  };
  if (!domain.Write(hub.caller(), take_both).ok()) {
    in_memory.reset();
    txn.emplace(domain.ledger(), Transaction::Kind::kScratch, hub.caller());
  }

  Audit audit{hub, *txn, report};
  report.set_sequence(audit.snapshot().sequence());
  // Past a block that cannot be read, each check would only find the same again.
  if (const absl::Status read = ReadEveryValue(audit.snapshot(), hub.caller()); !read.ok()) {
    return audit.findings.AddDamage("files", read);
  }
  for (const auto& [subject, check] :
       {std::pair("models", &CheckModels), std::pair("records", &CheckRecords),
        std::pair("log", &CheckLog), std::pair("quarantine", &CheckQuarantine),
        std::pair("reviews", &CheckReviews), std::pair("channels", &CheckChannels),
        std::pair("answers", &CheckAnswers), std::pair("stored index", &CheckStoredIndex)}) {
    RETURN_IF_ERROR(audit.findings.AddDamage(subject, check(audit)));
  }
  if (in_memory) CompareIndex(audit, "index in memory", *in_memory);
  return absl::OkStatus();
}

absl::Status VerifyHubStore(Hub& hub, Domains& domains, v1::VerifyResponse& response) {
  const absl::StatusOr<storage::Store*> store = domains.HubStore(storage::IfMissing::kFail);
  if (store.ok() && *store == nullptr) return absl::OkStatus();
  v1::StoreReport& report = *response.add_reports();
  report.set_domain(kHubStore);
  const auto read = [&]() -> absl::Status {
    RETURN_IF_ERROR(store.status());
    ASSIGN_OR_RETURN(const auto snapshot, (*store)->Read());
    report.set_sequence(snapshot->sequence());
    return ReadEveryValue(*snapshot, hub.caller());
  };
  return Findings(report).AddDamage("files", read());
}

}  // namespace

absl::Status Verify(Hub& hub, Domains& domains, const v1::VerifyRequest& request,
                    v1::VerifyResponse& response) {
  std::set<std::string> names = {request.domain()};
  if (request.domain().empty()) {
    names.clear();
    for (Domain* each : hub.domains()) names.insert(each->ledger().view()->model->schema->domain());
    for (const auto& [name, why] : domains.unopened()) names.insert(name);
    RETURN_IF_ERROR(VerifyHubStore(hub, domains, response));
  }
  for (const std::string& name : names) {
    v1::StoreReport& report = *response.add_reports();
    report.set_domain(name);
    const absl::StatusOr<Domain*> domain = hub.Find(name);
    RETURN_IF_ERROR(domain.ok() ? VerifyDomain(hub, **domain, report)
                                : Findings(report).AddDamage("files", domain.status()));
  }
  return absl::OkStatus();
}

}  // namespace ingot
