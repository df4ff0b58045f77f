// What a user says about how a file is to be read.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "ingot/v1/model.pb.h"
#include "ingot/v1/value.pb.h"

namespace ingot::formats {

enum class Format { kCsv, kJson, kXml };

// The two ways to read 03/04/2021, and the two ways to read 1.234.
enum class Convention { kDayFirst, kMonthFirst, kDecimalPoint, kDecimalComma };

// Mapped to `id`, this is no column: it gives rows that have no id one made from their values.
inline constexpr char kContentColumn[] = "_content";

// Columns, which in JSON and XML are an entity's own keys and elements, are named here by their
// LooseName.
struct ReadOptions {
  std::optional<Format> format;  // If unset, told by the extension or else the first character.
  std::string encoding;          // UTF-8 if empty.
  std::string source;            // Of the rows that name none, if it is known.
  std::string id_column = "id";
  std::map<std::string, std::string> targets;  // Column to field. An empty field ignores it.
  bool needs_ids = true;  // Whether a CSV file must have ids, or else content ids.
  bool blank_clears = false;
  std::optional<int64_t> header_line;  // Of a CSV file; 0 if it has no header.
  bool multiline = false;              // Whether a quoted cell may hold lines that look like rows.
  // By column, with "" for all the others.
  std::map<std::string, Convention> dates;
  std::map<std::string, Convention> decimals;
  std::optional<absl::TimeZone> zone;  // Of times that have no offset.
  // If set, each row is an item of this collection. The unspecified op replaces.
  std::string collection;
  v1::CollectionOp collection_op = v1::COLLECTION_OP_UPSERT;

  bool has_content_ids() const;
};

// `options` with the columns that the model keeps for `source`, or for every source if that is
// empty. Where both name one column or one field, `options` hold.
ReadOptions WithSourceColumns(const ReadOptions& options, const v1::Model& model,
                              absl::string_view source);

}  // namespace ingot::formats
