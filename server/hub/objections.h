// What keeps a well-formed write out: the model's constraints, and all that needs a steward.
#pragma once

#include "absl/status/statusor.h"
#include "ingot/v1/model.pb.h"
#include "server/hub/hub.h"
#include "server/ledger/transaction.h"
#include "server/model/problem.h"
#include "server/record/write.h"

namespace ingot {

// Changes nothing. Its arguments must outlive it.
class Objections {
 public:
  Objections(Transaction& txn, const Write& write, const v1::Source& source, bool approved)
      : txn_(txn), write_(write), source_(source), approved_(approved) {}

  // `record` has the changed `entity`, and would show `after`.
  MaybeProblem ToChange(const Record& record, const Entity& entity, const Golden& after,
                        v1::Approval kind) const;

  // The write would take its entity out of `record`.
  absl::StatusOr<MaybeProblem> ToLeaving(Hub& hub, const Record& record) const;

 private:
  MaybeProblem NeedsApproval(v1::Approval kind) const;
  Problem About(v1::Cause cause, absl::string_view detail) const;

  Transaction& txn_;
  const Write& write_;
  const v1::Source& source_;
  const bool approved_;
};

}  // namespace ingot
