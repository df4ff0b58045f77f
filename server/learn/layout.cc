#include "server/learn/layout.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "server/learn/clean.h"
#include "server/learn/guess_kinds.h"
#include "server/learn/mix.h"
#include "server/match/key_hasher.h"

namespace ingot::learn {
namespace {

constexpr size_t kLayoutRows = 10'000;
constexpr size_t kRareHolders = 5;  // Rows that share two words this rare are probably related.

// A column is pooled with another if its values are there in this share of related rows, and
// often enough for that not to be chance.
constexpr double kStrayShare = 0.15;
constexpr int kLeastStrays = 10;

// A wide table's vague column is left out if it gains less than this, over this many related pairs.
constexpr double kLeastColumnLift = 0.05;
constexpr size_t kLeastRelated = 100;

struct Column {
  size_t place;
  Kind kind;
};

using Cell = std::vector<uint64_t>;  // Its words' hashes.
using Row = std::vector<Cell>;

std::vector<Row> SampleRows(const Table& table, const std::vector<Column>& columns) {
  std::vector<Row> rows;
  for (const uint32_t row : SpreadSample(table.size(), kLayoutRows)) {
    rows.emplace_back();
    for (const Column& column : columns) {
      const std::string text = Clean(Kind::kText, table.value(row, column.place));
      Cell& cell = rows.back().emplace_back();
      for (const absl::string_view word : SplitWords(text)) {
        cell.push_back(KeyHasher::Extend(0, word));
      }
    }
  }
  return rows;
}

// Each pair both ways round, in no order.
std::vector<std::pair<uint32_t, uint32_t>> RelatedRows(const std::vector<Row>& rows) {
  absl::flat_hash_map<uint64_t, absl::InlinedVector<uint32_t, kRareHolders + 1>> holders;
  for (uint32_t row = 0; row < rows.size(); ++row) {
    for (const Cell& cell : rows[row]) {
      for (const uint64_t word : cell) {
        auto& held = holders[word];
        if (held.size() <= kRareHolders && (held.empty() || held.back() != row))
          held.push_back(row);
      }
    }
  }
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, int> shared;
  std::vector<std::pair<uint32_t, uint32_t>> related;
  for (const auto& [word, held] : holders) {
    if (held.size() > kRareHolders) continue;
    for (const uint32_t a : held) {
      for (const uint32_t b : held) {
        if (a != b && ++shared[{a, b}] == 2) related.emplace_back(a, b);
      }
    }
  }
  return related;
}

// How much more often a column is equal in related rows than in unrelated ones.
double Lift(const Table& table, Column column,
            const std::vector<std::pair<uint32_t, uint32_t>>& related) {
  const std::vector<Row> rows = SampleRows(table, {column});
  double lift = 0;
  for (size_t i = 0; i < related.size(); ++i) {
    const Cell& cell = rows[related[i].first].front();
    if (cell.empty()) continue;
    lift += static_cast<int>(cell == rows[related[i].second].front());
    lift -= static_cast<int>(cell == rows[Mix(0, i) % rows.size()].front());
  }
  return lift / std::max<size_t>(related.size(), 1);
}

// Of too many columns, keeps names and ways to reach someone, and then the vague ones that agree
// where those do.
std::vector<Column> Shortlist(const Table& table, const std::vector<Column>& columns) {
  std::vector<Column> kept;
  std::vector<std::pair<double, Column>> vague;
  for (const Column& column : columns) {
    if (IsIncidental(column.kind) || IsOneOf(column.kind, Kind::kWord, Kind::kIdentifier)) {
      vague.emplace_back(0, column);
    } else {
      kept.push_back(column);
    }
  }
  std::ranges::stable_partition(kept, IsNaming, &Column::kind);
  auto related = RelatedRows(SampleRows(table, kept));
  std::ranges::sort(related);
  for (auto& [lift, column] : vague) lift = Lift(table, column, related);
  std::ranges::stable_sort(vague, {}, [](const auto& entry) {
    return std::pair(-entry.first, IsIncidental(entry.second.kind));
  });
  for (const auto& [lift, column] : vague) {
    if (lift >= kLeastColumnLift || related.size() < kLeastRelated) kept.push_back(column);
  }
  if (kept.size() > kMaxComparisons) kept.resize(kMaxComparisons);
  std::ranges::sort(kept, {}, &Column::place);
  return kept;
}

std::vector<Column> UsefulColumns(const Table& table) {
  const std::vector<std::optional<Kind>> kinds = GuessKinds(table);
  std::vector<Column> columns;
  for (size_t i = 0; i < kinds.size(); ++i) {
    if (kinds[i]) columns.push_back({i, *kinds[i]});
  }
  return columns.size() > kMaxComparisons ? Shortlist(table, columns) : columns;
}

bool HasMostOf(const Cell& cell, const Cell& value) {
  const size_t found =
      absl::c_count_if(value, [&](uint64_t word) { return absl::c_linear_search(cell, word); });
  return 2 * found > value.size();
}

// An email address holds a name's words without being a name, and so may a street.
bool MayPool(Kind a, Kind b) {
  if (a == Kind::kEmail || b == Kind::kEmail) return a == b;
  const auto fits_name = [](Kind kind) {
    return IsPersonName(kind) || IsOneOf(kind, Kind::kWord, Kind::kText);
  };
  return (!IsPersonName(a) && !IsPersonName(b)) || (fits_name(a) && fits_name(b));
}

// For each column, the other column in which its values turn up most, if they do so often.
std::vector<std::optional<size_t>> FindHosts(const std::vector<Row>& rows,
                                             const std::vector<Column>& columns) {
  const auto related = RelatedRows(rows);
  std::vector<std::optional<size_t>> hosts(columns.size());
  for (size_t home = 0; home < columns.size(); ++home) {
    std::vector<int> strays(columns.size());
    int at_home = 0;
    for (const auto& [a, b] : related) {
      const Cell& value = rows[a][home];
      if (HasMostOf(rows[b][home], value)) {
        ++at_home;
        continue;
      }
      for (size_t host = 0; host < columns.size(); ++host) {
        if (!MayPool(columns[home].kind, columns[host].kind)) continue;
        strays[host] += HasMostOf(rows[b][host], value) && !HasMostOf(rows[a][host], value);
      }
    }
    const auto most = absl::c_max_element(strays);
    if (*most >= kLeastStrays && *most >= kStrayShare * (*most + at_home)) {
      hosts[home] = most - strays.begin();
    }
  }
  return hosts;
}

// What two kinds are when they are read as one text.
Kind Pool(Kind a, Kind b) {
  const auto both = [&](auto... kinds) { return IsOneOf(a, kinds...) && IsOneOf(b, kinds...); };
  const auto names_person = [](Kind kind) {
    return IsOneOf(kind, Kind::kGivenName, Kind::kFullName);
  };
  if (names_person(a) || names_person(b)) return Kind::kFullName;
  if (both(Kind::kAddress, Kind::kPlace, Kind::kPostcode)) return Kind::kAddress;
  return IsNaming(a) || IsNaming(b) ? Kind::kTitle : Kind::kText;
}

}  // namespace

std::vector<Input> ChooseInputs(const Table& table) {
  const std::vector<Column> columns = UsefulColumns(table);
  const std::vector<std::optional<size_t>> hosts = FindHosts(SampleRows(table, columns), columns);
  std::vector<size_t> pools(columns.size());  // Each named by its first column.
  std::iota(pools.begin(), pools.end(), 0);
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!hosts[i] || MaySwap(columns[i].kind, columns[*hosts[i]].kind)) continue;
    const auto [first, second] = std::minmax({pools[i], pools[*hosts[i]]});
    if (absl::c_count(pools, first) + absl::c_count(pools, second) <= int{kMaxPooledFields}) {
      absl::c_replace(pools, second, first);
    }
  }
  std::vector<Input> inputs(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    Input& input = inputs[pools[i]];
    input.kind = input.fields.empty() ? columns[i].kind : Pool(input.kind, columns[i].kind);
    input.fields.push_back(table.columns()[columns[i].place]);
  }
  std::erase_if(inputs, [](const Input& input) { return input.fields.empty(); });
  return inputs;
}

}  // namespace ingot::learn
