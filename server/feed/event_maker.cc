#include "server/feed/event_maker.h"

#include "absl/algorithm/container.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/feed/translate.h"
#include "server/hub/history.h"
#include "server/hub/lookup.h"

namespace ingot {
namespace {

// An open model can have thousands of versions.
constexpr size_t kCachedLenses = 64;
constexpr size_t kUsualEventBytes = 512;

// Whether ops alone would mislead. They cannot move items; references to two entities of one record
// are shown as one item; a new model may have given the ended keys another type; and a masked key
// names no item.
bool NeedsWholeCollection(const LogEntry& entry, const CollectionDiff& diff, const Field& field,
                          const Mask& mask) {
  return !diff.order.empty() || field.is_reference() || entry.authorship.action == Action::kApply ||
         absl::c_any_of(field.key, [&](const Field* part) { return mask.Hides(*part); });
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

// Whether a field of an earlier model can be cleared under its last name.
bool IsNameFree(const Field& dropped, const Schema& schema) {
  const Field* heir = schema.Find(dropped.top().name());
  return heir == nullptr ||
         (heir->number == dropped.top().number && schema.FindPath(dropped.path) == nullptr);
}

}  // namespace

absl::StatusOr<std::string> EventMaker::Encode(const LogEntry& entry, v1::Presence presence,
                                               bool full) {
  if (lenses_.size() > kCachedLenses) {
    std::erase_if(lenses_, [&](auto& each) { return each.first != txn_.head().model_version; });
  }
  ASSIGN_OR_RETURN(Lens * lens, LensOf(entry.model_version));
  const bool enters = presence == v1::PRESENCE_ENTERS;
  std::optional<Golden> after;
  if (enters || full) {
    ASSIGN_OR_RETURN(after, Rebuild(entry));
  }
  std::string event =
      EncodeOrigin(entry, presence, lens->presenter, enters ? after->links : entry.diff.linked);
  if (presence != v1::PRESENCE_LEAVES) {
    ASSIGN_OR_RETURN(const FieldValues values,
                     enters ? FieldValues::Of(lens->presenter.schema(), *after)
                            : Difference(entry, lens->presenter, after));
    lens->encoder.AppendFields(event, v1::Event::kFieldsFieldNumber, values);
  }
  if (!full) return event;
  ASSIGN_OR_RETURN(const Record record, InTodaysTerms(entry, *std::move(after)));
  RETURN_IF_ERROR(AppendFull(event, record));
  return event;
}

absl::StatusOr<std::string> EventMaker::EncodeToday(const LogEntry& entry, v1::Presence presence,
                                                    bool full, const Record& today,
                                                    const std::vector<const Field*>& fields) {
  ASSIGN_OR_RETURN(Lens * lens, LensOf(txn_.head().model_version));
  const bool enters = presence == v1::PRESENCE_ENTERS;
  std::string event = EncodeOrigin(entry, presence, lens->presenter,
                                   enters ? today.golden.links : entry.diff.linked);
  FieldValues values = enters ? FieldValues::Of(txn_.schema(), today.golden) : FieldValues();
  for (const Field* field : fields) values.AddWhole(*field, today.golden);
  lens->encoder.AppendFields(event, v1::Event::kFieldsFieldNumber, values);
  if (full) RETURN_IF_ERROR(AppendFull(event, today));
  return event;
}

absl::StatusOr<Record> EventMaker::After(const LogEntry& entry) {
  ASSIGN_OR_RETURN(Golden golden, Rebuild(entry));
  return InTodaysTerms(entry, std::move(golden));
}

absl::StatusOr<Record> EventMaker::Before(const LogEntry& entry) {
  if (entry.previous == 0) return Record{.number = entry.record};
  ASSIGN_OR_RETURN(const LogEntry previous, log_.Read(entry.previous));
  return After(previous);
}

absl::StatusOr<std::vector<const Field*>> EventMaker::Dropped(const LogEntry& entry,
                                                              const Schema& schema) {
  std::vector<const Field*> fields;
  dropped_from_.clear();
  const auto consider = [&](FieldNumber number) -> absl::Status {
    if (schema.Find(number) != nullptr) return absl::OkStatus();
    for (int64_t version = entry.model_version; version > 0; --version) {
      ASSIGN_OR_RETURN(auto model, txn_.ledger().ModelAt(txn_.base(), version));
      const Field* field = model->schema->Find(number);
      if (field == nullptr) continue;
      if (version < entry.model_version && IsNameFree(*field, schema)) fields.push_back(field);
      dropped_from_.push_back(std::move(model));
      return absl::OkStatus();
    }
    return absl::DataLossError("the log names a field that no model has");
  };
  for (const Cell& cell : entry.diff.cells) RETURN_IF_ERROR(consider(cell.field));
  for (const CollectionDiff& items : entry.diff.collections) RETURN_IF_ERROR(consider(items.field));
  return fields;
}

absl::StatusOr<const Presenter*> EventMaker::TodaysPresenter() {
  ASSIGN_OR_RETURN(const Lens* lens, LensOf(txn_.head().model_version));
  return &lens->presenter;
}

absl::StatusOr<EventMaker::Lens*> EventMaker::LensOf(int64_t model_version) {
  auto found = lenses_.find(model_version);
  if (found == lenses_.end()) {
    ASSIGN_OR_RETURN(auto model, txn_.ledger().ModelAt(txn_.base(), model_version));
    ASSIGN_OR_RETURN(Presenter presenter, Presenter::For(hub_, txn_, std::move(model)));
    found = lenses_.try_emplace(model_version, std::move(presenter)).first;
  }
  return &found->second;
}

absl::StatusOr<Golden> EventMaker::Rebuild(const LogEntry& entry) {
  if (entry.previous != 0 || entry.image) return log_.Rebuild(entry);
  // Most entries are first versions, whose difference is the whole record.
  Golden golden{.state = entry.after, .links = entry.diff.linked, .cells = entry.diff.cells};
  for (const CollectionDiff& items : entry.diff.collections) {
    golden.collections.push_back({items.field, items.put});
  }
  return golden;
}

absl::StatusOr<Record> EventMaker::InTodaysTerms(const LogEntry& entry, Golden golden) {
  ASSIGN_OR_RETURN(const auto then, txn_.ledger().ModelAt(txn_.base(), entry.model_version));
  return Record{.number = entry.record,
                .version = entry.version,
                .update_time = entry.time,
                .golden = Translate(*then->schema, txn_.schema(), std::move(golden))};
}

std::string EventMaker::EncodeOrigin(const LogEntry& entry, v1::Presence presence,
                                     const Presenter& presenter,
                                     const std::vector<std::string>& linked) {
  // The history's words for the kind and the action, without the work of its difference.
  ShowChange(
      txn_, {.before = entry.before, .after = entry.after, .authorship = {entry.authorship.action}},
      Golden(), presenter, presenter, change_);
  const Authorship& author = entry.authorship;
  origin_.set_kind(change_.kind());
  origin_.set_action(change_.action());
  origin_.set_presence(presence);
  origin_.set_sequence(static_cast<int64_t>(entry.sequence));
  origin_.set_record(IdOf(txn_, entry.record));
  origin_.set_version(entry.version);
  *origin_.mutable_commit_time() = ShowTime(entry.time);
  origin_.set_by(author.by);
  origin_.set_caller(author.caller);
  origin_.set_reason(author.reason);
  origin_.set_other_record(author.other == 0 ? "" : IdOf(txn_, author.other));
  origin_.mutable_linked()->Assign(linked.begin(), linked.end());
  origin_.mutable_unlinked()->Assign(entry.diff.unlinked.begin(), entry.diff.unlinked.end());
  origin_.set_model_version(presenter.schema().model().version());
  std::string event;
  event.reserve(kUsualEventBytes);
  origin_.AppendToString(&event);
  return event;
}

absl::StatusOr<FieldValues> EventMaker::Difference(const LogEntry& entry,
                                                   const Presenter& presenter,
                                                   std::optional<Golden>& after) {
  const Schema& schema = presenter.schema();
  FieldValues values;
  ASSIGN_OR_RETURN(const std::vector<const Field*> dropped, Dropped(entry, schema));
  for (const Field* field : dropped) values.AddWhole(*field, Golden());
  for (const Cell& cell : entry.diff.cells) {
    if (const Field* field = schema.Find(cell.field)) values.singles.push_back({field, cell.value});
  }
  const bool ends_too_much = EndsTooMuch(entry.diff);
  for (const CollectionDiff& items : entry.diff.collections) {
    const Field* field = schema.Find(items.field);
    if (field == nullptr) continue;
    if (!ends_too_much && !NeedsWholeCollection(entry, items, *field, presenter.mask())) {
      values.collections.push_back({.field = field, .ops = &items});
      continue;
    }
    if (!after) {
      ASSIGN_OR_RETURN(after, Rebuild(entry));
    }
    values.AddWhole(*field, *after);
  }
  return values;
}

absl::Status EventMaker::AppendFull(std::string& event, const Record& record) {
  ASSIGN_OR_RETURN(Lens * lens, LensOf(txn_.head().model_version));
  protozero::pbf_writer(event).add_message(v1::Event::kFullFieldNumber,
                                           lens->encoder.Encode(record));
  return absl::OkStatus();
}

}  // namespace ingot
