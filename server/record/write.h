// One incoming entity, checked against the model and with its values made canonical.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "ingot/v1/entity.pb.h"
#include "server/model/problem.h"
#include "server/model/schema.h"
#include "server/record/moment.h"

namespace ingot {

// The start of 1700. Nanos reach back no further than 1678.
inline constexpr absl::Time kEarliestTime = absl::FromUnixSeconds(-8'520'336'000);

struct Assignment {
  FieldNumber field = 0;
  std::string value;  // Empty withdraws.

  bool operator==(const Assignment&) const = default;
};

struct ItemWrite {
  std::string key;
  bool deletes = false;
  std::vector<Assignment> members;  // By field. Without the key's members.

  bool operator==(const ItemWrite&) const = default;
};

struct CollectionWrite {
  enum class Kind { kReplace, kAmend, kWithdraw };

  FieldNumber field = 0;
  Kind kind = Kind::kReplace;
  std::vector<ItemWrite> items;  // As sent. No two share a key.
};

struct Write {
  std::string source;
  std::string id;
  v1::EntityOp op = v1::ENTITY_OP_UPSERT;
  std::optional<Nanos> time;
  std::vector<Assignment> values;            // Single values and groups' members, by field.
  std::vector<CollectionWrite> collections;  // By field.

  bool deletes() const { return op == v1::ENTITY_OP_DELETE; }
  // Whether it says anything about a field of the model.
  bool States(const Field& field) const;
  // The collections that it states whole.
  std::vector<FieldNumber> Replaced() const;
};

// What a request gives the entities that leave it out.
struct WriteDefaults {
  absl::string_view source;
  std::optional<Nanos> time;
};

using CheckedWrite = std::variant<Write, Problem>;

// Of several problems, always gives the same one. References stay as the ids that were sent.
CheckedWrite ReadWrite(const Schema& schema, const v1::Entity& entity,
                       const WriteDefaults& defaults);

// Only the values of `fields`, for an edit or a look-up, which have no source or id.
CheckedWrite ReadFields(const Schema& schema,
                        const google::protobuf::Map<std::string, v1::Value>& fields);

// The entity's own time: none if it has none or a bad one.
std::optional<Nanos> ReadTime(const v1::Entity& entity);

// The fields that an open model would have to gain to take `entity`, sorted.
std::vector<std::string> FieldsToGain(const Schema& schema, const v1::Entity& entity);

}  // namespace ingot
