#include "server/query/selection.h"

#include <algorithm>
#include <utility>

#include "base/status_macros.h"
#include "server/hub/filters.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

constexpr size_t kFewHints = 64;
constexpr size_t kScannedPerRead = 8;  // A scan passes about this many in the time of one read.

// Each function gives none where it would give over `most`.
struct Planner {
  QueryCache& cache;
  Transaction& txn;
  const Vantage& vantage;

  absl::StatusOr<Hints> ForTerm(FieldNumber field, absl::string_view term, TermIndex::Reach reach,
                                size_t most) const {
    return cache.IndexOf(txn.schema().domain(), field).Find(txn, vantage, term, reach, most);
  }

  template <class Range, class Find>
  static absl::StatusOr<Hints> Union(const Range& range, size_t most, Find find) {
    std::vector<RecordNumber> all;
    for (const auto& each : range) {
      ASSIGN_OR_RETURN(const Hints hints, find(each, most - all.size()));
      if (!hints || all.size() + hints->size() > most) return Hints();
      all.insert(all.end(), hints->begin(), hints->end());
    }
    return Hints(std::move(all));
  }

  absl::StatusOr<Hints> ForNarrowest(const std::vector<Condition>& parts, size_t most) const {
    Hints best;
    for (const Condition& part : parts) {
      ASSIGN_OR_RETURN(Hints hints, For(part, best ? best->size() : most));
      if (hints) best = std::move(hints);
    }
    return best;
  }

  absl::StatusOr<Hints> ForLink(absl::string_view link) const {
    const size_t colon = link.find(':');
    ASSIGN_OR_RETURN(const Placed placed,
                     txn.FindEntity(link.substr(0, colon), link.substr(colon + 1)));
    return placed.record ? Hints(std::in_place, 1, placed.record->number) : Hints(std::in_place);
  }

  absl::StatusOr<Hints> For(const Condition& condition, size_t most) const {
    using Op = Condition::Op;
    const Subject& subject = condition.subject;
    if (condition.op == Op::kAll || condition.op == Op::kItem) {
      return ForNarrowest(condition.parts, most);
    }
    if (condition.op == Op::kAny) {
      return Union(condition.parts, most,
                   [&](const Condition& part, size_t left) { return For(part, left); });
    }
    if (subject.kind == Subject::Kind::kId) return Hints(std::in_place, 1, condition.number);
    if (subject.kind == Subject::Kind::kLinks && condition.op == Op::kEqual &&
        vantage.is_present()) {
      return ForLink(condition.operands.front());
    }
    if (subject.field == nullptr || !subject.field->spec->index()) return Hints();
    const FieldNumber field = subject.field->number;
    if (condition.op == Op::kPattern && !condition.operands.front().empty()) {
      return ForTerm(field, condition.operands.front(), TermIndex::Reach::kPrefix, most);
    }
    if (condition.op != Op::kEqual) return Hints();
    return Union(condition.operands, most, [&](const std::string& operand, size_t left) {
      return ForTerm(field, operand, TermIndex::Reach::kWhole, left);
    });
  }

  // In order, and without repeats.
  absl::StatusOr<Hints> ForAll(const Filter& filter, const std::vector<std::string>& words,
                               size_t most) const {
    ASSIGN_OR_RETURN(Hints hints, For(filter.root(), most));
    if (hints) SortUnique(*hints);
    for (const std::string& word : words) {
      ASSIGN_OR_RETURN(Hints more,
                       ForTerm(TermIndex::kWords, word, TermIndex::Reach::kPrefix, most));
      if (!more) continue;
      SortUnique(*more);
      if (hints)
        std::erase_if(*more, [&](auto n) { return !std::ranges::binary_search(*hints, n); });
      hints = std::move(more);
    }
    return hints;
  }
};

}  // namespace

absl::StatusOr<Selection> Selection::Of(Hub& hub, QueryCache& cache, Transaction& txn,
                                        const Vantage& vantage, absl::string_view filter,
                                        const std::vector<std::string>& words) {
  ASSIGN_OR_RETURN(Filter compiled, CompileFilter(hub, txn, vantage.schema(), filter));
  const Planner planner{cache, txn, vantage};
  // A narrow term is looked for first, so that the holders of a broad one are not gathered in vain.
  ASSIGN_OR_RETURN(Hints hints, planner.ForAll(compiled, words, kFewHints));
  if (const size_t most = txn.head().next_record / kScannedPerRead; !hints && most > kFewHints) {
    ASSIGN_OR_RETURN(hints, planner.ForAll(compiled, words, most));
  }
  return Selection(vantage, std::move(compiled), std::move(hints));
}

absl::Status Selection::ForEach(RecordNumber first, Vantage::Visitor visit) const {
  const bool ended_too = includes_ended_ || filter_.names_state();
  const auto check = [&](const Record& record) -> absl::StatusOr<bool> {
    return (record.active() || ended_too) && filter_.Matches(record) ? visit(record) : true;
  };
  if (!hints_) return vantage_->Scan(first, check);
  const size_t passed = std::ranges::lower_bound(*hints_, first) - hints_->begin();
  return vantage_->Visit(absl::MakeConstSpan(*hints_).subspan(passed), check);
}

}  // namespace ingot
