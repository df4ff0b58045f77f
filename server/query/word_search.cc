#include <algorithm>
#include <bitset>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/lookup.h"
#include "server/hub/presenter.h"
#include "server/query/query.h"
#include "server/query/selection.h"
#include "server/query/terms.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

absl::StatusOr<std::vector<std::string>> WordsOf(absl::string_view text) {
  std::vector<std::string> words;
  if (text.size() <= limits::kSearchBytes) {
    ForEachWord(text, [&](absl::string_view word) { words.emplace_back(word); });
  }
  SortUnique(words);
  if (!words.empty() && words.size() <= limits::kSearchWords) return words;
  return absl::InvalidArgumentError(absl::StrCat("search for 1 to ", limits::kSearchWords,
                                                 " words of letters or digits, in up to ",
                                                 limits::kSearchBytes, " bytes"));
}

// How many of `words` only start a word of the record. None if one does not even that.
std::optional<size_t> CountPartial(const Presenter& presenter, const Golden& golden,
                                   const std::vector<std::string>& words) {
  std::bitset<limits::kSearchWords> started;
  std::bitset<limits::kSearchWords> whole;
  const auto note = [&](absl::string_view held) {
    for (size_t i = 0; i < words.size(); ++i) {
      if (!absl::StartsWith(held, words[i])) continue;
      started.set(i);
      if (held.size() == words[i].size()) whole.set(i);
    }
  };
  ForEachWord(presenter.schema(), golden, note, presenter.mask());
  if (started.count() < words.size()) return std::nullopt;
  return words.size() - whole.count();
}

// At least the best `most` records, best first.
absl::StatusOr<std::vector<RecordNumber>> Rank(const Presenter& presenter,
                                               const Selection& selection,
                                               const std::vector<std::string>& words, size_t most) {
  std::vector<std::vector<RecordNumber>> by_partial(words.size() + 1);
  RETURN_IF_ERROR(selection.ForEach(0, [&](const Record& record) {
    const std::optional<size_t> partial = CountPartial(presenter, record.golden, words);
    if (partial && by_partial[*partial].size() < most)
      by_partial[*partial].push_back(record.number);
    return by_partial.front().size() < most;
  }));
  std::vector<RecordNumber> ranked;
  for (const auto& equals : by_partial) ranked.insert(ranked.end(), equals.begin(), equals.end());
  return ranked;
}

}  // namespace

absl::Status SearchRecords(Hub& hub, QueryCache& cache, const v1::SearchRecordsRequest& request,
                           v1::SearchRecordsResponse& response) {
  if (request.limit() < 0) return absl::InvalidArgumentError("limit is negative");
  ASSIGN_OR_RETURN(const std::vector<std::string> words, WordsOf(request.words()));
  const size_t limit = request.limit() == 0 ? limits::kDefaultPageSize
                                            : std::min<size_t>(request.limit(), limits::kPageSize);
  return hub.Read(request.domain(), [&](Transaction& txn) -> absl::Status {
    response.set_sequence(txn.sequence());
    const Vantage now(txn);
    ASSIGN_OR_RETURN(const Selection selection,
                     Selection::Of(hub, cache, txn, now, request.filter(), words));
    ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn));
    ASSIGN_OR_RETURN(const auto ranked, Rank(presenter, selection, words, limit + 1));
    ASSIGN_OR_RETURN(PageBudget budget, PageBudget::For(request.limit()));
    return now.Visit(ranked, [&](const Record& record) {
      response.set_more(budget.full());
      if (budget.full()) return false;
      presenter.Show(record, *response.add_records());
      budget.Spend(ShownBytes(txn.schema(), record.golden));
      return true;
    });
  });
}

}  // namespace ingot
