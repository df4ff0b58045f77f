#include "server/hub/scored_links.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/hub/merge_records.h"
#include "server/hub/recompute.h"
#include "server/hub/reviews.h"

namespace ingot {
namespace {

// Each displaced entity may displace another. The last of a chain gets a record of its own.
constexpr int kLongestChain = 8;

class Follower {
 public:
  Follower(Transaction& txn, const std::string& by) : txn_(txn), by_(by) {}

  absl::StatusOr<Aftermath> Follow(Record& record, const Choice& choice, int depth) {
    Aftermath aftermath{&record};
    // The displaced entity leaves first and is placed last, so that it sees the final records.
    std::optional<Entity> displaced;
    if (choice.displaced != 0) {
      displaced = record.Remove(choice.displaced);
      NoteFormer(*displaced, record);
      RETURN_IF_ERROR(Recompute(txn_, record, {Action::kUnlink, by_, "a better match came"}));
      aftermath.notice = absl::StrCat("took the place of ", displaced->Name(), " in its record");
    }
    for (const Scored& other : choice.merges) {
      ASSIGN_OR_RETURN(Record * merged, MergeByScore(txn_, *aftermath.record, *other.record,
                                                     other.score, {Action::kMerge, by_}));
      if (merged != nullptr) aftermath.record = merged;
    }
    for (const Scored& other : choice.reviews) {
      if (FileReview(txn_, v1::REVIEW_KIND_POSSIBLE_MATCH, DescribeScore(other.score),
                     aftermath.record->number, other.record->number)) {
        aftermath.notice = ReviewNotice(other);
      }
    }
    if (displaced) RETURN_IF_ERROR(Resettle(*std::move(displaced), record, depth + 1));
    return aftermath;
  }

 private:
  absl::Status Resettle(Entity entity, const Record& left, int depth) {
    Choice choice;
    if (depth < kLongestChain) {
      ASSIGN_OR_RETURN(choice, ChooseByScore(txn_, entity, txn_.learned()->FeaturesOf(entity),
                                             /*held=*/true));
    }
    Record& record = choice.link ? *choice.link->record : txn_.NewRecord();
    entity.link = {.how = Link::How::kDisplaced, .time = txn_.now(), .origin = record.number};
    if (choice.link) {
      entity.link.how = Link::How::kLearned;
      entity.link.matched = choice.link->entity;
      entity.link.score = choice.link->score;
    }
    txn_.Insert(record, std::move(entity));
    RETURN_IF_ERROR(
        Recompute(txn_, record, {Action::kUnlink, by_, "a better match came", left.number}));
    return Follow(record, choice, depth).status();
  }

  Transaction& txn_;
  const std::string& by_;
};

}  // namespace

absl::StatusOr<Aftermath> FollowChoice(Transaction& txn, Record& record, const Choice& choice,
                                       const std::string& by) {
  ASSIGN_OR_RETURN(Aftermath aftermath, Follower(txn, by).Follow(record, choice, 0));
  while (aftermath.record->merged_into != 0) {
    ASSIGN_OR_RETURN(aftermath.record, txn.Load(aftermath.record->merged_into));
  }
  return aftermath;
}

absl::StatusOr<Record*> MergeByScore(Transaction& txn, Record& a, Record& b, Tenths score,
                                     Authorship authorship) {
  Record& older = a.number < b.number ? a : b;
  if (authorship.reason.empty()) authorship.reason = DescribeScore(score);
  const absl::Status merged =
      MergeRecords(txn, older, &older == &a ? b : a, std::move(authorship), {.score = score});
  if (absl::IsFailedPrecondition(merged)) return nullptr;
  RETURN_IF_ERROR(merged);
  return &older;
}

}  // namespace ingot
