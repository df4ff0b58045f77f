#include "server/hub/recompute.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/hub/reviews.h"
#include "server/hub/scored_search.h"
#include "server/hub/search.h"
#include "server/record/survive.h"

namespace ingot {

absl::Status Recompute(Transaction& txn, Record& record, Authorship authorship,
                       absl::Span<const FieldNumber> replaced) {
  Golden after = Compute(txn.schema(), record);
  Diff diff = Compare(record.golden, after, replaced);
  txn.Revise(record, std::move(after), std::move(diff), std::move(authorship));
  return CloseSettledReviews(txn, record);
}

absl::StatusOr<Clashes> FileClashes(Transaction& txn, const Record& record, const Entity& entity,
                                    const Features& features) {
  Search search(txn, entity, features, &record);
  ASSIGN_OR_RETURN(const Found found, search.Run());
  Clashes clashes{.notice = search.notice()};
  const v1::ReviewKind kind =
      found.review ? v1::REVIEW_KIND_POSSIBLE_MATCH : v1::REVIEW_KIND_NOW_MATCHING;
  for (const Hit& hit : found.hits) {
    clashes.records.push_back(hit.record->number);
    if (FileReview(txn, kind, DescribePass(txn, *found.pass), record.number, hit.record->number)) {
      clashes.notice = absl::StrCat("its record may be the same as another, by rule ",
                                    found.pass->rule + 1, "; filed for review");
    }
  }
  if (!found.hits.empty() || txn.learned() == nullptr) return clashes;
  ASSIGN_OR_RETURN(const std::vector<Scored> alike, RecordsAlike(txn, record, entity));
  for (const Scored& other : alike) {
    clashes.records.push_back(other.record->number);
    if (FileReview(txn, v1::REVIEW_KIND_POSSIBLE_MATCH, DescribeScore(other.score), record.number,
                   other.record->number)) {
      clashes.notice = ReviewNotice(other);
    }
  }
  return clashes;
}

std::string FileDisagreement(Transaction& txn, const Record& record, const Entity& entity) {
  const Field* field = DisagreementWithin(txn.rules(), record, entity);
  if (!field || !FileReview(txn, v1::REVIEW_KIND_DISAGREEMENT, field->path, record.number, 0)) {
    return "";
  }
  return absl::StrCat("its record's entities disagree on ", field->path, "; filed for review");
}

}  // namespace ingot
