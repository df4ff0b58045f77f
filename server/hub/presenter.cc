#include "server/hub/presenter.h"

#include <utility>

#include "absl/container/flat_hash_set.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/timestamp.h"
#include "server/hub/lookup.h"
#include "server/hub/references.h"
#include "server/ledger/record_id.h"
#include "server/model/scalar.h"
#include "server/record/item_key.h"

namespace ingot {

absl::StatusOr<Presenter> Presenter::For(Hub& hub, Transaction& txn,
                                         std::shared_ptr<const CompiledModel> model) {
  if (model == nullptr) model = txn.model();
  Presenter presenter(txn, std::move(model));
  for (const Field* field : presenter.schema().references()) {
    ASSIGN_OR_RETURN(Domain * domain, hub.Find(field->target));
    Ledger& ledger = domain->ledger();
    ASSIGN_OR_RETURN(const Index* index, ledger.LoadIndex());
    presenter.targets_[field->target] = {&ledger, &ledger == &txn.ledger() ? nullptr : index};
  }
  ASSIGN_OR_RETURN(presenter.mask_, Mask::For(txn, presenter.schema()));
  ASSIGN_OR_RETURN(presenter.tags_, CompileTags(hub, txn, presenter.schema()));
  return presenter;
}

void Presenter::ShowLinks(const Record& record, v1::Record& out) const {
  out.set_id(IdOf(*txn_, record.number));
  out.set_version(record.version);
  out.set_state(record.active() ? v1::RECORD_STATE_ACTIVE : v1::RECORD_STATE_ENDED);
  out.mutable_links()->Assign(record.golden.links.begin(), record.golden.links.end());
  out.mutable_update_time()->CopyFrom(ShowTime(record.update_time));
  out.clear_tags();
  for (const CompiledTag& tag : tags_) {
    if (tag.IsOn(record)) out.add_tags(tag.name);
  }
}

void Presenter::Show(const Record& record, v1::Record& out) const {
  ShowLinks(record, out);
  ShowFields(record.golden, out);
}

void Presenter::ShowFields(const Golden& golden, v1::Record& out) const {
  auto& fields = *out.mutable_fields();
  for (const Cell& cell : golden.cells) {
    const Field& field = schema()[cell.field];
    v1::Value& value = fields[field.top().name()];
    Show(
        field, cell.value,
        field.parent == nullptr ? value : (*value.mutable_group()->mutable_fields())[field.name()]);
  }
  for (const Collection& collection : golden.collections) {
    Show(collection, *fields[schema()[collection.field].name()].mutable_collection());
  }
}

void Presenter::Show(const Collection& collection, v1::Collection& out) const {
  const Field& field = schema()[collection.field];
  absl::flat_hash_set<RecordNumber> targets;
  for (const Item& item : collection.items) {
    if (field.is_reference() && !targets.insert(RecordOf(field, item.key)).second) continue;
    Show(field, item, *out.add_items());
  }
}

void Presenter::ShowBriefly(const Record& record, v1::Record& out) const {
  if (ShownBytes(schema(), record.golden) > limits::kBriefBytes) return ShowLinks(record, out);
  Show(record, out);
}

void Presenter::Show(const Field& field, const std::string& value, v1::Value& out) const {
  if (mask_.Hides(field)) return out.set_masked(true);
  if (!field.is_reference()) return ToValue(field.type, value, out);
  out.set_text(FormatRecordId(targets_.at(field.target).ledger->hasher(), RecordOf(field, value)));
}

RecordNumber Presenter::RecordOf(const Field& reference, absl::string_view value) const {
  const Index* index = targets_.at(reference.target).index;
  const EntityNumber entity = TargetNumber(value);
  return index != nullptr ? index->RecordOf(entity) : txn_->index().RecordOf(entity);
}

void Presenter::Show(const Field& collection, const Item& item, v1::Item& out) const {
  if (collection.members.empty()) return Show(collection, item.key, *out.mutable_value());
  auto& members = *out.mutable_fields();
  const auto parts = SplitKey(item.key);
  for (size_t i = 0; i < parts.size(); ++i) {
    Show(*collection.key[i], std::string(parts[i]), members[collection.key[i]->name()]);
  }
  for (const Cell& cell : item.members) {
    Show(schema()[cell.field], cell.value, members[schema()[cell.field].name()]);
  }
}

absl::Status ShowRecord(Hub& hub, Transaction& txn, const Record& record, v1::Record& out) {
  ASSIGN_OR_RETURN(const Presenter presenter, Presenter::For(hub, txn));
  presenter.Show(record, out);
  return absl::OkStatus();
}

void ShowProblem(const Transaction& txn, const Problem& problem,
                 const std::vector<RecordNumber>& candidates, v1::Problem& out) {
  out.set_cause(problem.cause);
  out.set_field(problem.field);
  out.set_value(problem.value);
  out.set_message(problem.Message());
  for (const RecordNumber record : candidates) {
    if (std::string id = IdOf(txn, record); !id.empty()) out.add_candidates(std::move(id));
  }
}

google::protobuf::Timestamp ShowTime(Nanos time) { return ToTimestamp(absl::FromUnixNanos(time)); }

}  // namespace ingot
