#include "server/steward/rescore.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/lookup.h"
#include "server/hub/merge_records.h"
#include "server/hub/recompute.h"
#include "server/hub/reviews.h"
#include "server/hub/scored_links.h"
#include "server/learn/cluster.h"
#include "server/ledger/patience.h"
#include "server/steward/decision.h"
#include "server/steward/scores.h"

namespace ingot {
namespace {

class Rescorer {
 public:
  Rescorer(Transaction& txn, const v1::Decision& decision, v1::RematchResponse& response)
      : txn_(txn), decision_(decision), response_(response) {}

  absl::Status Run() {
    RETURN_IF_ERROR(Survey());
    learn::Clustering clustering;
    RETURN_IF_ERROR(txn_.UseMatcher([&](const learn::Matcher& matcher) {
      absl::Status status;
      if (has_partings_ || !txn_.rules().must_agree().empty()) {
        options_.veto = [&](absl::Span<const learn::Number> a, absl::Span<const learn::Number> b) {
          const absl::StatusOr<bool> apart = AreApart(a, b);
          status.Update(apart.status());
          return apart.value_or(true);
        };
      }
      return LearnWhileAwaited(txn_.caller(), [&](const learn::Runner& runner) {
        options_.runner = runner;
        clustering = learn::Cluster(matcher, options_);
        return status;
      });
    }));
    for (const RecordNumber number : loose_) RETURN_IF_ERROR(Split(number, clustering.group_of));
    for (const learn::Join& join : clustering.merges) RETURN_IF_ERROR(Join(join, /*review=*/false));
    for (const learn::Join& join : clustering.reviews) RETURN_IF_ERROR(Join(join, /*review=*/true));
    return absl::OkStatus();
  }

 private:
  absl::Status Survey() {
    for (RecordNumber number = 1; number < txn_.head().next_record; ++number) {
      RETURN_IF_ERROR(patience_.Step());
      txn_.Shelve();
      ASSIGN_OR_RETURN(const Record* record, txn_.Load(number));
      if (!record->active()) continue;
      std::vector<learn::Number> links;
      for (const Entity* entity : LinksOf(*record)) links.push_back(entity->number);
      for (const Entity& entity : record->entities) has_partings_ |= !entity.partings.empty();
      if (links.size() < 2) continue;
      if (IsOnlyLearned(*record)) {
        loose_.push_back(number);
      } else {
        options_.groups.push_back(std::move(links));
      }
    }
    return absl::OkStatus();
  }

  // The entities as if they were a record, with the edits that would go with them.
  absl::StatusOr<Record> Gather(absl::Span<const learn::Number> entities) {
    Record gathered;
    for (const EntityNumber number : entities) {
      ASSIGN_OR_RETURN(const Placed placed, txn_.LoadEntity(number));
      if (placed.entity == nullptr) continue;  // The matcher is ahead of a preview.
      for (const Entity& each : placed.record->entities) {
        if (&each == placed.entity || (each.is_steward() && !gathered.Find(each.number))) {
          gathered.entities.push_back(each);
        }
      }
    }
    txn_.Shelve();
    return gathered;
  }

  absl::StatusOr<bool> AreApart(absl::Span<const learn::Number> a,
                                absl::Span<const learn::Number> b) {
    ASSIGN_OR_RETURN(const Record ours, Gather(a));
    ASSIGN_OR_RETURN(const Record theirs, Gather(b));
    return KeptApart(txn_.rules(), ours, theirs);
  }

  // The group of the record's oldest entity keeps its id.
  absl::Status Split(RecordNumber number, const std::vector<learn::Number>& group_of) {
    ASSIGN_OR_RETURN(Record * record, txn_.Load(number));
    std::vector<EntityNumber> links;
    for (const Entity* entity : LinksOf(*record)) links.push_back(entity->number);
    std::ranges::sort(links);
    const auto group = [&](EntityNumber entity) {
      return entity < group_of.size() ? group_of[entity] : 0;
    };
    std::map<learn::Number, Record*> parts;
    for (const EntityNumber entity : links) {
      if (group(entity) == group(links.front())) continue;
      Record*& part = parts[group(entity)];
      if (part == nullptr) part = &txn_.NewRecord();
      record->Find(entity)->link = LinkBy(txn_, decision_, Link::How::kDisplaced, *part);
      MoveEntity(txn_, entity, *record, *part);
    }
    for (const auto& [least, part] : parts) {
      RETURN_IF_ERROR(
          Recompute(txn_, *record, AuthorOf(Action::kRematch, decision_, part->number)));
      RETURN_IF_ERROR(Recompute(txn_, *part, AuthorOf(Action::kRematch, decision_, number)));
      response_.set_splits(response_.splits() + 1);
    }
    return Pace();
  }

  absl::Status Join(const learn::Join& join, bool review) {
    if (txn_.index().RecordOf(join.a) == txn_.index().RecordOf(join.b)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const Placed a, txn_.LoadEntity(join.a));
    ASSIGN_OR_RETURN(const Placed b, txn_.LoadEntity(join.b));
    if (!a.linked() || !b.linked() || !a.record->active() || !b.record->active()) {
      return absl::OkStatus();  // The matcher is ahead of a preview.
    }
    const std::string name_a = a.entity->Name();
    const std::string name_b = b.entity->Name();
    const Tenths score = ToTenths(join.score);
    bool done = false;
    if (review) {
      done = FileReview(txn_, v1::REVIEW_KIND_POSSIBLE_MATCH, DescribeScore(score),
                        a.record->number, b.record->number);
    } else {
      ASSIGN_OR_RETURN(const Record* merged, MergeByScore(txn_, *a.record, *b.record, score,
                                                          AuthorOf(Action::kRematch, decision_)));
      done = merged != nullptr;
    }
    if (done) {
      ReportPair(txn_, a.record->number, name_a, b.record->number, name_b, DescribeScore(score),
                 review, response_);
    }
    return Pace();
  }

  absl::Status Pace() {
    RETURN_IF_ERROR(patience_.Step());
    return txn_.records_held() >= limits::kBatchEntities ? txn_.Commit() : absl::OkStatus();
  }

  Transaction& txn_;
  const v1::Decision& decision_;
  v1::RematchResponse& response_;
  Patience patience_{txn_.caller()};
  learn::ClusterOptions options_;
  std::vector<RecordNumber> loose_;  // Records of several links that only learned matching made.
  bool has_partings_ = false;
};

}  // namespace

absl::Status Rescore(Transaction& txn, const v1::Decision& decision,
                     v1::RematchResponse& response) {
  return Rescorer(txn, decision, response).Run();
}

void ReportPair(const Transaction& txn, RecordNumber a, std::string entity_a, RecordNumber b,
                std::string entity_b, std::string rule, bool review,
                v1::RematchResponse& response) {
  constexpr int kPairsShown = 100;
  review ? response.set_reviews(response.reviews() + 1)
         : response.set_merges(response.merges() + 1);
  if (response.pairs_size() == kPairsShown) return;
  if (b < a) {
    std::swap(a, b);
    std::swap(entity_a, entity_b);
  }
  v1::RematchPair& pair = *response.add_pairs();
  pair.set_record(IdOf(txn, a));
  pair.set_other(IdOf(txn, b));
  pair.set_entity(std::move(entity_a));
  pair.set_other_entity(std::move(entity_b));
  pair.set_rule(std::move(rule));
  pair.set_review(review);
}

}  // namespace ingot
