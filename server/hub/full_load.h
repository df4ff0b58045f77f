// Finds the entities that a source no longer has, from a load that holds all that it does have.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "ingot/v1/hub_service.pb.h"
#include "server/ledger/transaction.h"

namespace ingot {

// Note each batch, then Survey, then take each NextDelete. Not thread-safe.
//
// A write that changes nothing leaves no trace in the store, so the load's entities are remembered
// here, with a bit each.
class FullLoad {
 public:
  // `start` is the domain's head before the first batch.
  static absl::StatusOr<FullLoad> Begin(const v1::FullLoad& terms, const Head& start);

  // Spares the batch's entities, whatever comes of them.
  absl::Status Note(Transaction& txn, const v1::IncorporateRequest& batch);

  // Lists what is missing from `source`, or if that is empty from each source that was named.
  // FailedPrecondition if it is not safe to delete them.
  absl::Status Survey(const Transaction& txn, const std::string& source);
  bool surveyed() const { return surveyed_; }

  // The delete of the next entity that is missing still. Newest go first, since those refer to
  // older ones more often than the other way round.
  absl::StatusOr<std::optional<v1::Entity>> NextDelete(Transaction& txn);
  size_t remaining() const { return missing_.size(); }

 private:
  FullLoad(v1::FullLoad terms, const Head& start);

  absl::Status CheckNames(const std::string& source) const;
  bool WasThere(const Entity& entity) const;
  bool IsMissing(const Entity& entity) const;

  v1::FullLoad terms_;
  Nanos time_;
  Nanos start_clock_;
  std::vector<bool> named_;  // By number, for the entities from before the load.
  std::set<std::string> sources_;
  std::string nameless_;  // Where the first entity is that lacks its id or its source.
  bool surveyed_ = false;
  std::vector<EntityNumber> missing_;
};

}  // namespace ingot
