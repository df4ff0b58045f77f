// The way of an entity into a domain, from the API's message to a record or the quarantine.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "ingot/v1/entity.pb.h"
#include "server/hub/hub.h"
#include "server/hub/incorporation.h"
#include "server/hub/quarantine.h"
#include "server/hub/references.h"
#include "server/ledger/transaction.h"
#include "server/record/write.h"

namespace ingot {

// What the entities of one request have in common.
struct Delivery {
  v1::WriteMode mode = v1::WRITE_MODE_UNSPECIFIED;
  WriteDefaults defaults;
  absl::string_view origin;
};

// Lives within one piece of work. Whatever waited in this domain for an entity goes in with it.
class Admission {
 public:
  Admission(Hub& hub, Transaction& txn);

  // `checked` is what ReadWrite gave under the model `checked_under`, on any thread, and
  // `foreseen` what Foresee gave for that.
  absl::StatusOr<Result> Admit(const v1::Entity& entity, const Delivery& delivery,
                               const CheckedWrite& checked, const CompiledModel* checked_under,
                               Traits* foreseen = nullptr);

  // Tries a quarantined write again, at its original time. `entry` has been closed, and is filed
  // again under its number if it has a problem still.
  absl::StatusOr<Result> Retry(QuarantineEntry entry, Ruling ruling);

  // Retries what waited for an entity that has arrived, here or in another domain.
  absl::Status Release(EntityName target);

  // The entities that got a record, if another domain may be waiting for them. See waiting.h.
  std::vector<EntityName> TakeArrivals() { return std::move(arrivals_); }

 private:
  // A Result, and what it waits for if it is a REFERENCE_UNKNOWN.
  struct Attempt {
    Result result;
    std::optional<EntityName> awaited;
  };

  absl::StatusOr<Attempt> Try(const v1::Entity& entity, const WriteDefaults& defaults,
                              const CheckedWrite* checked, Conditions conditions);
  absl::StatusOr<Attempt> TryWidened(const v1::Entity& entity, const WriteDefaults& defaults,
                                     const std::vector<std::string>& gains, Conditions conditions);
  absl::StatusOr<Attempt> TryWrite(const v1::Entity& entity, const Write& write,
                                   Conditions conditions);
  absl::StatusOr<EntityNumber> ReserveIfCycle(const EntityName& target, const EntityName& self);
  absl::Status AfterIntake(const v1::Entity& entity, const Write& write,
                           const Conditions& conditions, v1::Outcome outcome);
  absl::StatusOr<Result> Conclude(Attempt attempt, QuarantineEntry entry);
  absl::StatusOr<Result> RetryAlone(QuarantineEntry entry, Ruling ruling);
  absl::Status ReleaseDue();

  Hub& hub_;
  Transaction& txn_;
  bool awaited_elsewhere_;
  std::deque<EntityName> due_;
  std::vector<EntityName> arrivals_;
};

}  // namespace ingot
