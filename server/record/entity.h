// What the hub keeps of one source's record: its current statements with their times, and never
// its past writes. So an update costs the same however many came before it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "server/model/schema.h"
#include "server/record/moment.h"

namespace ingot {

// Both count from 1 in each domain, and are never reused.
using EntityNumber = uint32_t;
using RecordNumber = uint32_t;

// A learned score, in tenths of a bit.
using Tenths = int32_t;

// The reserved source whose entities hold stewards' edits. No model can list it.
inline constexpr absl::string_view kStewardSource = "_steward";

struct Statement {
  FieldNumber field = 0;
  std::string value;  // Empty if withdrawn. The stamp then keeps a late, older write out.
  Stamp stamp;
};

// All that an entity says about one key of a collection.
struct ItemState {
  std::string key;
  Stamp present;       // When it last sent the item. Unset if it no longer holds it.
  Stamp deleted;       // A mark that ends what any entity said about the key before.
  Moment added;        // When it began to hold the item, which gives the item its place,
  uint32_t index = 0;  // and where the item stood in that write.
  std::vector<Statement> members;  // By field. Without the key's members.

  bool held() const { return present.happened(); }
};

struct CollectionState {
  FieldNumber field = 0;
  Stamp replaced;                // A mark that ends all that any entity said before.
  Moment withdrawn;              // When it last sent null.
  std::vector<ItemState> items;  // By key.

  bool HoldsItems() const;
  // In the entity's own order.
  std::vector<const ItemState*> HeldItems() const;
};

// How an entity came to its record. Merges since then are in Record::merges.
struct Link {
  enum class How : uint8_t {
    kFirst,
    kRule,
    kSteward,
    kUnlinked,
    kRestored,
    kLearned,
    kDisplaced,
    kNamed
  };

  How how = How::kFirst;
  Nanos time = 0;
  RecordNumber origin = 0;  // The record that it joined, which may since have been merged.
  // For kRule: the rule's place in that version of the model, and the entity that matched.
  uint32_t rule = 0;
  int64_t model_version = 0;
  EntityNumber matched = 0;  // For kLearned too,
  Tenths score = 0;          // and its score.
  // Where a person decided.
  std::string actor;
  std::string reason;
};

// A steward's decision that no rule may join some entities.
struct Parting {
  std::vector<EntityNumber> from;  // Sorted.
  std::string actor;
  std::string reason;
};

struct Entity {
  EntityNumber number = 0;
  std::string source;
  std::string id;
  // False once deleted. It then stays with its last record, empty, to keep late writes out.
  bool linked = false;
  Link link;
  Moment latest;  // Its latest write, deletes included.
  Moment floor;   // Its latest delete or whole replacement. Older writes count for nothing.
  std::vector<Statement> statements;         // Single values and groups' members, by field.
  std::vector<CollectionState> collections;  // By field.
  std::vector<RecordNumber> former;          // Other records whose history holds its values.
  std::vector<Parting> partings;

  bool is_steward() const { return source == kStewardSource; }
  // Whether it is one of its record's links.
  bool is_link() const { return linked && !is_steward(); }
  // `source:id`.
  std::string Name() const;

  // The values that it holds in a single-valued field or member, in any item of a collection.
  std::vector<absl::string_view> ValuesOf(const Field& field) const;
};

// The value of `field` in one item of its collection, or empty.
absl::string_view ValueIn(const ItemState& item, const Field& field);

// Whether the two hold the same values and items, whenever they stated them, in the fields of
// the model for which `matters` holds. A group is asked about by its members.
bool SameValues(const Entity& a, const Entity& b, absl::FunctionRef<bool(FieldNumber)> matters);
bool SameValues(const Entity& a, const Entity& b);

// Roughly the bytes that it takes to store.
size_t Weigh(const Entity& entity);

}  // namespace ingot
