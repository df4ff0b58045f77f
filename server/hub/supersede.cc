#include "server/hub/supersede.h"

#include <string>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "server/model/scalar.h"
#include "server/record/item_key.h"
#include "server/record/write.h"

namespace ingot {
namespace {

using ValueMap = google::protobuf::Map<std::string, v1::Value>;

bool NamesAll(const ValueMap& later, const ValueMap& earlier) {
  return absl::c_all_of(earlier, [&](const auto& each) { return later.count(each.first) > 0; });
}

v1::CollectionOp OpOf(const v1::Collection& collection, const v1::Item& item) {
  return item.op() == v1::COLLECTION_OP_UNSPECIFIED ? collection.op() : item.op();
}

// Whether it acts on single items, and leaves the others alone.
bool Amends(const v1::Value& value) {
  const v1::Collection& sent = value.collection();
  return sent.op() != v1::COLLECTION_OP_UNSPECIFIED ||
         absl::c_any_of(sent.items(), [](const v1::Item& item) { return item.op() != 0; });
}

// As it was sent, since the earlier one may not fit its type.
std::string KeyText(const Field& field, const v1::Item& item) {
  std::string key = ScalarText(item.value()).value_or("");
  for (const Field* part : field.key) {
    const auto sent = item.fields().find(part->name());
    key += kKeySeparator;
    if (sent != item.fields().end()) key += ScalarText(sent->second).value_or("");
  }
  return key;
}

bool CoversItems(const Field& field, const v1::Collection& later, const v1::Collection& earlier) {
  absl::flat_hash_map<std::string, const v1::Item*> by_key;
  for (const v1::Item& item : later.items()) by_key[KeyText(field, item)] = &item;
  return absl::c_all_of(earlier.items(), [&](const v1::Item& old) {
    const auto found = by_key.find(KeyText(field, old));
    if (found == by_key.end()) return false;
    return OpOf(later, *found->second) == v1::COLLECTION_OP_DELETE ||
           (OpOf(earlier, old) != v1::COLLECTION_OP_DELETE &&
            NamesAll(found->second->fields(), old.fields()));
  });
}

bool Covers(const Field& field, const v1::Value& later, const v1::Value& earlier) {
  if (later.has_group()) {
    return earlier.has_group() ? NamesAll(later.group().fields(), earlier.group().fields())
                               : later.group().fields().size() == field.members.size();
  }
  return !Amends(later) ||
         (Amends(earlier) && CoversItems(field, later.collection(), earlier.collection()));
}

}  // namespace

bool Supersedes(const Schema& schema, const v1::Entity& later, v1::WriteMode mode, Moment moment,
                const QuarantineEntry& entry) {
  const v1::Entity& earlier = entry.entity;
  const Nanos time = ReadTime(earlier).value_or(entry.load_time.value_or(entry.arrival));
  const bool has_bad_time = entry.problem.field == "_time";
  if (moment < Moment{time, entry.arrival} && !has_bad_time) return false;

  if (later.op() == v1::ENTITY_OP_DELETE) return true;
  if (earlier.op() == v1::ENTITY_OP_DELETE) return false;
  if (mode == v1::WRITE_MODE_REPLACE) return true;
  if (entry.mode == v1::WRITE_MODE_REPLACE || earlier.has_unreadable()) return false;
  if (mode == v1::WRITE_MODE_FILL && entry.mode != v1::WRITE_MODE_FILL) return false;
  return absl::c_all_of(earlier.fields(), [&](const auto& stated) {
    const auto again = later.fields().find(stated.first);
    return again != later.fields().end() &&
           Covers(*schema.Find(stated.first), again->second, stated.second);
  });
}

}  // namespace ingot
