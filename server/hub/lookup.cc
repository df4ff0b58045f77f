#include "server/hub/lookup.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/hub/blocks.h"
#include "server/hub/quarantine.h"
#include "server/ledger/record_id.h"

namespace ingot {
namespace {

std::string Quoted(absl::string_view ref) {
  return absl::StrCat("\"", Shorten(ref, limits::kIdBytes), "\"");
}

absl::Status Erased(absl::string_view ref) {
  return absl::NotFoundError(Quoted(ref) + " has been erased");
}

// An entity that has a record, or had one.
absl::StatusOr<Placed> FindNamed(Transaction& txn, absl::string_view ref) {
  const size_t colon = ref.find(':');
  const absl::string_view source = ref.substr(0, colon);
  const absl::string_view id = ref.substr(colon + 1);
  ASSIGN_OR_RETURN(const Placed placed, txn.FindEntity(source, id));
  if (placed.record != nullptr && placed.record->golden.state != State::kUnborn) return placed;
  ASSIGN_OR_RETURN(const std::optional<Block> block, FindBlock(txn, ref));
  if (block) return Erased(ref);
  const bool held = HasEntries(txn, source, id);
  return absl::NotFoundError(absl::StrCat(txn.schema().domain(), " has no entity ", Quoted(ref),
                                          held ? " yet; it is in quarantine" : ""));
}

}  // namespace

absl::StatusOr<Record*> FindRecord(Transaction& txn, absl::string_view ref) {
  if (absl::StrContains(ref, ':')) {
    ASSIGN_OR_RETURN(const Placed placed, FindNamed(txn, ref));
    return placed.record;
  }
  RecordNumber number = ParseRecordId(txn.hasher(), ref).value_or(0);
  while (number != 0 && number < txn.head().next_record) {
    ASSIGN_OR_RETURN(Record * record, txn.Load(number));
    if (record->golden.state == State::kErased) return Erased(ref);
    if (record->merged_into == 0 && record->golden.state != State::kUnborn) return record;
    number = record->merged_into;
  }
  return absl::NotFoundError(absl::StrCat(txn.schema().domain(), " has no record ", Quoted(ref),
                                          "; give a record id or source:id"));
}

absl::StatusOr<Placed> FindLink(Transaction& txn, absl::string_view ref) {
  if (!absl::StrContains(ref, ':')) {
    return absl::InvalidArgumentError(absl::StrCat(Quoted(ref), " is no entity; give source:id"));
  }
  ASSIGN_OR_RETURN(const Placed placed, FindNamed(txn, ref));
  if (!placed.linked()) return absl::FailedPreconditionError(Quoted(ref) + " has been deleted");
  return placed;
}

std::string IdOf(const Transaction& txn, RecordNumber record) {
  if (txn.is_scratch() && record >= txn.base().head.next_record) return "";
  return FormatRecordId(txn.hasher(), record);
}

std::string MakePageToken(const Transaction& txn, absl::string_view listing,
                          const PagePlace& place) {
  const std::string next = absl::StrCat(place.next);
  const IndexKey check = txn.hasher().Key(KeyKind::kPageToken, {listing, place.domain, next});
  return absl::StrCat(absl::Hex(static_cast<uint32_t>(check)), ".", next, ".", place.domain);
}

absl::StatusOr<PagePlace> ReadPageToken(const Transaction& txn, absl::string_view listing,
                                        absl::string_view token) {
  PagePlace place;
  if (token.empty()) return place;
  const std::vector<std::string> parts = absl::StrSplit(token, absl::MaxSplits('.', 2));
  if (parts.size() == 3 && absl::SimpleAtoi(parts[1], &place.next)) {
    place.domain = parts[2];
    if (MakePageToken(txn, listing, place) == token) return place;
  }
  return absl::InvalidArgumentError("page_token is not from this listing of this domain");
}

absl::StatusOr<PageBudget> PageBudget::For(int32_t page_size) {
  if (page_size < 0) return absl::InvalidArgumentError("page_size is negative");
  return PageBudget(page_size == 0 ? limits::kDefaultPageSize
                                   : std::min<size_t>(page_size, limits::kPageSize));
}

bool PageBudget::full() const { return count_ == 0 || bytes_ >= limits::kPageBytes; }

void PageBudget::Spend(size_t bytes) {
  --count_;
  bytes_ += bytes;
}

}  // namespace ingot
