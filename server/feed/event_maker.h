// Entries of the log as the API's events, in their wire form.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "ingot/v1/feed_service.pb.h"
#include "server/hub/hub.h"
#include "server/hub/presenter.h"
#include "server/hub/record_encoder.h"
#include "server/ledger/log.h"
#include "server/ledger/transaction.h"

namespace ingot {

// Lives within one read.
class EventMaker {
 public:
  EventMaker(Hub& hub, Transaction& txn) : hub_(hub), txn_(txn), log_(*txn.base().snapshot) {}

  // The event, with its fields under the model of its day. Reads earlier entries only if the entry
  // does not say enough, or for `full`.
  absl::StatusOr<std::string> Encode(const LogEntry& entry, v1::Presence presence, bool full);

  // The event with the values that its record has `today`, of the `fields` that changed. These
  // may include members that the model has dropped.
  absl::StatusOr<std::string> EncodeToday(const LogEntry& entry, v1::Presence presence, bool full,
                                          const Record& today,
                                          const std::vector<const Field*>& fields);

  // The record as `entry` left it, without its entities, in the terms of today's model.
  absl::StatusOr<Record> After(const LogEntry& entry);
  // The same before `entry`.
  absl::StatusOr<Record> Before(const LogEntry& entry);

  // The fields that `entry` cleared by dropping them, as the last model to have each had it; but
  // none whose name is taken in `schema`. They last until the next call.
  absl::StatusOr<std::vector<const Field*>> Dropped(const LogEntry& entry, const Schema& schema);

  absl::StatusOr<const Presenter*> TodaysPresenter();

 private:
  // Shows one version of the model.
  struct Lens {
    explicit Lens(Presenter given) : presenter(std::move(given)), encoder(presenter) {}

    Presenter presenter;
    RecordEncoder encoder;
  };

  absl::StatusOr<Lens*> LensOf(int64_t model_version);
  // Under the entry's own model.
  absl::StatusOr<Golden> Rebuild(const LogEntry& entry);
  absl::StatusOr<Record> InTodaysTerms(const LogEntry& entry, Golden golden);

  // All but the fields and the whole record.
  std::string EncodeOrigin(const LogEntry& entry, v1::Presence presence, const Presenter& presenter,
                           const std::vector<std::string>& linked);
  // Sets `after` if it needs that.
  absl::StatusOr<FieldValues> Difference(const LogEntry& entry, const Presenter& presenter,
                                         std::optional<Golden>& after);
  absl::Status AppendFull(std::string& event, const Record& record);

  Hub& hub_;
  Transaction& txn_;
  LogReader log_;
  std::map<int64_t, Lens> lenses_;
  std::vector<std::shared_ptr<const CompiledModel>> dropped_from_;
  // Reused, with the memory that they have.
  v1::Change change_;
  v1::Event origin_;
};

}  // namespace ingot
