#include "server/record/constraints.h"

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "server/record/item_key.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

// The keys of the items that lack `member`.
std::vector<absl::string_view> ItemsWithout(const Field& member, const Golden& golden) {
  std::vector<absl::string_view> keys;
  const Collection* collection = golden.FindCollection(member.parent->number);
  if (collection == nullptr || member.KeyPosition() >= 0) return keys;
  for (const Item& item : collection->items) {
    if (FindSorted(item.members, &Cell::field, member.number) == nullptr) keys.push_back(item.key);
  }
  return keys;
}

bool Lacks(const Field& field, const Golden& golden) {
  return !golden.Has(field) && (field.parent == nullptr || golden.Has(*field.parent));
}

}  // namespace

MaybeProblem CheckRequired(const Schema& schema, const Golden& before, const Golden& after) {
  const bool begins = before.links.empty();
  for (const Field* field : schema.required()) {
    if (field->parent != nullptr && field->parent->is_collection()) {
      absl::flat_hash_set<absl::string_view> excused;
      if (!begins) {
        for (const absl::string_view key : ItemsWithout(*field, before)) excused.insert(key);
      }
      for (const absl::string_view key : ItemsWithout(*field, after)) {
        if (excused.contains(key)) continue;
        return MakeProblem(v1::CAUSE_REQUIRED_FIELD, field->path, ShowKey(key),
                           "is an item that would lack this required member; send a value for it");
      }
    } else if (Lacks(*field, after) && (begins || !Lacks(*field, before))) {
      return MakeProblem(v1::CAUSE_REQUIRED_FIELD, field->path, "",
                         begins ? "is required, and a new record would lack it; send a value"
                                : "is required, and the record would be without it; send a value");
    }
  }
  return std::nullopt;
}

MaybeProblem CheckLimits(const Schema& schema, const Record& record, const Golden& after) {
  const auto exceeded = [](absl::string_view field, absl::string_view what, size_t limit,
                           absl::string_view way_out) {
    return MakeProblem(v1::CAUSE_LIMIT_EXCEEDED, field, "", absl::StrCat(what, limit, way_out));
  };
  const Golden& before = record.golden;
  if (after.links.size() > limits::kRecordLinks && after.links.size() > before.links.size()) {
    return exceeded("", "the record would have more than ", limits::kRecordLinks,
                    " links; unlink or delete some first");
  }
  for (const Collection& collection : after.collections) {
    const Collection* was = before.FindCollection(collection.field);
    if (collection.items.size() > limits::kCollectionItems &&
        (was == nullptr || collection.items.size() > was->items.size())) {
      return exceeded(schema[collection.field].path, "would have more than ",
                      limits::kCollectionItems, " items; delete some first");
    }
  }
  if (const size_t bytes = ShownBytes(schema, after);
      bytes > limits::kRecordBytes && bytes > ShownBytes(schema, before)) {
    return exceeded("", "the record would have more than ", limits::kRecordBytes,
                    " bytes; withdraw some values first");
  }
  size_t stored = 0;
  for (const Entity& entity : record.entities) stored += Weigh(entity);
  if (stored > limits::kRecordEntitiesBytes) {
    return exceeded("", "the record's entities would hold more than ", limits::kRecordEntitiesBytes,
                    " bytes; delete or replace some first");
  }
  return std::nullopt;
}

}  // namespace ingot
