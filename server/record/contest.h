// Which of several entities wins a field.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "server/model/schema.h"
#include "server/record/entity.h"
#include "server/record/moment.h"

namespace ingot {

// Why something that an entity holds is not shown, in the order in which the reasons apply.
enum class Reason {
  kSteward,      // A steward's edit stands in its place.
  kPlaceholder,  // It only says that there is no value.
  kRank,
  kStrategy,  // The field's `survive` prefers another.
  kRecency,
  kReplaced,  // A later write replaced the collection.
  kDeleted,   // A later write deleted the item.
};

struct Loss {
  const Field* field = nullptr;  // A field of the model, or the member that a steward set.
  std::string key;               // The item's, or empty for the whole field.
  const Entity* loser = nullptr;
  const Entity* winner = nullptr;
  Reason reason = Reason::kRecency;
};

// Collects losses for an explanation. Null where nobody asks.
using Losses = std::vector<Loss>;

// An entity's bid for a single value, a group, a collection or one item.
struct Contender {
  const Entity* entity = nullptr;
  Turn turn;
  bool placeholder = true;  // Whether all of its values are.
  std::string content;      // Equal for equal bids. Filled only for strategies that read it.
  int64_t values = 0;
  int64_t length = 0;

  // Counts one of the bid's values.
  void Add(const Field& field, FieldNumber member, absl::string_view value);
};

// The position of the winner among `contenders`, of which there is at least one.
size_t Decide(const Field& field, absl::Span<const Contender> contenders, absl::string_view key,
              Losses* losses);

// Whether `value` loses to any other.
bool SaysNothing(absl::string_view value);

}  // namespace ingot
