#include "server/erasure/traces.h"

#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "base/status_macros.h"

namespace ingot {
namespace {

// Stands in `from` for a value that passed from an erased entity to one that the log does not
// name, since a value that only changes hands makes no version.
constexpr EntityNumber kUnknownHolder = 0;

// Removes each value and item whose `from` is `unwanted`, which may change the others'.
void RemoveValues(Golden& golden, absl::FunctionRef<bool(EntityNumber&)> unwanted) {
  const auto filter = [&](auto& values) {
    for (auto& value : std::exchange(values, {})) {
      if (!unwanted(value.from)) values.push_back(std::move(value));
    }
  };
  filter(golden.cells);
  for (Collection& collection : golden.collections) {
    filter(collection.items);
    for (Item& item : collection.items) filter(item.members);
  }
  std::erase_if(golden.collections, [](const Collection& each) { return each.items.empty(); });
}

// The collections in which a difference ends an item and adds it again.
std::vector<FieldNumber> ReplacedIn(const Diff& diff) {
  std::vector<FieldNumber> fields;
  for (const CollectionDiff& items : diff.collections) {
    const absl::flat_hash_set<absl::string_view> ended(items.ended.begin(), items.ended.end());
    if (absl::c_any_of(items.put, [&](const Item& item) { return ended.contains(item.key); })) {
      fields.push_back(items.field);
    }
  }
  return fields;
}

bool ClearText(std::string& text) { return !std::exchange(text, "").empty(); }

}  // namespace

absl::StatusOr<bool> Traces::RemoveFromHistory(Record& record, LogReader& log, LogEditor& editor) {
  const Golden shown = record.golden;
  RemoveValues(record.golden, [&](EntityNumber from) { return footprint_.HasEntity(from); });
  bool found = record.golden != shown;
  bool is_in = false;  // Whether an erased entity is linked, or was the last to be.
  Golden kept;
  const auto is_theirs = [&](EntityNumber& from) {
    if (from != kUnknownHolder && !footprint_.HasEntity(from)) return false;
    if (is_in || absl::c_binary_search(footprint_.stewards, from)) return true;
    from = kUnknownHolder;
    return false;
  };
  const auto rewrite = [&](LogEntry entry, Golden whole) {
    Patch(entry.diff, whole);
    whole.state = entry.after;
    Golden after = whole;
    const size_t erased_links = std::erase_if(
        after.links, [&](const std::string& link) { return names_.HadAt(link, entry.sequence); });
    const bool was_in = std::exchange(is_in, whole.links.empty() ? is_in : erased_links > 0);
    RemoveValues(after, is_theirs);
    if (entry.version == record.version) after = record.golden;
    found |= after != whole;

    entry.diff = Compare(kept, after, ReplacedIn(entry.diff));
    if (entry.image) entry.image = after;
    if ((was_in || is_in) && entry.authorship.action != Action::kApply) {
      entry.authorship.reason.clear();
    }
    RemoveFromAuthorship(entry);
    kept_reasons_.emplace(record.number, entry.authorship.reason);
    editor.Replace(entry);
    kept = std::move(after);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(log.Replay(record.trail.sequences.back(), rewrite));
  return found;
}

bool Traces::RemoveFromAuthorship(LogEntry& entry) const {
  Authorship& author = entry.authorship;
  bool changed = names_.HadAt(author.by, entry.sequence);
  if (changed) author.by = std::string(kErasedMark);
  if (footprint_.HasRecord(author.other)) changed |= ClearText(author.reason);
  changed |= names_.Redact(author.reason);
  // A merge or a parting gives its reason to both of its records.
  if (!footprint_.HasFormer(entry.record)) changed |= ClearUnlessKept(author.other, author.reason);
  return changed;
}

bool Traces::ClearUnlessKept(RecordNumber record, std::string& reason) const {
  return footprint_.HasFormer(record) && !kept_reasons_.contains({record, reason}) &&
         ClearText(reason);
}

bool Traces::RemoveFromDecisions(Record& record) const {
  bool changed = false;
  for (Entity& entity : record.entities) changed |= RemoveFromEntity(entity);
  for (MergeStep& merge : record.merges) {
    changed |= names_.Redact(merge.reason);
    changed |= ClearUnlessKept(merge.survivor, merge.reason);
    // A merge by score is in the name of the entity that led to it.
    if (names_.Has(merge.actor)) {
      merge.actor = std::string(kErasedMark);
      changed = true;
    }
  }
  return changed;
}

bool Traces::RemoveFromEntity(Entity& entity) const {
  bool changed = std::erase_if(entity.former, [&](auto n) { return footprint_.HasRecord(n); }) > 0;
  bool was_parted = false;
  for (Parting& parting : entity.partings) {
    if (std::erase_if(parting.from, [&](auto n) { return footprint_.HasEntity(n); }) > 0) {
      parting.reason.clear();
      was_parted = true;
    }
    changed |= names_.Redact(parting.reason);
  }
  std::erase_if(entity.partings, [](const Parting& parting) { return parting.from.empty(); });
  if (was_parted) entity.link.reason.clear();
  return names_.Redact(entity.link.reason) || was_parted || changed;
}

Diff Traces::ShareOf(const LogEntry& entry) const {
  Diff share = entry.diff;
  const auto others_name = [&](const std::string& name) {
    return !names_.HadAt(name, entry.sequence);
  };
  const auto others_value = [&](const auto& value) { return !footprint_.HasEntity(value.from); };
  std::erase_if(share.linked, others_name);
  std::erase_if(share.unlinked, others_name);
  std::erase_if(share.cells, others_value);
  for (CollectionDiff& items : share.collections) {
    items.ended.clear();
    items.order.clear();
    for (Item& item : items.put) std::erase_if(item.members, others_value);
    std::erase_if(items.put,
                  [&](const Item& item) { return others_value(item) && item.members.empty(); });
  }
  std::erase_if(share.collections, [](const CollectionDiff& items) { return items.put.empty(); });
  return share;
}

}  // namespace ingot
