#include "server/feed/event_maker.h"

#include <optional>
#include <string>
#include <utility>

#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/history.h"
#include "server/hub/lookup.h"

namespace ingot {
namespace {

// An open model can have thousands of versions.
constexpr size_t kCachedPresenters = 64;

v1::Value& PlaceOf(const Field& field, v1::Event& event) {
  v1::Value& top = (*event.mutable_fields())[field.top().name()];
  return field.parent == nullptr ? top : (*top.mutable_group()->mutable_fields())[field.name()];
}

// An empty value is one that was cleared.
void ShowSingle(const Presenter& presenter, const Field& field, const std::string& value,
                v1::Event& event) {
  v1::Value& out = PlaceOf(field, event);
  if (value.empty()) return out.set_null(google::protobuf::NULL_VALUE);
  presenter.Show(field, value, out);
}

void ShowItems(const Presenter& presenter, const Field& field, const Golden& golden,
               v1::Collection& out) {
  const Collection* held = golden.FindCollection(field.number);
  if (held == nullptr) return;
  if (!field.is_reference()) {
    for (const Item& item : held->items) presenter.Show(field, item, *out.add_items());
    return;
  }
  v1::Record shown;  // Which has each target once.
  presenter.ShowFields({.collections = {*held}}, shown);
  out = shown.fields().at(field.name()).collection();
}

// All that `golden` has in a field of the model, or that it has nothing.
void ShowWholeField(const Presenter& presenter, const Field& field, const Golden& golden,
                    v1::Event& event) {
  if (field.is_group()) {
    for (const Field* member : field.members) ShowWholeField(presenter, *member, golden, event);
  } else if (!field.is_collection()) {
    const Cell* cell = golden.FindCell(field.number);
    ShowSingle(presenter, field, cell == nullptr ? "" : cell->value, event);
  } else {
    ShowItems(presenter, field, golden, *PlaceOf(field, event).mutable_collection());
  }
}

void ShowItemOps(const Presenter& presenter, const CollectionDiff& diff, v1::Event& event) {
  const Field& field = presenter.schema()[diff.field];
  v1::Collection& items = *PlaceOf(field, event).mutable_collection();
  const auto add = [&](v1::CollectionOp op, const Item& item) {
    v1::Item& out = *items.add_items();
    out.set_op(op);
    presenter.Show(field, item, out);
  };
  for (const std::string& key : diff.ended) add(v1::COLLECTION_OP_DELETE, {.key = key});
  for (const Item& item : diff.put) add(v1::COLLECTION_OP_UPSERT, item);
}

// Whether ops alone would mislead. They cannot move items; references to two entities of one record
// are shown as one item; and a new model may have given the ended keys another type.
bool NeedsWholeCollection(const LogEntry& entry, const CollectionDiff& diff, const Field& field) {
  return !diff.order.empty() || field.is_reference() || entry.authorship.action == Action::kApply;
}

// With the new items and the whole record beside them, many ended keys would not fit a message.
bool EndsTooMuch(const Diff& diff) {
  constexpr size_t kOverhead = 2 * limits::kNameBytes;
  size_t bytes = 0;
  for (const CollectionDiff& items : diff.collections) {
    for (const std::string& key : items.ended) bytes += kOverhead + key.size();
  }
  return bytes > limits::kStreamBytes / 4;
}

void ShowEntering(const Presenter& presenter, const Golden& golden, v1::Event& event) {
  for (const Cell& cell : golden.cells) {
    ShowSingle(presenter, presenter.schema()[cell.field], cell.value, event);
  }
  for (const Collection& collection : golden.collections) {
    ShowWholeField(presenter, presenter.schema()[collection.field], golden, event);
  }
  event.mutable_linked()->Assign(golden.links.begin(), golden.links.end());
}

}  // namespace

absl::Status EventMaker::Show(const LogEntry& entry, v1::Presence presence, bool full,
                              v1::Event& event) {
  if (presenters_.size() > kCachedPresenters) presenters_.clear();
  ASSIGN_OR_RETURN(const Presenter* presenter, PresenterOf(entry.model_version));
  ShowOrigin(entry, *presenter, event);
  event.set_presence(presence);
  if (presence == v1::PRESENCE_STAYS) RETURN_IF_ERROR(ShowDifference(entry, *presenter, event));
  if (presence != v1::PRESENCE_ENTERS && !full) return absl::OkStatus();

  ASSIGN_OR_RETURN(const Record record, After(entry));
  if (presence == v1::PRESENCE_ENTERS) ShowEntering(*presenter, record.golden, event);
  if (full) presenter->Show(record, *event.mutable_full());
  return absl::OkStatus();
}

absl::Status EventMaker::ShowToday(const LogEntry& entry, v1::Presence presence, bool full,
                                   const Record& today, const std::vector<const Field*>& fields,
                                   v1::Event& event) {
  ASSIGN_OR_RETURN(const Presenter* presenter, PresenterOf(txn_.head().model_version));
  ShowOrigin(entry, *presenter, event);
  event.set_presence(presence);
  if (presence == v1::PRESENCE_ENTERS) ShowEntering(*presenter, today.golden, event);
  if (presence == v1::PRESENCE_STAYS) {
    for (const Field* field : fields) ShowWholeField(*presenter, *field, today.golden, event);
  }
  if (full) presenter->Show(today, *event.mutable_full());
  return absl::OkStatus();
}

absl::StatusOr<Record> EventMaker::After(const LogEntry& entry) {
  Record record{.number = entry.record, .version = entry.version, .update_time = entry.time};
  if (entry.previous != 0) {
    ASSIGN_OR_RETURN(record.golden, log_.Rebuild(entry));
  } else {
    // Most entries are first versions, whose difference is the whole record.
    record.golden = {.state = entry.after, .links = entry.diff.linked, .cells = entry.diff.cells};
    for (const CollectionDiff& items : entry.diff.collections) {
      record.golden.collections.push_back({items.field, items.put});
    }
  }
  return record;
}

absl::StatusOr<Record> EventMaker::Before(const LogEntry& entry) {
  if (entry.previous == 0) return Record{.number = entry.record};
  ASSIGN_OR_RETURN(const LogEntry previous, log_.Read(entry.previous));
  return After(previous);
}

absl::StatusOr<const Presenter*> EventMaker::PresenterOf(int64_t model_version) {
  auto found = presenters_.find(model_version);
  if (found == presenters_.end()) {
    ASSIGN_OR_RETURN(auto model, txn_.ledger().ModelAt(txn_.base(), model_version));
    ASSIGN_OR_RETURN(Presenter presenter, Presenter::For(hub_, txn_, std::move(model)));
    found = presenters_.emplace(model_version, std::move(presenter)).first;
  }
  return &found->second;
}

absl::StatusOr<const Presenter*> EventMaker::PresenterWith(FieldNumber field,
                                                           int64_t model_version) {
  for (; model_version > 0; --model_version) {
    ASSIGN_OR_RETURN(const Presenter* presenter, PresenterOf(model_version));
    if (presenter->schema().Find(field) != nullptr) return presenter;
  }
  return absl::DataLossError("the log names a field that no model has");
}

void EventMaker::ShowOrigin(const LogEntry& entry, const Presenter& presenter, v1::Event& event) {
  // The history's words for the kind and the action, without the work of its difference.
  v1::Change change;
  ShowChange(
      txn_, {.before = entry.before, .after = entry.after, .authorship = {entry.authorship.action}},
      Golden(), presenter, presenter, change);
  event.set_kind(change.kind());
  event.set_action(change.action());

  event.set_sequence(static_cast<int64_t>(entry.sequence));
  event.set_record(IdOf(txn_, entry.record));
  event.set_version(entry.version);
  *event.mutable_commit_time() = ShowTime(entry.time);
  event.set_by(entry.authorship.by);
  if (!entry.authorship.reason.empty()) event.set_reason(entry.authorship.reason);
  if (entry.authorship.other != 0) event.set_other_record(IdOf(txn_, entry.authorship.other));
  event.mutable_linked()->Assign(entry.diff.linked.begin(), entry.diff.linked.end());
  event.mutable_unlinked()->Assign(entry.diff.unlinked.begin(), entry.diff.unlinked.end());
  event.set_model_version(presenter.schema().model().version());
}

absl::Status EventMaker::ShowDifference(const LogEntry& entry, const Presenter& presenter,
                                        v1::Event& event) {
  // A dropped field is cleared under its last name, unless another field has taken that.
  const auto show_dropped = [&](FieldNumber number) -> absl::Status {
    ASSIGN_OR_RETURN(const Presenter* last, PresenterWith(number, entry.model_version));
    const Field& field = last->schema()[number];
    const Field* heir = presenter.schema().Find(field.top().name());
    if (heir == nullptr ||
        (heir->number == field.top().number && !presenter.schema().FindPath(field.path))) {
      ShowWholeField(*last, field, Golden(), event);
    }
    return absl::OkStatus();
  };
  for (const Cell& cell : entry.diff.cells) {
    if (const Field* field = presenter.schema().Find(cell.field)) {
      ShowSingle(presenter, *field, cell.value, event);
    } else {
      RETURN_IF_ERROR(show_dropped(cell.field));
    }
  }
  const bool ends_too_much = EndsTooMuch(entry.diff);
  std::optional<Record> after;
  for (const CollectionDiff& items : entry.diff.collections) {
    const Field* field = presenter.schema().Find(items.field);
    if (field == nullptr) {
      RETURN_IF_ERROR(show_dropped(items.field));
    } else if (ends_too_much || NeedsWholeCollection(entry, items, *field)) {
      if (!after) {
        ASSIGN_OR_RETURN(after, After(entry));
      }
      ShowWholeField(presenter, *field, after->golden, event);
    } else {
      ShowItemOps(presenter, items, event);
    }
  }
  return absl::OkStatus();
}

}  // namespace ingot
