// A record as users see it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/model/schema.h"
#include "server/record/entity.h"

namespace ingot {

// Equality leaves `from` out: a value that only changes hands makes no version.

struct Cell {
  FieldNumber field = 0;
  std::string value;
  EntityNumber from = 0;

  bool operator==(const Cell& other) const { return field == other.field && value == other.value; }
};

struct Item {
  std::string key;
  std::vector<Cell> members;  // By field. Without the key's members.
  EntityNumber from = 0;

  bool operator==(const Item& other) const { return key == other.key && members == other.members; }
};

struct Collection {
  FieldNumber field = 0;
  std::vector<Item> items;  // As shown. Never empty.

  bool operator==(const Collection&) const = default;
};

enum class State : uint8_t {
  kUnborn,  // Shown nowhere. It holds an entity that was named before it ever arrived.
  kActive,
  kEnded,
  kMerged,
  kErased,  // Nothing is left of it but its number.
};

struct Golden {
  State state = State::kUnborn;
  std::vector<std::string> links;       // `source:id`, sorted.
  std::vector<Cell> cells;              // Single values and groups' members, by field.
  std::vector<Collection> collections;  // By field.

  // Each gives null if there is none.
  const Cell* FindCell(FieldNumber field) const;
  const Collection* FindCollection(FieldNumber field) const;

  // Whether it has anything in a field of the model, or in a group's member.
  bool Has(const Field& field) const;

  // Its values in a single-valued field or member, in any item of a collection.
  std::vector<absl::string_view> ValuesOf(const Field& field) const;

  // Visits every single value, those in items and their keys too.
  void ForEachValue(const Schema& schema,
                    absl::FunctionRef<void(const Field&, absl::string_view)> visit) const;

  bool operator==(const Golden&) const = default;
};

// At least the bytes of the API's message for it.
size_t ShownBytes(const Schema& schema, const Golden& golden);

}  // namespace ingot
