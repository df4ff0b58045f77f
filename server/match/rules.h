// A model's match rules, compiled: what to index, what to look up, and whether two entities match.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "server/match/key_hasher.h"
#include "server/match/postings.h"
#include "server/model/problem.h"
#include "server/model/schema.h"
#include "server/record/record.h"

namespace ingot {

// One comparison of a rule, between a field of the entity that seeks and one of a candidate.
struct Test {
  const Field* seeker;
  const Field* candidate;
  v1::Method method;
  double threshold;

  // Whether the index answers it.
  bool is_keyed() const { return method == v1::METHOD_EXACT || method == v1::METHOD_SOUNDEX; }
  bool Accepts(double score) const { return score >= (is_keyed() ? 1 : threshold); }
  bool operator==(const Test&) const = default;
};

// One way round of a rule. A rule across different fields has two.
struct Pass {
  uint32_t rule;            // Its place in the model.
  std::vector<Test> tests;  // The keyed ones first.
  IndexKey seed;            // Equal for passes that file the same postings.
};

enum class Stance { kSeeker, kCandidate };

// An entity's normalised value for each test of a pass. An entity has a row for each item that
// the pass reads, so members of one collection agree within one item.
using Row = absl::InlinedVector<std::string, 3>;
using Rows = absl::InlinedVector<Row, 1>;

// An entity's rows as a seeker, for each pass.
using Features = absl::InlinedVector<Rows, 2>;

// Immutable, so any thread may use it. The schema must outlive it.
class Rules {
 public:
  // Refuses a rule that the index cannot answer, and says how to mend it.
  static absl::StatusOr<std::unique_ptr<const Rules>> Compile(const Schema& schema,
                                                              const KeyHasher& hasher);

  // In the order of their rules.
  const std::vector<Pass>& passes() const { return passes_; }
  const v1::Rule& RuleOf(const Pass& pass) const;
  const std::vector<const Field*>& must_agree() const { return must_agree_; }

  // Whether matching reads a single value, a group's member or a collection.
  bool Reads(FieldNumber field) const { return read_.contains(field); }

  // Refuses an entity with so many combinations of items that matching it would not end.
  MaybeProblem CheckSize(const Entity& entity) const;

  // A value as it is compared, or empty if it matches nothing.
  std::string Normalized(const Field& field, absl::string_view value) const;

  // Leaves out rows that lack a value, unless `partial`.
  Rows RowsOf(const Pass& pass, Stance stance, const Entity& entity, bool partial = false) const;
  Features FeaturesOf(const Entity& entity) const;

  // What the index files for an entity: sorted, and each once.
  std::vector<Posting> PostingsOf(const Entity& entity, const Features& features) const;
  std::vector<Posting> PostingsOf(const Entity& entity) const;

  // The first must_agree field that both sides hold and share no value in, or null.
  const Field* Disagreement(absl::Span<const Entity> a, absl::Span<const Entity> b) const;

  // The values that `entities` hold in a field, normalised and sorted.
  std::vector<std::string> ValuesOf(const Field& field, absl::Span<const Entity> entities) const;

 private:
  explicit Rules(const Schema& schema) : schema_(schema) {}
  absl::Status AddRule(uint32_t index, const KeyHasher& hasher);
  absl::StatusOr<const Field*> Read(const std::string& path, absl::string_view user);

  const Schema& schema_;
  std::vector<Pass> passes_;
  std::vector<const Field*> must_agree_;
  absl::flat_hash_set<FieldNumber> read_;
  absl::flat_hash_map<FieldNumber, absl::flat_hash_set<std::string>> ignored_;
};

// Where the index has the candidates for a seeker's row.
IndexKey KeyOf(const Pass& pass, const Row& row);

// False only if a candidate with this sketch surely fails the pass.
bool MayPass(const Pass& pass, const Row& seeker, absl::string_view sketch);

bool Passes(const Pass& pass, const Row& seeker, const Row& candidate);

}  // namespace ingot
