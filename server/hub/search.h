// Finding the records that an entity matches. Candidates come from the index alone, and each is
// checked against its record.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "server/ledger/transaction.h"
#include "server/match/rules.h"

namespace ingot {

struct Hit {
  Record* record = nullptr;
  EntityNumber entity = 0;  // The one of its entities that matched.
};

struct Found {
  const Pass* pass = nullptr;  // Of the first rule with a hit, or null.
  std::vector<Hit> hits;       // Its oldest records, up to limits::kCandidates.
  bool review = false;         // Whether that rule only files for review.

  std::vector<RecordNumber> records() const;
};

// Its arguments must outlive it.
class Search {
 public:
  // `own` is the record that the entity is in, if any. It is no candidate, and what stands
  // between it and another record stands in the entity's way too.
  Search(Transaction& txn, const Entity& entity, const Features& features, const Record* own)
      : txn_(txn), entity_(entity), features_(features), own_(own) {}

  absl::StatusOr<Found> Run();

  // The records of `found`, then active ones that share an indexed value with the entity, whether
  // or not they match. Up to limits::kCandidates, those that come nearest first.
  absl::StatusOr<std::vector<Record*>> Neighbours(const Found& found);

  // Names a value that was too common to match on, if Run met one.
  const std::string& notice() const { return notice_; }

 private:
  struct Hint {
    RecordNumber record;
    EntityNumber entity;
    const Pass* pass;
    const Row* row;
  };

  void Gather(size_t pass, bool sift, std::vector<Hint>& hints);
  absl::StatusOr<std::vector<Hit>> Confirm(std::vector<Hint>& hints);
  bool Barred(const Record& record) const;

  Transaction& txn_;
  const Entity& entity_;
  const Features& features_;
  const Record* const own_;
  std::string notice_;
};

// Why a new entity cannot simply join what it has found: there are several, one_per_record
// forbids it, or the record is full.
MaybeProblem Ambiguity(const Schema& schema, const Entity& entity, const Found& found);

// Tells the writer of a new entity that it has found something to review.
std::string ReviewNotice(const Found& found);

// The rule of a pass, in a few words.
std::string DescribePass(const Transaction& txn, const Pass& pass);

// Whether the two hold entities of one source that is one_per_record. Gives that source, or empty.
absl::string_view SharedSoleSource(const Schema& schema, const Record& a, const Record& b);

}  // namespace ingot
