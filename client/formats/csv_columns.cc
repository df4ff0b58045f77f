#include "client/formats/csv_columns.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/limits.h"
#include "base/text.h"

namespace ingot::formats {
namespace {

// A header may wrap within its cell, or have uneven spaces.
std::string Tidy(absl::string_view header) {
  const std::string spaced = absl::StrReplaceAll(header, {{"\u00A0", " "}});
  return absl::StrJoin(absl::StrSplit(spaced, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty()), " ");
}

bool MayLackIds(const ReadOptions& options) {
  return !options.needs_ids || options.has_content_ids();
}

std::string Place(const Column& column) {
  if (column.role == Role::kField) return column.path.Name();
  return absl::StrCat("_", static_cast<int>(column.role));
}

absl::Status CheckDistinct(const std::vector<Column>& columns) {
  std::map<std::string, const Column*> taken;
  const auto clash = [](const Column& a, const Column& b) {
    return absl::InvalidArgumentError(
        absl::StrCat("the columns ", Quoted(a.name), " and ", Quoted(b.name),
                     " hold the same field; drop one, as with --ignore '#", b.index + 1, "'"));
  };
  for (const Column& column : columns) {
    if (column.stray) continue;
    const auto [earlier, fresh] = taken.emplace(Place(column), &column);
    if (!fresh) return clash(*earlier->second, column);
  }
  for (const Column& column : columns) {
    const auto whole = taken.find(column.path.field);
    if (!column.path.member.empty() && whole != taken.end()) return clash(column, *whole->second);
  }
  return absl::OkStatus();
}

// What --map or --ignore says of a column, by its position or else by its name.
const std::string* GivenTarget(const Column& column, const ReadOptions& options) {
  for (const std::string& key : {PositionName(column.index), LooseName(column.name)}) {
    if (const auto found = options.targets.find(key); found != options.targets.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

absl::Status Bind(Column column, const v1::Model& model, const ReadOptions& options,
                  std::vector<Column>& columns) {
  const std::string* given = GivenTarget(column, options);
  const std::string target = given == nullptr ? column.name : *given;
  const bool is_id = LooseName(column.name) == options.id_column;
  column.role = target.empty() ? Role::kIgnored : RoleOf(LooseName(target));
  if (is_id && column.role != Role::kId && (options.id_column != "id" || given == nullptr)) {
    columns.push_back({column.index, column.name, Role::kId, {.type = v1::FIELD_TYPE_CODE}});
    if (column.role == Role::kField && !FindField(model, target)) return absl::OkStatus();
  }
  if (column.role == Role::kIgnored) return absl::OkStatus();
  column.stray = column.stray && given == nullptr;
  if (column.role == Role::kId) column.path.type = v1::FIELD_TYPE_CODE;
  if (column.role == Role::kTime) column.path.type = v1::FIELD_TYPE_TIMESTAMP;
  if (column.role == Role::kField && !column.stray) {
    auto path = FindOrGainField(model, target);
    if (!path.ok()) return path.status();
    column.path = *std::move(path);
  }
  columns.push_back(std::move(column));
  return absl::OkStatus();
}

}  // namespace

std::string PositionName(size_t index) { return absl::StrCat("#", index + 1); }

std::string ColumnName(const std::vector<std::string>& header, size_t index) {
  return header[index].empty() ? PositionName(index) : Tidy(header[index]);
}

HeaderScore ScoreByModel(const v1::Model& model, const ReadOptions& options) {
  std::set<std::string> ids = {options.id_column};
  std::set<std::string> known = {options.id_column, "_source", "_op", "_time", "_record"};
  for (const FieldPath& path : FieldPaths(model)) known.insert(LooseName(path.Name()));
  for (const auto& [column, target] : options.targets) {
    known.insert(column);
    if (target == "id") ids.insert(column);
  }
  return [ids, known, may_lack_ids = MayLackIds(options)](const std::vector<std::string>& cells) {
    int score = 0;
    bool has_id = false;
    for (const std::string& cell : cells) {
      const std::string name = LooseName(Tidy(cell));
      score += known.contains(name) ? 1 : 0;
      has_id = has_id || ids.contains(name);
    }
    return has_id || may_lack_ids ? score : 0;
  };
}

absl::StatusOr<std::vector<Column>> BindColumns(const std::vector<std::string>& header,
                                                const v1::Model& model,
                                                const ReadOptions& options) {
  // Beyond the fields, there may be the id under any name, and the columns that are ignored.
  const auto is_field = [](const std::string& name) {
    return !name.empty() && RoleOf(LooseName(name)) == Role::kField;
  };
  if (std::cmp_greater(std::ranges::count_if(header, is_field),
                       limits::kModelFields + options.targets.size() + 1)) {
    return absl::InvalidArgumentError(absl::StrCat("the header names over ", limits::kModelFields,
                                                   " fields, the most that a model has"));
  }
  std::vector<Column> columns;
  std::vector<std::string> names;
  std::vector<std::string> unknown;
  for (size_t i = 0; i < header.size(); ++i) {
    const bool blank = header[i].empty();
    const std::string name = ColumnName(header, i);
    names.push_back(name);
    const absl::Status bound =
        Bind({.index = i, .name = name, .stray = blank}, model, options, columns);
    if (!bound.ok()) unknown.emplace_back(bound.message());
  }
  if (!MayLackIds(options) &&
      std::none_of(columns.begin(), columns.end(), [](auto& c) { return c.role == Role::kId; })) {
    return absl::InvalidArgumentError(absl::StrCat(
        "no column is named ", Quoted(options.id_column), "; name the one that holds the ids with ",
        "--id COLUMN. The header has: ", Printable(Shorten(absl::StrJoin(names, ", "), 400))));
  }
  if (!unknown.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(absl::StrJoin(unknown, "; "), "; use --map COLUMN=FIELD or --ignore COLUMN"));
  }
  if (absl::Status distinct = CheckDistinct(columns); !distinct.ok()) return distinct;
  std::stable_partition(columns.begin(), columns.end(), [](const Column& column) {
    return column.role == Role::kId || column.role == Role::kSource;
  });
  return columns;
}

std::vector<std::string> MissingColumns(const std::vector<std::string>& header,
                                        const ReadOptions& options) {
  std::set<std::string> missing;
  for (const auto& [column, target] : options.targets) missing.insert(column);
  missing.erase(kContentColumn);
  for (size_t i = 0; i < header.size(); ++i) {
    missing.erase(PositionName(i));
    missing.erase(LooseName(Tidy(header[i])));
  }
  return {missing.begin(), missing.end()};
}

}  // namespace ingot::formats
