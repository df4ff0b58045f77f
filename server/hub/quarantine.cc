#include "server/hub/quarantine.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/hub/digest.h"
#include "server/ledger/archive.h"
#include "server/model/evolution.h"

namespace ingot {

// Without the entity, which is stored after it as Protocol Buffers write it.
template <class Io>
void Code(Io& io, QuarantineEntry& entry) {
  io(entry.number, entry.mode, entry.load_time, entry.arrival, entry.origin, entry.content,
     entry.approved, entry.problem.cause, entry.problem.field, entry.problem.value,
     entry.problem.detail, entry.candidates, entry.awaited, entry.model_version);
}

namespace {

IndexKey AwaitedKey(const Transaction& txn, const EntityName& target) {
  return txn.hasher().Key(KeyKind::kAwaited, {target.domain, target.source, target.id});
}

std::vector<IndexKey> KeysOf(const Transaction& txn, const QuarantineEntry& entry) {
  std::vector<IndexKey> keys = {entry.content};
  if (const v1::Entity& entity = entry.entity; !entity.id().empty()) {
    keys.push_back(txn.hasher().Key(KeyKind::kQuarantined, {entity.source(), entity.id()}));
  }
  if (entry.awaited) keys.push_back(AwaitedKey(txn, *entry.awaited));
  return keys;
}

absl::StatusOr<std::vector<QuarantineEntry>> EntriesUnder(
    Transaction& txn, IndexKey key, absl::FunctionRef<bool(const QuarantineEntry&)> belongs) {
  std::vector<QuarantineEntry> entries;
  for (const uint32_t number : txn.index().Find(key)) {
    absl::StatusOr<QuarantineEntry> entry = LoadEntry(txn, number);
    if (absl::IsNotFound(entry.status())) continue;  // The index is ahead of a dry run.
    RETURN_IF_ERROR(entry.status());
    if (belongs(*entry)) entries.push_back(*std::move(entry));
  }
  return entries;
}

uint64_t ContentOf(const Transaction& txn, const QuarantineEntry& entry) {
  const IndexKey seed = txn.hasher().Key(KeyKind::kContent, {entry.entity.source()});
  return Digest(KeyHasher::Extend(seed, entry.mode), entry.entity);
}

// Whether a later write of the same entity is in quarantine too.
absl::StatusOr<bool> IsOvertaken(Transaction& txn, const QuarantineEntry& entry) {
  ASSIGN_OR_RETURN(const auto others, EntriesOf(txn, entry.entity.source(), entry.entity.id()));
  return absl::c_any_of(
      others, [&](const QuarantineEntry& other) { return other.arrival > entry.arrival; });
}

// Puts `again` in the place of the open entry `first`, which was sent with the same content.
// Returns false if `first` stays as it is.
absl::StatusOr<bool> TakeOver(Transaction& txn, const QuarantineEntry& first,
                              QuarantineEntry& again) {
  // An entry that a steward has fixed has a problem of its own.
  if (ContentOf(txn, first) != first.content) return false;
  // A source that says A, B, then A again means A.
  ASSIGN_OR_RETURN(const bool overtaken, IsOvertaken(txn, first));
  if (!overtaken) {
    if (first.problem == again.problem && first.candidates == again.candidates) return false;
    again.arrival = first.arrival;
    again.load_time = first.load_time;
  }
  CloseEntry(txn, first);
  again.number = first.number;
  again.approved = first.approved;
  return true;
}

}  // namespace

absl::StatusOr<uint32_t> FileEntry(Transaction& txn, QuarantineEntry entry) {
  if (entry.number == 0) {
    entry.content = ContentOf(txn, entry);
    const auto same = [&](const QuarantineEntry& each) { return each.content == entry.content; };
    ASSIGN_OR_RETURN(const auto open, EntriesUnder(txn, entry.content, same));
    if (open.empty()) {
      entry.number = txn.head().next_quarantine++;
    } else {
      ASSIGN_OR_RETURN(const bool replaced, TakeOver(txn, open.front(), entry));
      if (!replaced) return open.front().number;
    }
  }
  entry.model_version = txn.head().model_version;
  ++txn.head().quarantined;
  txn.head().waiting += entry.awaited ? 1 : 0;
  for (const IndexKey key : KeysOf(txn, entry)) txn.index().Add(key, entry.number);
  txn.Put(StoreKey(Table::kQuarantine, entry.number),
          Encode(entry, entry.entity.SerializeAsString()));
  return entry.number;
}

absl::StatusOr<QuarantineEntry> LoadEntry(Transaction& txn, int64_t number) {
  ASSIGN_OR_RETURN(const auto stored, txn.Get(StoreKey(Table::kQuarantine, number)));
  if (stored) return DecodeEntry(txn, *stored);
  const bool was = number > 0 && number < txn.head().next_quarantine;
  return absl::NotFoundError(absl::StrCat("quarantine entry ", number,
                                          was ? " has already been resolved" : " does not exist"));
}

absl::StatusOr<QuarantineEntry> DecodeEntry(const Transaction& txn, absl::string_view stored) {
  QuarantineEntry entry;
  absl::string_view entity;
  RETURN_IF_ERROR(Decode(stored, entry, entity));
  if (!entry.entity.ParseFromArray(entity.data(), entity.size())) {
    return absl::DataLossError("a quarantine entry is damaged");
  }
  if (entry.model_version < txn.base().head.model_version) {
    ASSIGN_OR_RETURN(const auto then, txn.ledger().ModelAt(txn.base(), entry.model_version));
    FollowRenames(*then->schema, txn.schema(), *entry.entity.mutable_fields());
  }
  return entry;
}

absl::Status ForEachEntry(const Transaction& txn,
                          absl::FunctionRef<absl::Status(QuarantineEntry&)> visit) {
  return txn.Scan(Table::kQuarantine, 0,
                  [&](absl::string_view, absl::string_view stored) -> absl::StatusOr<bool> {
                    ASSIGN_OR_RETURN(QuarantineEntry entry, DecodeEntry(txn, stored));
                    RETURN_IF_ERROR(visit(entry));
                    return true;
                  });
}

void CloseEntry(Transaction& txn, const QuarantineEntry& entry) {
  --txn.head().quarantined;
  txn.head().waiting -= entry.awaited ? 1 : 0;
  for (const IndexKey key : KeysOf(txn, entry)) txn.index().Remove(key, entry.number);
  txn.Delete(StoreKey(Table::kQuarantine, entry.number));
}

bool HasEntries(Transaction& txn, absl::string_view source, absl::string_view id) {
  return txn.head().quarantined > 0 &&
         txn.index().Count(txn.hasher().Key(KeyKind::kQuarantined, {source, id})) > 0;
}

absl::StatusOr<std::vector<QuarantineEntry>> EntriesOf(Transaction& txn, absl::string_view source,
                                                       absl::string_view id) {
  return EntriesUnder(txn, txn.hasher().Key(KeyKind::kQuarantined, {source, id}),
                      [&](const QuarantineEntry& entry) {
                        return entry.entity.source() == source && entry.entity.id() == id;
                      });
}

absl::StatusOr<std::vector<QuarantineEntry>> EntriesAwaiting(Transaction& txn,
                                                             const EntityName& target) {
  return EntriesUnder(txn, AwaitedKey(txn, target),
                      [&](const QuarantineEntry& entry) { return entry.awaited == target; });
}

}  // namespace ingot
