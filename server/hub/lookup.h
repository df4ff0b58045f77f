// From what users write to what the hub keeps: refs and page tokens.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "server/ledger/transaction.h"

namespace ingot {

// The record of a record id or `source:id`, active or not. A merged record leads to its survivor,
// and a deleted entity to its last record. NotFound if there is none.
absl::StatusOr<Record*> FindRecord(Transaction& txn, absl::string_view ref);

// The linked entity that `source:id` names.
absl::StatusOr<Placed> FindLink(Transaction& txn, absl::string_view ref);

// Empty for a record that only a dry run made, since its id would later lead to another.
std::string IdOf(const Transaction& txn, RecordNumber record);

// Where a listing goes on. Listings are in order of rising numbers, so a token needs no snapshot.
struct PagePlace {
  std::string domain;  // For a listing across domains.
  uint64_t next = 0;
};

// `listing` names the kind, so that a token of one is no use in another.
std::string MakePageToken(const Transaction& txn, absl::string_view listing,
                          const PagePlace& place);
absl::StatusOr<PagePlace> ReadPageToken(const Transaction& txn, absl::string_view listing,
                                        absl::string_view token);

// Counts what goes on a page, against the size that was asked for and the bytes of a message.
class PageBudget {
 public:
  static absl::StatusOr<PageBudget> For(int32_t page_size);

  bool full() const;
  void Spend(size_t bytes);

 private:
  explicit PageBudget(size_t count) : count_(count) {}

  size_t count_;
  size_t bytes_ = 0;
};

}  // namespace ingot
