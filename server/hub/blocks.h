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
// of its cells. `source` is for an entity that has none.
std::vector<std::string> PossibleNames(const Schema& schema, const v1::Entity& entity,
                                       absl::string_view source);

// Whether one of those is blocked.
absl::StatusOr<bool> IsBlocked(Transaction& txn, const v1::Entity& entity,
                               absl::string_view source);

}  // namespace ingot
