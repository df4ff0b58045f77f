#include "server/record/apply.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

using Kind = CollectionWrite::Kind;

bool IsRepeat(const std::vector<Statement>& statements, const Assignment& sent) {
  const Statement* last = FindSorted(statements, &Statement::field, sent.field);
  return last != nullptr && last->value == sent.value;
}

// Whether the item holds these members and no others.
bool HoldsExactly(const ItemState& item, const ItemWrite& sent) {
  const auto held = [](const Statement& member) { return !member.value.empty(); };
  return item.held() &&
         static_cast<size_t>(absl::c_count_if(item.members, held)) == sent.members.size() &&
         absl::c_all_of(sent.members,
                        [&](const auto& each) { return IsRepeat(item.members, each); });
}

class Applier {
 public:
  Applier(const Schema& schema, const Write& write, const Terms& terms, const Golden& shown)
      : schema_(schema), write_(write), terms_(terms), shown_(shown), now_(terms.moment) {}

  bool Apply(Entity& entity) {
    if (now_ < entity.floor) return false;
    if (write_.deletes()) {
      if (!write_.time && !entity.linked && entity.floor.happened()) return false;
      counted_ = true;
    }
    ApplyValues(entity.statements);
    for (const CollectionWrite& sent : write_.collections) {
      ApplyCollection(sent, FindOrInsert(entity.collections, &CollectionState::field, sent.field));
    }
    if (terms_.whole || write_.deletes()) {
      Sweep(entity);
      entity.floor = now_;
    }
    entity.latest = std::max(entity.latest, now_);
    return counted_ || IsDated() || !entity.linked;
  }

 private:
  // Whether the write leaves its time on what it merely repeats.
  bool IsDated() const { return write_.time || terms_.has_waiting; }

  // Whether saying the same again gains on other entities.
  bool RepeatsCount(bool is_op) const {
    if (terms_.sends == v1::SENDS_UNSPECIFIED) return is_op || write_.time.has_value();
    return terms_.sends == v1::SENDS_CHANGES;
  }

  // Stamps something that the write states. Returns whether it counts.
  bool Restate(Stamp& stamp, bool counts) {
    if (now_ < stamp.confirmed) return false;
    if (counts) {
      stamp = {now_, now_};
      counted_ = true;
    } else if (IsDated() || terms_.whole) {
      stamp.confirmed = now_;
    }
    return counts;
  }

  void Assign(std::vector<Statement>& statements, const Assignment& sent, bool counts) {
    Statement& statement = FindOrInsert(statements, &Statement::field, sent.field);
    if (Restate(statement.stamp, counts)) statement.value = sent.value;
  }

  void ApplyValues(std::vector<Statement>& statements) {
    // A group is a repeat only as a whole.
    absl::InlinedVector<const Field*, 4> changed_groups;
    const auto note_change = [&](FieldNumber field) {
      const Field* group = schema_[field].parent;
      if (group != nullptr && !absl::c_linear_search(changed_groups, group)) {
        changed_groups.push_back(group);
      }
    };
    for (const Assignment& sent : write_.values) {
      if (schema_[sent.field].parent && !IsRepeat(statements, sent)) note_change(sent.field);
    }
    if (terms_.whole) {
      for (const Statement& held : statements) {
        if (!held.value.empty() && !write_.States(schema_[held.field])) note_change(held.field);
      }
    }

    if (statements.empty()) statements.reserve(write_.values.size());
    for (const Assignment& sent : write_.values) {
      Assign(statements, sent,
             RepeatsCount(/*is_op=*/false) || !IsRepeat(statements, sent) ||
                 absl::c_linear_search(changed_groups, schema_[sent.field].parent));
    }
  }

  void ApplyCollection(const CollectionWrite& sent, CollectionState& state) {
    if (sent.kind == Kind::kWithdraw) return Withdraw(state);
    if (now_ < state.replaced.confirmed) return;

    const bool is_union = schema_[sent.field].spec->survive() == v1::SURVIVE_UNION;
    const bool replaces = sent.kind == Kind::kReplace;
    const bool list_counts =
        replaces && Restate(state.replaced, RepeatsCount(/*is_op=*/false) ||
                                                !IsRepeatedList(sent, state, !is_union));

    // New keys wait at the end, since inserting each in its place would take quadratic time.
    std::vector<ItemState> fresh;
    shown_keys_.reset();
    for (uint32_t index = 0; index < sent.items.size(); ++index) {
      const ItemWrite& each = sent.items[index];
      ItemState* item = FindSorted(state.items, &ItemState::key, each.key);
      if (item == nullptr) {
        if (fresh.empty()) fresh.reserve(sent.items.size() - index);
        item = &fresh.emplace_back(ItemState{.key = each.key});
      }
      if (each.deletes) {
        Delete(*item);
      } else if (now_ >= state.withdrawn && now_ >= item->deleted.confirmed) {
        const bool counts = replaces ? list_counts : UpsertCounts(each, *item);
        // A replace sets the order anew, but a union shows each key where it first stood.
        const bool moves = !item->held() || (replaces ? !is_union : !IsShown(sent.field, each.key));
        if (counts && moves && (replaces || now_ >= item->present.confirmed)) {
          item->added = now_;
          item->index = index;
        }
        Restate(item->present, counts);
        for (const Assignment& member : each.members) Assign(item->members, member, counts);
      }
    }
    if (!fresh.empty()) {
      SortBy(fresh, &ItemState::key);
      const auto middle = state.items.insert(state.items.end(), std::move_iterator(fresh.begin()),
                                             std::move_iterator(fresh.end()));
      std::ranges::inplace_merge(state.items, middle, {}, &ItemState::key);
    }
    if (list_counts) {
      Sweep(state);
    } else {
      DropEmptyItems(state);
    }
  }

