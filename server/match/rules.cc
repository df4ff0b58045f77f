#include "server/match/rules.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "server/match/normalize.h"
#include "server/match/similarity.h"
#include "server/record/item_key.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

const Field& FieldOf(const Test& test, Stance stance) {
  return stance == Stance::kSeeker ? *test.seeker : *test.candidate;
}

// The collections that a pass reads, each once.
absl::InlinedVector<const Field*, 2> CollectionsOf(const Pass& pass, Stance stance) {
  absl::InlinedVector<const Field*, 2> collections;
  for (const Test& test : pass.tests) {
    const Field* top = &FieldOf(test, stance).top();
    if (top->is_collection() && !absl::c_linear_search(collections, top))
      collections.push_back(top);
  }
  return collections;
}

absl::Span<const ItemState> ItemsOf(const Entity& entity, const Field& collection) {
  const auto* state = FindSorted(entity.collections, &CollectionState::field, collection.number);
  return state == nullptr ? absl::Span<const ItemState>() : state->items;
}

bool IsSymmetric(const Pass& pass) {
  return absl::c_all_of(pass.tests, [](const Test& test) { return test.seeker == test.candidate; });
}

// The values of the tests that are not keyed, or nothing if they are too long.
std::string SketchOf(const Pass& pass, const Row& row) {
  std::string sketch;
  for (size_t i = 0; i < row.size(); ++i) {
    if (pass.tests[i].is_keyed()) continue;
    if (!sketch.empty()) sketch += kKeySeparator;
    sketch += row[i];
  }
  if (sketch.size() > Posting::kSketchBytes) sketch.clear();
  return sketch;
}

bool Holds(const Test& test, absl::string_view seeker, absl::string_view candidate) {
  return test.Accepts(Similarity(test.method, seeker, candidate));
}

}  // namespace

const v1::Rule& Rules::RuleOf(const Pass& pass) const {
  return schema_.model().match().rules(pass.rule);
}

MaybeProblem Rules::CheckSize(const Entity& entity) const {
  for (const Pass& pass : passes_) {
    size_t combinations = 1;
    for (const Field* collection : CollectionsOf(pass, Stance::kSeeker)) {
      combinations *= std::max<size_t>(
          1, absl::c_count_if(ItemsOf(entity, *collection), std::mem_fn(&ItemState::held)));
      if (combinations <= limits::kRuleCombinations) continue;
      return MakeProblem(
          v1::CAUSE_LIMIT_EXCEEDED, collection->path, "",
          absl::StrCat("gives rule ", pass.rule + 1, " more than ", limits::kRuleCombinations,
                       " combinations of items to compare; send fewer items"));
    }
  }
  return std::nullopt;
}

std::string Rules::Normalized(const Field& field, absl::string_view value) const {
  if (value.empty()) return "";
  std::string normal = Normalize(field.type, value, schema_.model().region());
  const auto ignored = ignored_.find(field.number);
  if (ignored != ignored_.end() && ignored->second.contains(normal)) normal.clear();
  return normal;
}

Rows Rules::RowsOf(const Pass& pass, Stance stance, const Entity& entity, bool partial) const {
  Rows rows(1, Row(pass.tests.size()));
  for (size_t i = 0; i < pass.tests.size(); ++i) {
    const Field& field = FieldOf(pass.tests[i], stance);
    if (field.top().is_collection()) continue;
    const Statement* statement = FindSorted(entity.statements, &Statement::field, field.number);
    if (statement != nullptr) rows[0][i] = Normalized(field, statement->value);
    if (rows[0][i].empty() && !partial) return {};
  }

  for (const Field* collection : CollectionsOf(pass, stance)) {
    Rows combined;
    for (const ItemState& item : ItemsOf(entity, *collection)) {
      if (!item.held()) continue;
      for (Row row : rows) {
        bool whole = true;
        for (size_t i = 0; i < pass.tests.size(); ++i) {
          const Field& field = FieldOf(pass.tests[i], stance);
          if (&field.top() != collection) continue;
          row[i] = Normalized(field, ValueIn(item, field));
          whole &= !row[i].empty();
        }
        if (whole || partial) combined.push_back(std::move(row));
      }
    }
    if (!combined.empty() || !partial) rows = std::move(combined);
  }
  return rows;
}

Features Rules::FeaturesOf(const Entity& entity) const {
  Features features;
  features.reserve(passes_.size());
  for (const Pass& pass : passes_) features.push_back(RowsOf(pass, Stance::kSeeker, entity));
  return features;
}

std::vector<Posting> Rules::PostingsOf(const Entity& entity, const Features& features) const {
  std::vector<Posting> postings;
  for (size_t i = 0; i < passes_.size(); ++i) {
    const Pass& pass = passes_[i];
    const auto file = [&](const Rows& rows) {
      for (const Row& row : rows) postings.push_back({KeyOf(pass, row), SketchOf(pass, row)});
    };
    if (IsSymmetric(pass)) {
      file(features[i]);
    } else {
      file(RowsOf(pass, Stance::kCandidate, entity));
    }
  }
  SortUnique(postings);
  return postings;
}

std::vector<Posting> Rules::PostingsOf(const Entity& entity) const {
  return PostingsOf(entity, FeaturesOf(entity));
}

const Field* Rules::Disagreement(absl::Span<const Entity> a, absl::Span<const Entity> b) const {
  for (const Field* field : must_agree_) {
    const std::vector<std::string> ours = ValuesOf(*field, a);
    if (ours.empty()) continue;
    const std::vector<std::string> theirs = ValuesOf(*field, b);
    const auto shared = [&](const std::string& value) {
      return absl::c_binary_search(ours, value);
    };
    if (!theirs.empty() && absl::c_none_of(theirs, shared)) return field;
  }
  return nullptr;
}

std::vector<std::string> Rules::ValuesOf(const Field& field,
                                         absl::Span<const Entity> entities) const {
  std::vector<std::string> values;
  for (const Entity& entity : entities) {
    for (const absl::string_view value : entity.ValuesOf(field)) {
      if (std::string normal = Normalized(field, value); !normal.empty()) {
        values.push_back(std::move(normal));
      }
    }
  }
  absl::c_sort(values);
  return values;
}

IndexKey KeyOf(const Pass& pass, const Row& row) {
  IndexKey key = pass.seed;
  for (size_t i = 0; i < row.size() && pass.tests[i].is_keyed(); ++i) {
    key = pass.tests[i].method == v1::METHOD_SOUNDEX ? KeyHasher::Extend(key, Soundex(row[i]))
                                                     : KeyHasher::Extend(key, row[i]);
  }
  return key;
}

bool MayPass(const Pass& pass, const Row& seeker, absl::string_view sketch) {
  for (size_t i = 0; i < seeker.size() && !sketch.empty(); ++i) {
    if (pass.tests[i].is_keyed()) continue;
    const size_t end = std::min(sketch.find(kKeySeparator), sketch.size());
    if (!Holds(pass.tests[i], seeker[i], sketch.substr(0, end))) return false;
    sketch = absl::ClippedSubstr(sketch, end + 1);
  }
  return true;
}

bool Passes(const Pass& pass, const Row& seeker, const Row& candidate) {
  for (size_t i = 0; i < seeker.size(); ++i) {
    if (!Holds(pass.tests[i], seeker[i], candidate[i])) return false;
  }
  return true;
}

}  // namespace ingot
