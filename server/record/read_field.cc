#include "server/record/read_field.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/masked.h"
#include "server/model/decimal.h"
#include "server/model/scalar.h"
#include "server/record/item_key.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

using ValueMap = google::protobuf::Map<std::string, v1::Value>;

Problem Misshapen(const Field& field, const v1::Value& value, absl::string_view detail) {
  return MakeProblem(v1::CAUSE_PARSE_FAILURE, field.path, ScalarText(value).value_or(""), detail);
}

bool IsBlank(const v1::Value& value) { return ScalarText(value) == ""; }

MaybeProblem ReadScalar(const Field& field, const v1::Value& value, std::vector<Assignment>& out) {
  std::optional<std::string> text = ScalarText(value);
  if (value.has_masked() || text == kMaskedText) {
    return MakeProblem(v1::CAUSE_FIELD_FORMAT_ERROR, field.path, "",
                       "is masked, which is no value; send the value itself, or leave it out");
  }
  if (!text) return Misshapen(field, value, "takes a single value, or null to withdraw it");
  // An id is kept exactly, so a reference to it must be too.
  if (field.is_reference() && value.has_text() && !text->empty()) text = value.text();
  if (!text->empty() && !Canonicalize(field, *text)) {
    return MakeProblem(v1::CAUSE_FIELD_FORMAT_ERROR, field.path, *text,
                       "is not " + Expectation(field));
  }
  out.push_back({field.number, *std::move(text)});
  return std::nullopt;
}

MaybeProblem ReadMembers(const Field& field, const ValueMap& values, std::vector<Assignment>& out) {
  FirstProblem first;
  for (const auto& [name, value] : values) {
    if (const auto member = field.members_by_name.find(name);
        member != field.members_by_name.end()) {
      first.Offer(ReadScalar(*member->second, value, out));
    } else {
      first.Offer(MakeProblem(v1::CAUSE_UNKNOWN_FIELD, absl::StrCat(field.path, ".", name),
                              ScalarText(value).value_or(""),
                              "is not in the model; add it to the model, or leave it out"));
    }
  }
  return std::move(first.problem);
}

MaybeProblem ReadGroup(const Field& field, const v1::Value& value, std::vector<Assignment>& out) {
  if (value.has_group()) return ReadMembers(field, value.group().fields(), out);
  if (!IsBlank(value)) return Misshapen(field, value, "is a group; send its members by name");
  for (const Field* member : field.members) out.push_back({member->number, ""});
  return std::nullopt;
}

// Moves the key's members out of `item.members`, into its key.
MaybeProblem TakeKey(const Field& field, ItemWrite& item) {
  for (const Field* part : field.key) {
    const auto sent = std::ranges::find(item.members, part->number, &Assignment::field);
    if (sent == item.members.end() || sent->value.empty()) {
      return MakeProblem(v1::CAUSE_REQUIRED_FIELD, part->path, "",
                         "is missing or blank in an item, which needs it as its key");
    }
    if (!item.key.empty()) item.key += kKeySeparator;
    const bool decimal = part->type == v1::FIELD_TYPE_DECIMAL;
    absl::StrAppend(&item.key, decimal ? TrimDecimal(sent->value) : sent->value);
    item.members.erase(sent);
  }
  return std::nullopt;
}

MaybeProblem ReadItem(const Field& field, const v1::Item& sent, ItemWrite& item) {
  const bool plain = field.members.empty();
  if (plain ? !sent.fields().empty() : sent.has_value()) {
    return Misshapen(field, sent.value(),
                     plain ? "holds plain values, but an item has members"
                           : "holds items with members, but one is a plain value");
  }
  item.members.reserve(sent.fields().size());
  MaybeProblem problem = sent.has_value() ? ReadScalar(field, sent.value(), item.members)
                                          : ReadMembers(field, sent.fields(), item.members);
  if (!problem) problem = TakeKey(field, item);
  SortBy(item.members, &Assignment::field);
  return problem;
}

MaybeProblem CheckOps(const Field& field, const v1::Collection& sent) {
  bool valid = v1::CollectionOp_IsValid(sent.op());
  int with_op = 0;
  for (const v1::Item& item : sent.items()) {
    valid &= v1::CollectionOp_IsValid(item.op());
    with_op += item.op() != v1::COLLECTION_OP_UNSPECIFIED;
  }
  if (!valid) return Misshapen(field, {}, "has an op that is not UPSERT or DELETE");
  if (sent.op() == v1::COLLECTION_OP_UNSPECIFIED && with_op != 0 && with_op != sent.items_size()) {
    return Misshapen(field, {}, "has items with an op and without; give all or none of them one");
  }
  return std::nullopt;
}

MaybeProblem ReadCollection(const Field& field, const v1::Value& value, CollectionWrite& out) {
  out.field = field.number;
  if (!value.has_collection()) {
    out.kind = CollectionWrite::Kind::kWithdraw;
    if (IsBlank(value)) return std::nullopt;
    return Misshapen(field, value, "is a collection; send a list of items");
  }

  const v1::Collection& sent = value.collection();
  if (static_cast<size_t>(sent.items_size()) > limits::kCollectionItems) {
    return MakeProblem(
        v1::CAUSE_LIMIT_EXCEEDED, field.path, "",
        absl::StrCat("has ", sent.items_size(), " items; send at most ", limits::kCollectionItems));
  }
  if (MaybeProblem problem = CheckOps(field, sent)) return problem;
  const bool replaces =
      sent.op() == v1::COLLECTION_OP_UNSPECIFIED &&
      (sent.items().empty() || sent.items(0).op() == v1::COLLECTION_OP_UNSPECIFIED);
  out.kind = replaces ? CollectionWrite::Kind::kReplace : CollectionWrite::Kind::kAmend;

  out.items.reserve(sent.items_size());
  for (const v1::Item& each : sent.items()) {
    ItemWrite& item = out.items.emplace_back();
    if (MaybeProblem problem = ReadItem(field, each, item)) return problem;
    const v1::CollectionOp op = each.op() == v1::COLLECTION_OP_UNSPECIFIED ? sent.op() : each.op();
    item.deletes = op == v1::COLLECTION_OP_DELETE;
    std::erase_if(item.members, [&](const Assignment& member) {
      return item.deletes || (replaces && member.value.empty());
    });
  }
  return CollapseRepeats(field, out.items);
}

}  // namespace

MaybeProblem ReadField(const Field& field, const v1::Value& value, Write& write) {
  if (field.is_collection()) return ReadCollection(field, value, write.collections.emplace_back());
  if (field.is_group()) return ReadGroup(field, value, write.values);
  return ReadScalar(field, value, write.values);
}

MaybeProblem CollapseRepeats(const Field& field, std::vector<ItemWrite>& items) {
  if (items.size() < 2) return std::nullopt;
  absl::flat_hash_map<absl::string_view, const ItemWrite*> by_key(items.size());
  std::vector<ItemWrite*> repeats;
  for (ItemWrite& item : items) {
    const auto [first, fresh] = by_key.emplace(item.key, &item);
    if (fresh) continue;
    if (*first->second != item) {
      return MakeProblem(v1::CAUSE_DUPLICATE_KEY, field.path, ShowKey(item.key),
                         "is the key of two different items; send each key once");
    }
    repeats.push_back(&item);
  }
  for (ItemWrite* repeat : repeats) repeat->key.clear();
  std::erase_if(items, [](const ItemWrite& item) { return item.key.empty(); });
  return std::nullopt;
}

}  // namespace ingot
