// Stored things as the API's messages.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "google/protobuf/timestamp.pb.h"
#include "ingot/v1/entity.pb.h"
#include "ingot/v1/record.pb.h"
#include "server/hub/filters.h"
#include "server/hub/hub.h"
#include "server/hub/mask.h"
#include "server/ledger/transaction.h"
#include "server/model/problem.h"

namespace ingot {

// Shows values under one version of the model, masked for the transaction's caller. Not
// thread-safe.
class Presenter {
 public:
  // `model` is the transaction's if null. Loads the index of each domain that it refers to.
  static absl::StatusOr<Presenter> For(Hub& hub, Transaction& txn,
                                       std::shared_ptr<const CompiledModel> model = nullptr);

  // For records of no domain, under a model with no references. Only ShowFields works.
  explicit Presenter(std::shared_ptr<const CompiledModel> model) : model_(std::move(model)) {}

  const Schema& schema() const { return *model_->schema; }
  const Mask& mask() const { return mask_; }

  void Show(const Record& record, v1::Record& out) const;
  void ShowFields(const Golden& golden, v1::Record& out) const;
  // Without the fields.
  void ShowLinks(const Record& record, v1::Record& out) const;
  // Without the fields if they are large, for a list of many.
  void ShowBriefly(const Record& record, v1::Record& out) const;

  // A reference is shown as the id of the record that its target is in today.
  void Show(const Field& field, const std::string& value, v1::Value& out) const;
  void Show(const Field& collection, const Item& item, v1::Item& out) const;
  // References to two entities of one record are one item.
  void Show(const Collection& collection, v1::Collection& out) const;

  // The record that the target of a reference is in today.
  RecordNumber RecordOf(const Field& reference, absl::string_view value) const;

 private:
  struct Target {
    const Ledger* ledger;
    const Index* index;  // Null for the transaction's own domain.
  };

  Presenter(Transaction& txn, std::shared_ptr<const CompiledModel> model)
      : txn_(&txn), model_(std::move(model)) {}

  Transaction* txn_ = nullptr;
  std::shared_ptr<const CompiledModel> model_;
  absl::flat_hash_map<std::string, Target> targets_;
  Mask mask_;
  std::vector<CompiledTag> tags_;
};

// Presenter::Show for one record.
absl::Status ShowRecord(Hub& hub, Transaction& txn, const Record& record, v1::Record& out);

void ShowProblem(const Transaction& txn, const Problem& problem,
                 const std::vector<RecordNumber>& candidates, v1::Problem& out);

google::protobuf::Timestamp ShowTime(Nanos time);

}  // namespace ingot
