// What the columns of a table hold, for suggesting a model's fields.
#pragma once

#include <vector>

#include "ingot/v1/learned.pb.h"
#include "ingot/v1/model.pb.h"
#include "server/learn/runner.h"
#include "server/learn/table.h"

namespace ingot::learn {

struct ColumnProfile {
  // Unspecified for a column that is of no use in matching: empty, constant or a row number.
  v1::Kind kind = v1::KIND_UNSPECIFIED;
  // The narrowest type under which every value loads and keeps its spelling, so that 007 does not
  // become 7. Text for a dirty column. Never an enum, which the next file would outgrow.
  v1::FieldType type = v1::FIELD_TYPE_TEXT;
};

// For each column. Kinds come from a sample, and types from every row.
std::vector<ColumnProfile> Profile(const Table& table, const Runner& runner = RunInOrder);

}  // namespace ingot::learn
