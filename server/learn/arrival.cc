#include "server/learn/arrival.h"

#include <algorithm>
#include <utility>

#include "server/learn/cluster.h"

namespace ingot::learn {
namespace {

// A record that the newcomer may join.
struct Option {
  Candidate candidate;
  std::vector<Subject> members;  // The candidate first, and without the one to be displaced.
  std::optional<Number> displaced;
};

bool Allows(const Records& records, absl::Span<const Subject> a, absl::Span<const Subject> b = {}) {
  std::vector<Number> numbers;
  for (const Subject& subject : a) numbers.push_back(subject.number);
  for (const Subject& subject : b) numbers.push_back(subject.number);
  return !records.Forbids(numbers);
}

// Takes the newcomer's rival out of the option if the newcomer fits the rest better.
void Displace(const Matcher& matcher, const Subject& newcomer, const Records& records,
              Option& option) {
  const auto rival = std::ranges::find(option.members, newcomer.source, &Subject::source);
  if (rival == option.members.begin() || rival == option.members.end()) return;
  std::vector<Subject> rest(option.members.begin(), rival);
  rest.insert(rest.end(), rival + 1, option.members.end());
  const float score = matcher.ScoreOf({&newcomer, 1}, rest).total;
  if (score < matcher.model().link || score <= matcher.ScoreOf({&*rival, 1}, rest).total ||
      !records.MayDisplace(rival->number)) {
    return;
  }
  option.displaced = rival->number;
  option.members = std::move(rest);
}

// Best first.
std::vector<Option> FindOptions(const Matcher& matcher, const Subject& newcomer,
                                const Records& records) {
  const bool is_exclusive =
      matcher.IsOnePerRecord(newcomer.source) || matcher.model().same_source < 0;
  std::vector<Option> options;
  std::vector<Number> seen;
  for (const Candidate& candidate : matcher.Candidates(newcomer)) {
    if (std::ranges::find(seen, candidate.number) != seen.end()) continue;
    Option option{candidate, {matcher.population()[candidate.number]}};
    for (const Number member : records.Members(candidate.number)) {
      seen.push_back(member);
      if (member != candidate.number) option.members.push_back(matcher.population()[member]);
    }
    if (option.members.size() > 1) {
      const auto score = [&] { return matcher.ScoreOf({&newcomer, 1}, option.members).total; };
      option.candidate.score = score();
      const bool fits_as_it_is = option.candidate.score >= matcher.model().link &&
                                 !matcher.IsOnePerRecord(newcomer.source);
      if (is_exclusive && !fits_as_it_is) Displace(matcher, newcomer, records, option);
      if (option.displaced) option.candidate.score = score();
    }
    if (option.candidate.score >= matcher.model().review &&
        MayJoin(matcher, {&newcomer, 1}, option.members) && Allows(records, option.members)) {
      options.push_back(std::move(option));
    }
  }
  std::ranges::stable_sort(options, {}, [](const Option& o) { return -o.candidate.score; });
  return options;
}

}  // namespace

Decision Decide(const Matcher& matcher, const Subject& newcomer, const Records& records) {
  const Model& model = matcher.model();
  Decision decision;
  std::vector<Subject> joined = {newcomer};
  for (const Option& option : FindOptions(matcher, newcomer, records)) {
    Candidate candidate = option.candidate;
    if (decision.link) {
      // A second record has to match all that the first now holds, not only the newcomer.
      if (option.displaced || !MayJoin(matcher, joined, option.members) ||
          !Allows(records, absl::MakeConstSpan(joined).subspan(1), option.members)) {
        continue;
      }
      candidate.score = std::min(candidate.score, matcher.ScoreOf(joined, option.members).total);
    }
    if (candidate.score < model.link) {
      if (candidate.score >= model.review) decision.reviews.push_back(candidate);
      continue;
    }
    if (decision.link) {
      decision.merges.push_back(candidate);
    } else {
      decision.link = candidate;
      decision.displaced = option.displaced;
    }
    joined.insert(joined.end(), option.members.begin(), option.members.end());
  }
  return decision;
}

}  // namespace ingot::learn
