// The whole-domain pass: joins all of a matcher's entities into groups, best pairs first.
#pragma once

#include <functional>
#include <vector>

#include "absl/types/span.h"
#include "server/learn/matcher.h"
#include "server/learn/runner.h"

namespace ingot::learn {

// Two groups, each named by one of its entities, and their score.
struct Join {
  Number a;
  Number b;
  float score;

  bool operator==(const Join&) const = default;
};

// Whether two groups must stay apart, whatever they score.
using Veto = std::function<bool(absl::Span<const Number> a, absl::Span<const Number> b)>;

struct ClusterOptions {
  // Entities that are together from the start, and stay so. Each is held, and in one group.
  std::vector<std::vector<Number>> groups;
  Veto veto;  // May be empty. Called only on the calling thread.
  Runner runner = RunInOrder;
};

struct Clustering {
  // In the order in which they were made. Each joins the groups that hold its entities by then.
  std::vector<Join> merges;
  // Final groups that could be joined, and reach the review threshold. Best first, each pair once.
  std::vector<Join> reviews;
  // For each number below population().end(), the least number in its group.
  std::vector<Number> group_of;
};

// Never makes a group of over limits::kRecordLinks entities, nor one with two entities of a source
// that is one per record.
Clustering Cluster(const Matcher& matcher, const ClusterOptions& options = {});

// Whether those two rules let the groups be joined.
bool MayJoin(const Matcher& matcher, absl::Span<const Subject> a, absl::Span<const Subject> b);

}  // namespace ingot::learn
