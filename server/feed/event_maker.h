// Entries of the log as the API's events.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "absl/status/statusor.h"
#include "ingot/v1/feed_service.pb.h"
#include "server/hub/hub.h"
#include "server/hub/presenter.h"
#include "server/ledger/log.h"
#include "server/ledger/transaction.h"

namespace ingot {

// Lives within one read.
class EventMaker {
 public:
  EventMaker(Hub& hub, Transaction& txn) : hub_(hub), txn_(txn), log_(*txn.base().snapshot) {}

  // The event under the model of its day. Reads earlier entries only if the entry does not say
  // enough, or for `full`.
  absl::Status Show(const LogEntry& entry, v1::Presence presence, bool full, v1::Event& event);

  // The event with the values that its record has `today`, of the `fields` that changed.
  absl::Status ShowToday(const LogEntry& entry, v1::Presence presence, bool full,
                         const Record& today, const std::vector<const Field*>& fields,
                         v1::Event& event);

  // The record as `entry` left it, without its entities.
  absl::StatusOr<Record> After(const LogEntry& entry);
  // The same before `entry`.
  absl::StatusOr<Record> Before(const LogEntry& entry);

 private:
  absl::StatusOr<const Presenter*> PresenterOf(int64_t model_version);
  // That of the latest model to have `field`, up to a version, which may have dropped it.
  absl::StatusOr<const Presenter*> PresenterWith(FieldNumber field, int64_t model_version);

  void ShowOrigin(const LogEntry& entry, const Presenter& presenter, v1::Event& event);
  absl::Status ShowDifference(const LogEntry& entry, const Presenter& presenter, v1::Event& event);

  Hub& hub_;
  Transaction& txn_;
  LogReader log_;
  std::map<int64_t, Presenter> presenters_;
};

}  // namespace ingot
