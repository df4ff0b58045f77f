#include "server/record/refit.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "server/model/decimal.h"
#include "server/model/problem.h"
#include "server/model/scalar.h"
#include "server/record/item_key.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

// Whether values of one could be values of the other, given a fitting type.
bool SameForm(const Field& a, const Field& b) {
  const auto same_number = [](const Field* x, const Field* y) { return x->number == y->number; };
  return a.top().shape == b.top().shape && a.target == b.target &&
         absl::c_equal(a.top().key, b.top().key, same_number);
}

// Keeps the first failure, after which its work is of no use.
class Refitter {
 public:
  Refitter(const Schema& from, const Schema& to, bool may_drop)
      : from_(from), to_(to), may_drop_(may_drop) {}

  const absl::Status& status() const { return status_; }

  void Fit(Entity& entity) {
    holder_ = entity.Name();
    FitValues(entity.statements);
    std::erase_if(entity.collections, [&](const CollectionState& state) {
      const std::vector<const ItemState*> held = state.HeldItems();
      return !Stays(state.field, held.empty() ? "" : ShowKey(held.front()->key));
    });
    for (CollectionState& state : entity.collections) {
      // The mark of a key that no longer fits can end nothing.
      for (ItemState& item : state.items) {
        if (!FitKey(state.field, item.key, item.held())) item.key.clear();
      }
      std::erase_if(state.items, [](const ItemState& item) { return item.key.empty(); });
      FitItems(state.field, state.items);
      SortBy(state.items, &ItemState::key);
    }
  }

  void Fit(Golden& golden) {
    holder_ = "an end-dated record";
    is_frozen_ = true;
    FitValues(golden.cells);
    std::erase_if(golden.collections, [&](const Collection& collection) {
      return !Stays(collection.field, ShowKey(collection.items.front().key));
    });
    for (Collection& collection : golden.collections) {
      for (Item& item : collection.items) {
        if (!FitKey(collection.field, item.key, /*held=*/true)) item.key.clear();
      }
      std::erase_if(collection.items, [](const Item& item) { return item.key.empty(); });
      FitItems(collection.field, collection.items);
    }
    std::erase_if(golden.collections, [](const Collection& each) { return each.items.empty(); });
  }

 private:
  void Fail(const Field& field, absl::string_view value, absl::string_view fault) {
    const Problem problem = MakeProblem(v1::CAUSE_FIELD_FORMAT_ERROR, field.path, value,
                                        absl::StrCat("of ", holder_, " ", fault));
    status_.Update(absl::FailedPreconditionError(problem.Message()));
  }

  // Whether what is stored for a field can stay. `value` is an example of it, or empty.
  bool Stays(FieldNumber number, absl::string_view value) {
    const Field& old = from_[number];
    const Field* field = to_.Find(number);
    if (field != nullptr && SameForm(old, *field)) return true;
    if (value.empty()) return false;
    if (field != nullptr) {
      Fail(old, value,
           "is stored, so the field's shape, key and target cannot change; add a new "
           "field instead");
    } else if (!may_drop_) {
      Fail(old, value,
           "would be hidden by dropping the field; allow that (--allow-drop), or "
           "rename the field with `renamed_from`");
    } else if (to_.Find(old.top().number) != nullptr && !SameForm(old, to_[old.top().number])) {
      Fail(old, value, "is stored, so the shape of its field cannot change");
    }
    return false;
  }

  bool Convert(const Field& field, std::string& value, bool held) {
    if (value.empty() || Canonicalize(field, value)) return true;
    // Nobody can mend the last values of an end-dated record.
    if (held && !(is_frozen_ && may_drop_)) {
      Fail(field, value,
           absl::StrCat(
               "is not ", Expectation(field),
               is_frozen_ ? "; allow dropping such values (--allow-drop)" : "; mend it first"));
    }
    return false;
  }

  template <class Value>
  void FitValues(std::vector<Value>& values) {
    std::erase_if(values, [&](const Value& each) { return !Stays(each.field, each.value); });
    for (Value& each : values) {
      if (!Convert(to_[each.field], each.value, /*held=*/true)) each.field = 0;
    }
    std::erase_if(values, [](const Value& each) { return each.field == 0; });
  }

  bool FitKey(FieldNumber collection, std::string& key, bool held) {
    std::vector<std::string> parts;
    for (const absl::string_view old : SplitKey(key)) {
      const Field& field = *to_[collection].key[parts.size()];
      std::string& part = parts.emplace_back(old);
      if (!SameForm(from_[field.number], field)) return held && Stays(field.number, part);
      if (!Convert(field, part, held)) return false;
      if (field.type == v1::FIELD_TYPE_DECIMAL) part = std::string(TrimDecimal(part));
    }
    key = JoinKey(parts);
    return true;
  }

  template <class AnItem>
  void FitItems(FieldNumber collection, std::vector<AnItem>& items) {
    absl::flat_hash_set<absl::string_view> keys;
    for (AnItem& item : items) {
      FitValues(item.members);
      if (!keys.insert(item.key).second) {
        Fail(to_[collection], ShowKey(item.key), "would be the key of two items; delete one first");
      }
    }
  }

  const Schema& from_;
  const Schema& to_;
  const bool may_drop_;
  std::string holder_;
  bool is_frozen_ = false;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<Golden> Refit(const Schema& from, const Schema& to, bool may_drop, Record& record) {
  Refitter refitter(from, to, may_drop);
  for (Entity& entity : record.entities) refitter.Fit(entity);
  Golden kept;
  if (record.golden.links.empty()) {
    kept = record.golden;
    refitter.Fit(kept);
  }
  if (!refitter.status().ok()) return refitter.status();
  return kept;
}

}  // namespace ingot
