#include "server/learn/cluster.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "base/limits.h"

namespace ingot::learn {
namespace {

// A group that has grown may match one that its parts did not.
constexpr int kPasses = 3;

void SortBestFirst(std::vector<Join>& joins) {
  std::ranges::sort(joins, {}, [](Join join) { return std::tuple(-join.score, join.a, join.b); });
}

std::vector<Join> FindPairs(const Matcher& matcher, const Runner& runner) {
  const Population& population = matcher.population();
  std::vector<std::vector<Candidate>> candidates(population.end());
  RunEach(runner, population.end(), [&](Number number) {
    if (population.Holds(number))
      candidates[number] = matcher.Candidates(population[number], number);
  });
  std::vector<Join> pairs;
  for (Number number = 0; number < population.end(); ++number) {
    for (const Candidate& other : candidates[number]) {
      pairs.push_back({other.number, number, other.score});
    }
  }
  SortBestFirst(pairs);
  return pairs;
}

// Disjoint sets, each a ring of its entities and named by the least.
class Groups {
 public:
  explicit Groups(Number end) : parent_(end), size_(end, 1) {
    std::iota(parent_.begin(), parent_.end(), 0);
    next_ = parent_;
  }

  Number Find(Number number) {
    while (parent_[number] != number) number = parent_[number] = parent_[parent_[number]];
    return number;
  }

  void Unite(Number a, Number b) {
    const auto [least, other] = std::minmax({Find(a), Find(b)});
    if (least == other) return;
    parent_[other] = least;
    size_[least] += size_[other];
    std::swap(next_[least], next_[other]);
  }

  // Names a group as it is now: it changes when the group grows.
  uint64_t State(Number number) { return uint64_t{Find(number)} << 32 | size_[Find(number)]; }

  // `first`, then the rest of its group.
  absl::InlinedVector<Number, 8> From(Number first) const {
    absl::InlinedVector<Number, 8> members = {first};
    while (next_[members.back()] != first) members.push_back(next_[members.back()]);
    return members;
  }

 private:
  std::vector<Number> parent_;
  std::vector<Number> next_;
  std::vector<uint32_t> size_;
};

class Clusterer {
 public:
  Clusterer(const Matcher& matcher, const ClusterOptions& options)
      : matcher_(matcher), veto_(options.veto), groups_(matcher.population().end()) {
    for (const std::vector<Number>& group : options.groups) {
      for (const Number number : group) groups_.Unite(group.front(), number);
    }
  }

  Clustering Run(const std::vector<Join>& pairs) && {
    for (int pass = 0; pass < kPasses; ++pass) {
      for (const Join& pair : pairs) Try(pair, /*may_merge=*/true);
    }
    for (const Join& pair : pairs) Try(pair, /*may_merge=*/false);
    for (const auto& [states, join] : declined_) {
      if (states == StatesOf(join)) result_.reviews.push_back(join);
    }
    SortBestFirst(result_.reviews);
    result_.group_of.resize(matcher_.population().end());
    for (Number i = 0; i < result_.group_of.size(); ++i) result_.group_of[i] = groups_.Find(i);
    return std::move(result_);
  }

 private:
  using States = std::pair<uint64_t, uint64_t>;

  States StatesOf(const Join& pair) {
    return std::minmax({groups_.State(pair.a), groups_.State(pair.b)});
  }

  void Try(const Join& pair, bool may_merge) {
    const States states = StatesOf(pair);
    if (states.first == states.second || tried_.contains(states)) return;
    const std::optional<float> score = ScoreGroups(pair);
    if (score && may_merge && *score >= matcher_.model().link) {
      groups_.Unite(pair.a, pair.b);
      result_.merges.push_back({pair.a, pair.b, *score});
      return;
    }
    tried_.insert(states);
    if (score) declined_.push_back({states, {pair.a, pair.b, *score}});
  }

  // None if they may not be joined, or are not even worth a review.
  std::optional<float> ScoreGroups(const Join& pair) const {
    const auto a = groups_.From(pair.a);
    const auto b = groups_.From(pair.b);
    absl::InlinedVector<Subject, 8> both;
    for (const Number number : a) both.push_back(matcher_.population()[number]);
    for (const Number number : b) both.push_back(matcher_.population()[number]);
    const auto side_a = absl::MakeConstSpan(both).first(a.size());
    const auto side_b = absl::MakeConstSpan(both).last(b.size());
    if (!MayJoin(matcher_, side_a, side_b)) return std::nullopt;
    const float score = both.size() == 2 ? pair.score : matcher_.ScoreOf(side_a, side_b).total;
    if (score < matcher_.model().review || (veto_ && veto_(a, b))) return std::nullopt;
    return score;
  }

  const Matcher& matcher_;
  const Veto& veto_;
  Groups groups_;
  absl::flat_hash_set<States> tried_;
  std::vector<std::pair<States, Join>> declined_;
  Clustering result_;
};

}  // namespace

Clustering Cluster(const Matcher& matcher, const ClusterOptions& options) {
  return Clusterer(matcher, options).Run(FindPairs(matcher, options.runner));
}

bool MayJoin(const Matcher& matcher, absl::Span<const Subject> a, absl::Span<const Subject> b) {
  const auto has_rival = [&](const Subject& subject) {
    return matcher.IsOnePerRecord(subject.source) &&
           std::ranges::find(b, subject.source, &Subject::source) != b.end();
  };
  return a.size() + b.size() <= limits::kRecordLinks && std::ranges::none_of(a, has_rival);
}

}  // namespace ingot::learn
