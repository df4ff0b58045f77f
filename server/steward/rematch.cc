#include "server/steward/rematch.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/lookup.h"
#include "server/hub/merge_records.h"
#include "server/hub/reviews.h"
#include "server/hub/scored_search.h"
#include "server/hub/search.h"
#include "server/ledger/patience.h"
#include "server/steward/crowds.h"
#include "server/steward/decision.h"
#include "server/steward/rescore.h"

namespace ingot {
namespace {

// Another record that one of a record's entities matches.
struct Partner {
  Record* record;
  const Pass* pass;
  bool review;
  std::string entity;
  std::string other_entity;
};

class Rematcher {
 public:
  Rematcher(Transaction& txn, const v1::Decision& decision, v1::RematchResponse& response)
      : txn_(txn), decision_(decision), response_(response) {}

  absl::Status Run() {
    response_.set_records(txn_.head().active_records);
    Patience patience(txn_.caller());
    for (RecordNumber number = 1; number < txn_.head().next_record; ++number) {
      RETURN_IF_ERROR(patience.Step());
      ASSIGN_OR_RETURN(Record * record, txn_.Load(number));
      ASSIGN_OR_RETURN(const int64_t parts, SplitCrowd(txn_, *record, decision_));
      response_.set_splits(response_.splits() + parts);
      while (record != nullptr && record->active()) {
        ASSIGN_OR_RETURN(record, MergeOnce(*record));
      }
      if (txn_.records_held() >= limits::kBatchEntities) RETURN_IF_ERROR(txn_.Commit());
    }
    if (txn_.learned() != nullptr) RETURN_IF_ERROR(Rescore(txn_, decision_, response_));
    // Reviews come last, so that a pair that a later merge settles is not filed.
    for (const RecordNumber number : doubtful_) {
      RETURN_IF_ERROR(patience.Step());
      ASSIGN_OR_RETURN(Record * record, txn_.Load(number));
      while (record->merged_into != 0) {
        ASSIGN_OR_RETURN(record, txn_.Load(record->merged_into));
      }
      RETURN_IF_ERROR(FileReviews(*record));
      if (txn_.records_held() >= limits::kBatchEntities) RETURN_IF_ERROR(txn_.Commit());
    }
    return absl::OkStatus();
  }

 private:
  // In the order of their rules.
  absl::StatusOr<std::vector<Partner>> PartnersOf(const Record& record) {
    std::vector<Partner> partners;
    for (const Entity& entity : record.entities) {
      if (!entity.linked) continue;
      const Features features = txn_.rules().FeaturesOf(entity);
      Search search(txn_, entity, features, &record);
      ASSIGN_OR_RETURN(const Found found, search.Run());
      if (!search.notice().empty()) response_.set_notice(search.notice());
      for (const Hit& hit : found.hits) {
        partners.push_back({hit.record, found.pass, found.review, entity.Name(),
                            hit.record->Find(hit.entity)->Name()});
      }
    }
    std::ranges::stable_sort(partners, {}, [](const Partner& each) { return each.pass->rule; });
    return partners;
  }

  bool MayJoin(const Record& a, const Record& b) const {
    return &a == &b ||
           (!KeptApart(txn_.rules(), a, b) && SharedSoleSource(txn_.schema(), a, b).empty());
  }

  // Whether nothing keeps `record` from any that `partners` would link. Where two records that
  // cannot be one both match a third, only a person can say whose it is.
  bool FitsAll(const Record& record, const std::vector<Partner>& partners, const Pass& pass) const {
    return absl::c_all_of(partners, [&](const Partner& each) {
      return each.review || each.pass->rule > pass.rule || MayJoin(record, *each.record);
    });
  }

  // Gives the record that the merge left, or null if it made none.
  absl::StatusOr<Record*> MergeOnce(Record& record) {
    ASSIGN_OR_RETURN(const std::vector<Partner> partners, PartnersOf(record));
    for (const Partner& partner : partners) {
      Record& other = *partner.record;
      if (partner.review || !MayJoin(record, other) || !FitsAll(other, partners, *partner.pass))
        continue;
      ASSIGN_OR_RETURN(const std::vector<Partner> theirs, PartnersOf(other));
      if (!FitsAll(record, theirs, *partner.pass)) continue;

      const bool older = record.number < other.number;
      const absl::Status merged = MergeRecords(txn_, older ? record : other, older ? other : record,
                                               AuthorOf(Action::kRematch, decision_),
                                               {.rule = DescribePass(txn_, *partner.pass)});
      if (absl::IsFailedPrecondition(merged)) continue;  // Past a limit.
      RETURN_IF_ERROR(merged);
      Report(record, partner, /*review=*/false);
      Record& survivor = older ? record : other;
      if (survivor.golden.links.size() >= limits::kCrowdedLinks &&
          FileReview(txn_, v1::REVIEW_KIND_CROWDED, DescribePass(txn_, *partner.pass),
                     survivor.number, 0)) {
        response_.set_reviews(response_.reviews() + 1);
      }
      return &survivor;
    }
    if (!partners.empty()) doubtful_.push_back(record.number);
    return nullptr;
  }

  absl::Status FileReviews(const Record& record) {
    ASSIGN_OR_RETURN(const std::vector<Partner> partners, PartnersOf(record));
    for (const Partner& partner : partners) {
      const v1::ReviewKind kind =
          partner.review ? v1::REVIEW_KIND_POSSIBLE_MATCH : v1::REVIEW_KIND_NOW_MATCHING;
      if (FileReview(txn_, kind, DescribePass(txn_, *partner.pass), record.number,
                     partner.record->number)) {
        Report(record, partner, /*review=*/true);
      }
    }
    return absl::OkStatus();
  }

  void Report(const Record& record, const Partner& partner, bool review) {
    ReportPair(txn_, record.number, partner.entity, partner.record->number, partner.other_entity,
               DescribePass(txn_, *partner.pass), review, response_);
  }

  Transaction& txn_;
  const v1::Decision& decision_;
  v1::RematchResponse& response_;
  std::vector<RecordNumber> doubtful_;
};

}  // namespace

absl::Status Rematch(Hub& hub, const v1::RematchRequest& request, v1::RematchResponse& response) {
  return Decide(hub, request.domain(), request.decision(), [&](Transaction& txn) {
    return Rematcher(txn, request.decision(), response).Run();
  });
}

}  // namespace ingot
