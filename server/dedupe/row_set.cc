#include "server/dedupe/row_set.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/learn/profile.h"
#include "server/ledger/learned_model.h"
#include "server/model/check.h"

namespace ingot {

absl::Status RowSet::Add(const v1::Rows& rows, bool keep_entities) {
  if (!std::exchange(started_, true)) {
    domain_ = rows.domain();
    one_per_record_ = rows.one_per_record();
    RETURN_IF_ERROR(CheckDomainName(domain_));
  }
  for (const std::string& path : rows.columns()) outline_.Name(path);
  RETURN_IF_ERROR(Widen());
  for (const v1::Entity& entity : rows.entities()) {
    RETURN_IF_ERROR(AddRow(entity));
    if (keep_entities) bytes_ += entities_.emplace_back(entity.SerializeAsString()).size();
    if (bytes_ > limits::kLearnBytes) {
      return absl::ResourceExhaustedError(
          absl::StrCat("the rows take more than ", limits::kLearnBytes / limits::kMiB,
                       " MiB; suggest a model from a part of them, and load all into a hub"));
    }
  }
  return absl::OkStatus();
}

absl::Status RowSet::AddRow(const v1::Entity& entity) {
  if (entity.source().empty() || entity.id().empty() || entity.id().size() > limits::kIdBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "row ", size() + 1, " needs a source, and an id of at most ", limits::kIdBytes, " bytes"));
  }
  outline_.Read(entity, cells_);
  RETURN_IF_ERROR(Widen());
  table_.Add(SourceNumber(entity.source()),
             absl::InlinedVector<absl::string_view, 32>(cells_.begin(), cells_.end()));
  const auto [place, fresh] = source_places_.try_emplace(entity.source(), sources_.size());
  if (fresh) sources_.push_back(entity.source());
  if (sources_.size() > limits::kModelSources) {
    return absl::InvalidArgumentError(
        absl::StrCat("the rows have more than the limit of ", limits::kModelSources, " sources"));
  }
  names_.emplace_back(place->second, entity.id());

  constexpr size_t kRowBytes = 64;
  bytes_ += kRowBytes + entity.id().size() + table_.columns().size() * sizeof(uint32_t);
  for (const std::string& cell : cells_) bytes_ += cell.size();
  return absl::OkStatus();
}

absl::Status RowSet::Widen() {
  const std::vector<std::string>& columns = outline_.columns();
  if (columns.size() > limits::kModelFields) {
    return absl::InvalidArgumentError(
        absl::StrCat("the rows have more than the limit of ", limits::kModelFields, " fields"));
  }
  for (size_t i = table_.columns().size(); i < columns.size(); ++i) table_.AddColumn(columns[i]);
  return absl::OkStatus();
}

void RowSet::BlankOutGroups() {
  learn::Table blanked(outline_.columns());
  std::vector<absl::string_view> values(table_.columns().size());
  for (size_t row = 0; row < table_.size(); ++row) {
    for (size_t column = 0; column < values.size(); ++column) {
      values[column] = outline_.IsSingle(column) ? table_.value(row, column) : "";
    }
    size_t width = values.size();
    while (width > 0 && values[width - 1].empty()) --width;
    blanked.Add(table_.source(row), absl::MakeConstSpan(values).first(width));
  }
  table_ = std::move(blanked);
}

absl::StatusOr<Suggestion> RowSet::Suggest(const learn::Runner& runner) {
  if (size() == 0) return absl::InvalidArgumentError("there are no rows to learn from");
  bool is_stale = false;
  for (size_t column = 0; column < table_.columns().size(); ++column)
    is_stale |= !outline_.IsSingle(column);
  if (is_stale) BlankOutGroups();
  const learn::Table table = std::exchange(table_, learn::Table({}));

  v1::Model model;
  model.set_domain(domain_);
  for (const std::string& name : sources_) {
    v1::Source& source = *model.add_sources();
    source.set_name(name);
    source.set_one_per_record(one_per_record_);
  }
  std::vector<v1::FieldType> types;
  for (const learn::ColumnProfile& column : learn::Profile(table, runner))
    types.push_back(column.type);
  outline_.AddFields(types, model);
  RETURN_IF_ERROR(CheckModel(model));

  learn::Trained trained =
      learn::Train(table, {.one_per_record = OnePerRecordSources(model), .runner = runner});
  *model.mutable_match()->mutable_learned() = std::move(trained.learned);
  return Suggestion{std::move(model), std::move(trained.population)};
}

std::vector<std::vector<learn::Number>> RowSet::Repeats() const {
  absl::flat_hash_map<std::pair<uint32_t, absl::string_view>, learn::Number> firsts(size());
  absl::flat_hash_map<learn::Number, size_t> places;
  std::vector<std::vector<learn::Number>> groups;
  for (learn::Number row = 0; row < size(); ++row) {
    const auto [first, fresh] = firsts.try_emplace({names_[row].first, names_[row].second}, row);
    if (fresh) continue;
    const auto [place, is_second] = places.try_emplace(first->second, groups.size());
    if (is_second) groups.push_back({first->second});
    groups[place->second].push_back(row);
  }
  return groups;
}

}  // namespace ingot
