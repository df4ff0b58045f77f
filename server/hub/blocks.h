// What keeps an erased entity from coming again. It is stored under a keyed hash of the name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "ingot/v1/entity.pb.h"
#include "server/ledger/transaction.h"

namespace ingot {

// What stands where an erased entity's name stood.
inline constexpr absl::string_view kErasedMark = "(erased)";

struct Block {
  EntityNumber entity = 0;  // What references to the name still lead to, in an erased record.
  Nanos time = 0;
  std::string actor;
};

// Each `name` is `source:id`. To add a block there must be none, and to lift one there must be one.
absl::StatusOr<std::optional<Block>> FindBlock(const Transaction& txn, absl::string_view name);
void AddBlock(Transaction& txn, absl::string_view name, const Block& block);
void LiftBlock(Transaction& txn, absl::string_view name);

// The names that a write may be about: its own, or for an unreadable row with no id, one for each
// of its cells. The entity has its source, if that is known.
std::vector<std::string> PossibleNames(const Schema& schema, const v1::Entity& entity);

// Whether its own name is blocked. `source` is for an entity that has none.
absl::StatusOr<bool> IsBlocked(Transaction& txn, const v1::Entity& entity,
                               absl::string_view source);

// Takes the text from an unreadable row that may be a blocked entity's, and gives whether it did.
// It may as well be another's, so it still goes to quarantine, where its loss is seen.
absl::StatusOr<bool> WithholdIfBlocked(Transaction& txn, v1::Entity& row);

}  // namespace ingot
