#include "server/hub/history.h"

#include <array>
#include <deque>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "server/hub/lookup.h"
#include "server/hub/presenter.h"
#include "server/ledger/patience.h"

namespace ingot {
namespace {

// In the order of Action.
constexpr std::array kActionNames = {"write", "delete",  "apply",  "resolve", "edit",
                                     "merge", "unmerge", "unlink", "end",     "restore",
                                     "rekey", "rematch", "erase",  "prune"};

v1::ChangeKind KindOf(const LogEntry& entry) {
  if (entry.after == State::kErased) return v1::CHANGE_KIND_ERASED;
  if (entry.before == State::kUnborn) return v1::CHANGE_KIND_CREATED;
  if (entry.before == entry.after) return v1::CHANGE_KIND_UPDATED;
  if (entry.after == State::kMerged) return v1::CHANGE_KIND_MERGED;
  return entry.after == State::kEnded ? v1::CHANGE_KIND_ENDED : v1::CHANGE_KIND_RESTORED;
}

// One version with what came before it, and a presenter for each side.
struct Step {
  const LogEntry& entry;
  const Golden& before;
  const Presenter& was;
  const Presenter& now;

  // A field that this version dropped has its last name.
  const std::string& PathOf(FieldNumber field) const {
    return (now.schema().Find(field) ? now : was).schema()[field].path;
  }

