#include "server/learn/population.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace ingot::learn {

Population::Population(Extractor extractor)
    : extractor_(std::move(extractor)), counts_(extractor_.size()) {
  for (size_t i = 0; i < counts_.size(); ++i) {
    if (IsProse(extractor_.kind(i))) counts_[i].triples.resize(UINT16_MAX + 1);
  }
}

Population::Population(Extractor extractor, const Table& table, const Runner& runner)
    : Population(std::move(extractor)) {
  std::vector<size_t> columns;
  for (const std::string& field : extractor_.fields()) {
    columns.push_back(std::ranges::find(table.columns(), field) - table.columns().begin());
  }
  size_ = table.size();
  members_.resize(size_);
  RunEach(runner, size_, [&](size_t row) {
    absl::InlinedVector<absl::string_view, kMaxComparisons> values;
    for (const size_t column : columns) {
      values.push_back(column < table.columns().size() ? table.value(row, column) : "");
    }
    members_[row] = {extractor_.Extract(values), table.source(row)};
  });
  runner(counts_.size(), [&](size_t i) {
    for (size_t row = 0; row < size_; ++row) {
      if (row + 2 * kPrefetchAhead < size_) {
        __builtin_prefetch(members_[row + 2 * kPrefetchAhead].features.data());
        counts_[i].Prefetch({members_[row + kPrefetchAhead].features, i});
      }
      counts_[i].Change({members_[row].features, i}, 1);
    }
  });
}

void Population::Add(Number number, Source source, std::string features) {
  if (number >= end()) members_.resize(number + 1);
  members_[number] = {std::move(features), source};
  Count(number, 1);
}

void Population::Remove(Number number) {
  Count(number, -1);
  std::string().swap(members_[number].features);
}

uint32_t Population::Holders(size_t comparison, Value value) const {
  const auto& values = counts_[comparison].values;
  const auto found = values.find(value.hash());
  return found == values.end() ? 0 : found->second;
}

void Population::PrefetchHolders(const Subject& subject) const {
  for (size_t i = 0; i < counts_.size(); ++i) counts_[i].Prefetch(subject.value(i));
}

void Population::Count(Number number, int by) {
  const Subject subject = (*this)[number];
  PrefetchHolders(subject);
  for (size_t i = 0; i < counts_.size(); ++i) counts_[i].Change(subject.value(i), by);
  size_ += by;
}

void Population::Counts::Prefetch(Value value) const {
  if (!value.missing()) values.prefetch(value.hash());
}

void Population::Counts::Change(Value value, int by) {
  if (value.missing()) return;
  filled += by;
  const uint32_t holders = values[value.hash()] += by;
  if (holders == 0) values.erase(value.hash());
  if (holders != (by > 0)) return;  // Neither its first holder nor its last.
  const Packed<uint16_t> held = value.triples();
  for (size_t i = 0; i < held.size(); ++i) triples[held[i]] += by;
}

}  // namespace ingot::learn
