// Finds what each column of a header stands for in a model.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/csv_table.h"
#include "client/formats/entity_parts.h"
#include "client/formats/read_options.h"

namespace ingot::formats {

struct Column {
  size_t index = 0;
  std::string name;  // `#3` for a third column with a blank header.
  Role role = Role::kField;
  FieldPath path;      // For kField. Its type is set for kId and kTime too.
  bool stray = false;  // It has no header and no target, so it must hold no values.
};

// `#3` for the third column.
std::string PositionName(size_t index);
// A column's header on one line, or its position if that is blank.
std::string ColumnName(const std::vector<std::string>& header, size_t index);

// Counts the cells that name something, in rows that name the id column if one is needed.
HeaderScore ScoreByModel(const v1::Model& model, const ReadOptions& options);

// The columns that are not ignored, the source's and the id's first. An id column that is also a
// field is there twice. Fails unless each has a place of its own.
absl::StatusOr<std::vector<Column>> BindColumns(const std::vector<std::string>& header,
                                                const v1::Model& model, const ReadOptions& options);

// The columns that `options` map or ignore and that the header lacks.
std::vector<std::string> MissingColumns(const std::vector<std::string>& header,
                                        const ReadOptions& options);

}  // namespace ingot::formats