  // Visits each item that ended, changed or began. A side that lacks the item is null.
  void ForEachItem(const CollectionDiff& diff,
                   absl::FunctionRef<void(const Item* old, const Item* fresh)> visit) const {
    absl::flat_hash_map<absl::string_view, const Item*> named;
    for (const std::string& key : diff.ended) named[key] = nullptr;
    for (const Item& item : diff.put) named[item.key] = nullptr;
    if (const Collection* collection = before.FindCollection(diff.field)) {
      for (const Item& item : collection->items) {
        if (const auto found = named.find(item.key); found != named.end()) found->second = &item;
      }
    }
    for (const std::string& key : diff.ended) visit(std::exchange(named[key], nullptr), nullptr);
    for (const Item& item : diff.put) visit(named[item.key], &item);
  }
};

absl::Status ForEachStep(Hub& hub, Transaction& txn, uint64_t last,
                         absl::FunctionRef<absl::Status(const Step&)> visit) {
  std::optional<Presenter> was;
  LogReader log(*txn.base().snapshot);
  Patience patience(txn.caller());
  return log.Replay(last, [&](const LogEntry& entry, const Golden& before) -> absl::Status {
    RETURN_IF_ERROR(patience.Step());
    if (was && was->schema().model().version() == entry.model_version) {
      return visit({entry, before, *was, *was});
    }
    ASSIGN_OR_RETURN(auto model, txn.ledger().ModelAt(txn.base(), entry.model_version));
    ASSIGN_OR_RETURN(Presenter now, Presenter::For(hub, txn, std::move(model)));
    RETURN_IF_ERROR(visit({entry, before, was ? *was : now, now}));
    was = std::move(now);
    return absl::OkStatus();
  });
}

void ShowDiff(const Step& step, v1::Change& change) {
  const Diff& diff = step.entry.diff;
  change.mutable_linked()->Assign(diff.linked.begin(), diff.linked.end());
  change.mutable_unlinked()->Assign(diff.unlinked.begin(), diff.unlinked.end());
  for (const Cell& cell : diff.cells) {
    v1::FieldChange& out = *change.add_fields();
    out.set_field(step.PathOf(cell.field));
    if (const Cell* old = step.before.FindCell(cell.field)) {
      step.was.Show(step.was.schema()[cell.field], old->value, *out.mutable_before());
    }
    if (!cell.value.empty()) {
      step.now.Show(step.now.schema()[cell.field], cell.value, *out.mutable_after());
    }
  }
  for (const CollectionDiff& items : diff.collections) {
    if (!items.order.empty()) change.add_reordered(step.PathOf(items.field));
    step.ForEachItem(items, [&](const Item* old, const Item* fresh) {
      v1::ItemChange& out = *change.add_items();
      out.set_field(step.PathOf(items.field));
      if (old) step.was.Show(step.was.schema()[items.field], *old, *out.mutable_before());
      if (fresh) step.now.Show(step.now.schema()[items.field], *fresh, *out.mutable_after());
    });
  }
}

// When each item began, by its collection and key.
using Beginnings = absl::flat_hash_map<std::pair<FieldNumber, std::string>, Nanos>;

void ShowBeginnings(const Beginnings& began, const Presenter& presenter, const Golden& golden,
                    v1::Record& out) {
  for (const Collection& collection : golden.collections) {
    const Field& field = presenter.schema()[collection.field];
    v1::ItemStarts& starts = (*out.mutable_began())[field.name()];
    absl::flat_hash_set<RecordNumber> targets;
    for (const Item& item : collection.items) {
      // References to two entities of one record are shown as one item.
      if (field.is_reference() && !targets.insert(presenter.RecordOf(field, item.key)).second) {
        continue;
      }
      *starts.add_start_times() = ShowTime(began.at({field.number, item.key}));
    }
  }
}

}  // namespace

void ShowChange(const Transaction& txn, const LogEntry& entry, const Golden& before,
                const Presenter& was, const Presenter& now, v1::Change& change) {
  change.set_version(entry.version);
  change.set_sequence(entry.sequence);
  *change.mutable_commit_time() = ShowTime(entry.time);
  change.set_kind(KindOf(entry));
  change.set_by(entry.authorship.by);
  change.set_caller(entry.authorship.caller);
  change.set_action(kActionNames.at(static_cast<size_t>(entry.authorship.action)));
  change.set_reason(entry.authorship.reason);
  if (entry.authorship.other != 0) change.set_other_record(IdOf(txn, entry.authorship.other));
  ShowDiff({entry, before, was, now}, change);
}

absl::Status ForEachChange(Hub& hub, Transaction& txn, uint64_t last,
                           absl::FunctionRef<absl::Status(v1::Change&)> visit) {
  return ForEachStep(hub, txn, last, [&](const Step& step) {
    v1::Change change;
    ShowChange(txn, step.entry, step.before, step.was, step.now, change);
    return visit(change);
  });
}

absl::Status ShowItemTimes(Hub& hub, Transaction& txn, uint64_t last, const Presenter& presenter,
                           const Golden& golden, v1::Record& out) {
  Beginnings began;
  std::deque<std::pair<FieldNumber, v1::EndedItem>> ended;
  size_t bytes = 0;
  RETURN_IF_ERROR(ForEachStep(hub, txn, last, [&](const Step& step) {
    for (const CollectionDiff& items : step.entry.diff.collections) {
      step.ForEachItem(items, [&](const Item* old, const Item* fresh) {
        if (old == nullptr) began[{items.field, fresh->key}] = step.entry.time;
        if (fresh != nullptr) return;
        v1::EndedItem& item = ended.emplace_back(items.field, v1::EndedItem()).second;
        item.set_field(step.PathOf(items.field));
        step.was.Show(step.was.schema()[items.field], *old, *item.mutable_item());
        *item.mutable_start_time() = ShowTime(began.extract({items.field, old->key}).mapped());
        *item.mutable_end_time() = ShowTime(step.entry.time);
        item.set_by(step.entry.authorship.by);
        bytes += item.ByteSizeLong();
      });
    }
    for (; bytes > limits::kRecordBytes; ended.pop_front()) {
      bytes -= ended.front().second.ByteSizeLong();
      out.set_ended_left_out(out.ended_left_out() + 1);
    }
    return absl::OkStatus();
  }));
  ShowBeginnings(began, presenter, golden, out);
  for (auto& [number, item] : ended) {
    // Under today's name, so that a renamed collection keeps its past.
    if (const Field* field = txn.schema().Find(number)) item.set_field(field->path);
    *out.add_ended() = std::move(item);
  }
  return absl::OkStatus();
}

}  // namespace ingot