  static bool IsRepeatedList(const CollectionWrite& sent, const CollectionState& state,
                             bool order_matters) {
    if (state.replaced.since <= state.withdrawn) return false;
    const std::vector<const ItemState*> held = state.HeldItems();
    if (held.size() != sent.items.size()) return false;
    for (size_t i = 0; i < held.size(); ++i) {
      const ItemState* item = FindSorted(state.items, &ItemState::key, sent.items[i].key);
      if (item == nullptr || !HoldsExactly(*item, sent.items[i])) return false;
      if (order_matters && item != held[i]) return false;
    }
    return true;
  }

  bool UpsertCounts(const ItemWrite& sent, const ItemState& item) const {
    return RepeatsCount(/*is_op=*/true) || !item.held() ||
           !absl::c_all_of(sent.members,
                           [&](const auto& each) { return IsRepeat(item.members, each); });
  }

  // An item that another entity has ended comes back at the end, not in its old place.
  bool IsShown(FieldNumber field, const std::string& key) {
    if (!shown_keys_) {
      shown_keys_.emplace();
      if (const Collection* collection = shown_.FindCollection(field)) {
        for (const Item& item : collection->items) shown_keys_->insert(item.key);
      }
    }
    return shown_keys_->contains(key);
  }

  void Delete(ItemState& item) {
    const bool repeat = item.deleted.happened() && !item.held();
    if (Restate(item.deleted, RepeatsCount(/*is_op=*/true) || !repeat)) SweepItem(item);
  }

  // Null takes the entity's items back. Its marks stay, so that it revives nothing.
  void Withdraw(CollectionState& state) {
    const bool repeat = state.withdrawn > state.replaced.since && !state.HoldsItems();
    if (now_ < state.withdrawn || (repeat && !IsDated())) return;
    state.withdrawn = now_;
    counted_ = true;
    for (ItemState& item : state.items) SweepItem(item);
    DropEmptyItems(state);
  }

  // Each Sweep drops what was last said before this write.

  bool Sweep(Stamp& stamp) {
    if (!stamp.happened() || stamp.confirmed >= now_) return false;
    stamp = {};
    counted_ = true;
    return true;
  }

  void Sweep(std::vector<Statement>& statements) {
    counted_ |= std::erase_if(statements, [&](const Statement& statement) {
                  return statement.stamp.confirmed < now_;
                }) > 0;
  }

  // Keeps the item's mark.
  void SweepItem(ItemState& item) {
    Sweep(item.members);
    if (Sweep(item.present)) item.added = {};
    if (item.deleted.since > item.added) item.added = item.present.since;
  }

  void Sweep(CollectionState& state) {
    Sweep(state.replaced);
    for (ItemState& item : state.items) {
      Sweep(item.deleted);
      SweepItem(item);
    }
    DropEmptyItems(state);
  }

  void Sweep(Entity& entity) {
    Sweep(entity.statements);
    for (CollectionState& state : entity.collections) Sweep(state);
    std::erase_if(entity.collections, [&](const CollectionState& state) {
      return state.items.empty() && !state.replaced.happened() && state.withdrawn < now_ &&
             !write_.States(schema_[state.field]);
    });
  }

  static void DropEmptyItems(CollectionState& state) {
    std::erase_if(state.items,
                  [](const ItemState& item) { return !item.held() && !item.deleted.happened(); });
  }

  const Schema& schema_;
  const Write& write_;
  const Terms& terms_;
  const Golden& shown_;
  const Moment now_;
  bool counted_ = false;
  std::optional<absl::flat_hash_set<absl::string_view>> shown_keys_;
};

}  // namespace

bool ApplyWrite(const Schema& schema, const Write& write, const Terms& terms, const Golden& shown,
                Entity& entity) {
  return Applier(schema, write, terms, shown).Apply(entity);
}

Write OnlyGaps(const Schema& schema, Write write, const Golden& shown) {
  const auto filled = [&](const auto& sent) { return shown.Has(schema[sent.field].top()); };
  std::erase_if(write.values, filled);
  std::erase_if(write.collections, filled);
  return write;
}

}  // namespace ingot
