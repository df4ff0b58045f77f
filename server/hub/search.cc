#include "server/hub/search.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/model/difference.h"
#include "server/record/sorted.h"

namespace ingot {

std::vector<RecordNumber> Found::records() const {
  std::vector<RecordNumber> numbers;
  numbers.reserve(hits.size());
  for (const Hit& hit : hits) numbers.push_back(hit.record->number);
  return numbers;
}

absl::StatusOr<Found> Search::Run() {
  RETURN_IF_ERROR(txn_.LoadIndex());
  const std::vector<Pass>& passes = txn_.rules().passes();
  std::vector<Hint> hints;
  for (size_t i = 0; i < passes.size(); ++i) {
    Gather(i, /*sift=*/true, hints);
    const bool rule_goes_on = i + 1 < passes.size() && passes[i + 1].rule == passes[i].rule;
    if (rule_goes_on || hints.empty()) continue;
    ASSIGN_OR_RETURN(std::vector<Hit> hits, Confirm(hints));
    if (!hits.empty()) {
      return Found{&passes[i], std::move(hits), txn_.rules().RuleOf(passes[i]).review()};
    }
    hints.clear();
  }
  return Found();
}

absl::StatusOr<std::vector<Record*>> Search::Neighbours(const Found& found) {
  constexpr size_t kMost = limits::kCandidates;
  std::vector<Record*> records;
  records.reserve(kMost);
  for (const Hit& hit : found.hits) records.push_back(hit.record);
  for (const bool sift : {true, false}) {
    for (size_t i = 0; i < features_.size() && records.size() < kMost; ++i) {
      std::vector<Hint> hints;
      Gather(i, sift, hints);
      // A value that many share says little, so it brings only those that pass the rest too.
      if (!sift && hints.size() > limits::kNearMisses) continue;
      SortBy(hints, &Hint::record);
      for (size_t j = 0; j < hints.size() && records.size() < kMost; ++j) {
        ASSIGN_OR_RETURN(const Placed placed, txn_.LoadEntity(hints[j].entity));
        if (placed.linked() && placed.record->active() &&
            !absl::c_linear_search(records, placed.record)) {
          records.push_back(placed.record);
        }
      }
    }
  }
  return records;
}

void Search::Gather(size_t pass_number, bool sift, std::vector<Hint>& hints) {
  const Pass& pass = txn_.rules().passes()[pass_number];
  const size_t first = hints.size();
  for (const Row& row : features_[pass_number]) {
    const IndexKey key = KeyOf(pass, row);
    const size_t holders = txn_.index().Count(key);
    if (holders > limits::kValueHolders) {
      notice_ = MakeProblem(v1::CAUSE_LIMIT_EXCEEDED, pass.tests[0].seeker->path, row[0],
                            absl::StrCat("is shared by over ", limits::kValueHolders,
                                         " entities, too many for rule ", pass.rule + 1,
                                         " to match on; put it under `ignore`, or add a field to "
                                         "the rule's `exact`"))
                    .Message();
    } else if (holders > 0) {
      txn_.index().Visit(key, [&](EntityNumber entity, absl::string_view sketch) {
        if (entity == entity_.number || (sift && !MayPass(pass, row, sketch))) return;
        hints.push_back({0, entity, &pass, &row});
      });
    }
  }
  for (size_t i = first; i < hints.size(); ++i) {
    hints[i].record = txn_.index().RecordOf(hints[i].entity);
  }
  if (own_ != nullptr)
    std::erase_if(hints, [&](const Hint& h) { return h.record == own_->number; });
}

absl::StatusOr<std::vector<Hit>> Search::Confirm(std::vector<Hint>& hints) {
  SortBy(hints, [](const Hint& hint) { return std::tuple(hint.record, hint.entity); });
  std::vector<Hit> hits;
  RecordNumber settled = 0;
  for (const Hint& hint : hints) {
    if (hint.record == settled) continue;
    ASSIGN_OR_RETURN(const Placed placed, txn_.LoadEntity(hint.entity));
    if (!placed.linked()) continue;
    if (!placed.record->active() || Barred(*placed.record)) {
      settled = hint.record;
      continue;
    }
    const Rows rows = txn_.rules().RowsOf(*hint.pass, Stance::kCandidate, *placed.entity);
    if (absl::c_any_of(rows, [&](const Row& row) { return Passes(*hint.pass, *hint.row, row); })) {
      settled = hint.record;
      hits.push_back({placed.record, hint.entity});
      if (hits.size() == limits::kCandidates) break;
    }
  }
  return hits;
}

bool Search::Barred(const Record& record) const {
  const auto ours = own_ == nullptr ? absl::MakeSpan(&entity_, 1) : absl::MakeSpan(own_->entities);
  return (own_ == nullptr ? Parted(entity_, record) : Parted(*own_, record)) ||
         txn_.rules().Disagreement(ours, record.entities) != nullptr;
}

MaybeProblem Ambiguity(const Schema& schema, const Entity& entity, const Found& found) {
  const bool several = found.hits.size() > 1;
  const v1::Source* source = schema.FindSource(entity.source);
  const Entity* rival = source != nullptr && source->one_per_record()
                            ? found.hits.front().record->FindLinkOf(entity.source)
                            : nullptr;
  const bool is_full = found.hits.front().record->golden.links.size() >= limits::kRecordLinks;
  if (!several && rival == nullptr && !is_full) return std::nullopt;
  const Field& field = *found.pass->tests.front().seeker;
  const std::vector<absl::string_view> values = entity.ValuesOf(field);
  const absl::string_view value = values.size() == 1 && !field.is_reference() ? values.front() : "";
  if (!several && rival == nullptr) {
    return MakeProblem(v1::CAUSE_LIMIT_EXCEEDED, field.path, value,
                       absl::StrCat("matches a record that has the limit of ", limits::kRecordLinks,
                                    " links, by rule ", found.pass->rule + 1,
                                    "; put the value under `ignore`, rematch, and resubmit"));
  }
  const std::string what = several
                               ? "several records"
                               : absl::StrCat("the record of ", rival->Name(),
                                              ", which takes one entity of ", entity.source, ",");
  return MakeProblem(several ? v1::CAUSE_MULTIPLE_MATCHES : v1::CAUSE_POSSIBLE_DUPLICATE,
                     field.path, value,
                     absl::StrCat("matches ", what, " by rule ", found.pass->rule + 1,
                                  "; link the entity to a candidate, or create it anyway"));
}

std::string ReviewNotice(const Found& found) {
  const Hit& hit = found.hits.front();
  return absl::StrCat("may be the same as ", hit.record->Find(hit.entity)->Name(), ", by rule ",
                      found.pass->rule + 1, "; the pair goes to review");
}

std::string DescribePass(const Transaction& txn, const Pass& pass) {
  return DescribeRule(txn.rules().RuleOf(pass));
}

absl::string_view SharedSoleSource(const Schema& schema, const Record& a, const Record& b) {
  for (const v1::Source& source : schema.model().sources()) {
    if (source.one_per_record() && a.FindLinkOf(source.name()) && b.FindLinkOf(source.name())) {
      return source.name();
    }
  }
  return "";
}

}  // namespace ingot
