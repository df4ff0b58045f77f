// Scores entities against a population under a learned model.
#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/types/span.h"
#include "server/learn/blocking.h"
#include "server/learn/model.h"
#include "server/learn/population.h"

namespace ingot::learn {

// The sources that hold no duplicates of their own: a record has at most one entity of each.
using OnePerRecord = absl::flat_hash_set<Source>;

struct Candidate {
  Number number;
  float score;

  bool operator==(const Candidate&) const = default;
};

// Copyable. Any threads may use the const methods while none changes it. Results depend on the
// entities that it holds, and never on the order in which they came.
class Matcher {
 public:
  explicit Matcher(Model model, OnePerRecord one_per_record = {});
  // Takes over a population whose extractor equals the model's.
  Matcher(Model model, OnePerRecord one_per_record, Population population,
          const Runner& runner = RunInOrder);

  // Replaces the entity if it is held. `features` are from model().extractor.
  void Add(Number number, Source source, std::string features);
  // Does nothing if it is not held.
  void Remove(Number number);

  const Model& model() const { return model_; }
  const Population& population() const { return population_; }
  bool IsOnePerRecord(Source source) const { return one_per_record_.contains(source); }

  // The other entities that score at least the review threshold against `subject`, best first,
  // and never of its own source if that is one per record. Not all of a large record's entities
  // are among them. With `below`, only those of lower numbers.
  std::vector<Candidate> Candidates(const Subject& subject, Number below = kOutsider) const;

  // Scores two groups, neither empty, or two entities as groups of one. Of a large group it reads
  // the first entity and a few others, so put first the one that found the other side.
  Score ScoreOf(absl::Span<const Subject> a, absl::Span<const Subject> b) const;

 private:
  float Prior() const;
  float SameSource(absl::Span<const Subject> a, absl::Span<const Subject> b) const;
  Evidence WeighPair(const Subject& a, const Subject& b) const;
  Evidence WeighGroups(absl::Span<const Subject> a, absl::Span<const Subject> b) const;

  Model model_;
  OnePerRecord one_per_record_;
  Population population_;
  BlockIndex index_;
};

}  // namespace ingot::learn
