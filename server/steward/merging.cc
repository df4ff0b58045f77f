#include "server/steward/merging.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/hub/lookup.h"
#include "server/hub/merge_records.h"
#include "server/hub/presenter.h"
#include "server/hub/recompute.h"
#include "server/hub/reviews.h"
#include "server/steward/decision.h"

namespace ingot {
namespace {

// Gives the other side of the record's latest merge its entities and its own merges back.
absl::StatusOr<Record*> SplitLatestMerge(Transaction& txn, Record& record) {
  ASSIGN_OR_RETURN(Record * other, txn.Load(record.merges.back().other));
  record.merges.pop_back();
  absl::flat_hash_set<RecordNumber> origins = {other->number};
  std::for_each(record.merges.rbegin(), record.merges.rend(), [&](const MergeStep& step) {
    if (origins.contains(step.survivor)) origins.insert(step.other);
  });
  const auto theirs = [&](const MergeStep& step) { return origins.contains(step.other); };
  std::ranges::copy_if(record.merges, std::back_inserter(other->merges), theirs);
  std::erase_if(record.merges, theirs);

  std::vector<EntityNumber> leaving;
  for (const Entity& entity : record.entities) {
    if (origins.contains(entity.link.origin)) leaving.push_back(entity.number);
  }
  for (const EntityNumber number : leaving) MoveEntity(txn, number, record, *other);
  other->merged_into = 0;
  return other;
}

// After `other` has been split off `record`.
absl::Status RecomputeBoth(Transaction& txn, Action action, const v1::Decision& decision,
                           Record& record, Record& other) {
  RETURN_IF_ERROR(Recompute(txn, record, AuthorOf(action, decision, other.number)));
  return Recompute(txn, other, AuthorOf(action, decision, record.number));
}

template <class Response>
absl::Status PartAndShow(Hub& hub, Transaction& txn, const v1::Decision& decision, Record& record,
                         Record& other, Response& response) {
  RETURN_IF_ERROR(PartForGood(txn, other, record, decision));
  RETURN_IF_ERROR(ShowRecord(hub, txn, record, *response.mutable_record()));
  return ShowRecord(hub, txn, other, *response.mutable_other());
}

}  // namespace

absl::Status Merge(Hub& hub, const v1::MergeRequest& request, v1::MergeResponse& response) {
  return Decide(hub, request.domain(), request.decision(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(Record * survivor, FindActive(txn, request.ref(), request.decision()));
    ASSIGN_OR_RETURN(Record * other,
                     FindActive(txn, request.other_ref(), ForOther(request.decision())));
    if (survivor == other) {
      return absl::FailedPreconditionError(
          absl::StrCat(request.ref(), " and ", request.other_ref(), " are one record already"));
    }
    RETURN_IF_ERROR(
        MergeRecords(txn, *survivor, *other, AuthorOf(Action::kMerge, request.decision())));
    return ShowRecord(hub, txn, *survivor, *response.mutable_record());
  });
}

absl::Status Unmerge(Hub& hub, const v1::UnmergeRequest& request, v1::UnmergeResponse& response) {
  return Decide(hub, request.domain(), request.decision(), [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(Record * record, FindActive(txn, request.ref(), request.decision()));
    if (record->merges.empty()) {
      return absl::FailedPreconditionError(
          absl::StrCat("the record of ", request.ref(),
                       " has no merge to undo; to take an entity out, unlink it"));
    }
    ASSIGN_OR_RETURN(Record * other, TakeBackMerge(txn, *record, request.decision()));
    return PartAndShow(hub, txn, request.decision(), *record, *other, response);
  });
}

absl::Status Unlink(Hub& hub, const v1::UnlinkRequest& request, v1::UnlinkResponse& response) {
  const v1::Decision& decision = request.decision();
  return Decide(hub, request.domain(), decision, [&](Transaction& txn) -> absl::Status {
    ASSIGN_OR_RETURN(const Placed placed, FindLink(txn, request.ref()));
    Record& record = *placed.record;
    RETURN_IF_ERROR(CheckVersion(decision, record));
    RETURN_IF_ERROR(CheckActive(record, request.ref()));
    if (record.golden.links.size() == 1) {
      return absl::FailedPreconditionError(
          absl::StrCat(request.ref(), " is its record's only entity"));
    }
    Record& other = txn.NewRecord();
    placed.entity->link = LinkBy(txn, decision, Link::How::kUnlinked, other);
    MoveEntity(txn, placed.entity->number, record, other);
    RETURN_IF_ERROR(RecomputeBoth(txn, Action::kUnlink, decision, record, other));
    return PartAndShow(hub, txn, decision, record, other, response);
  });
}

absl::StatusOr<Record*> TakeBackMerge(Transaction& txn, Record& record,
                                      const v1::Decision& decision) {
  ASSIGN_OR_RETURN(Record * other, SplitLatestMerge(txn, record));
  RETURN_IF_ERROR(RecomputeBoth(txn, Action::kUnmerge, decision, record, *other));
  return other;
}

absl::Status PartForGood(Transaction& txn, Record& record, const Record& other,
                         const v1::Decision& decision) {
  for (Entity& entity : record.entities)
    KeepApart(entity, other, ActorOf(decision), decision.reason());
  txn.Save(record);
  return CloseSettledReviews(txn, record);
}

}  // namespace ingot
