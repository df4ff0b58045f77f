#include "server/hub/record_encoder.h"

#include <google/protobuf/unknown_field_set.h>

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/inlined_vector.h"
#include "server/record/item_key.h"

namespace ingot {
namespace {

// A map is a list of entries with these two fields.
constexpr int kMapKey = 1;
constexpr int kMapValue = 2;

// The member of Value that holds a field's values just as they are stored, or 0.
int TagAsStored(const Field& field) {
  switch (field.type) {
    case v1::FIELD_TYPE_TEXT:
    case v1::FIELD_TYPE_CODE:
    case v1::FIELD_TYPE_EMAIL:
    case v1::FIELD_TYPE_PHONE:
    case v1::FIELD_TYPE_ENUM:
      return v1::Value::kTextFieldNumber;
    case v1::FIELD_TYPE_DECIMAL:
      return v1::Value::kDecimalFieldNumber;
    case v1::FIELD_TYPE_DATE:
      return v1::Value::kDateFieldNumber;
    default:
      return 0;
  }
}

}  // namespace

FieldValues FieldValues::Of(const Schema& schema, const Golden& golden) {
  FieldValues values;
  values.singles.reserve(golden.cells.size());
  for (const Cell& cell : golden.cells) values.singles.push_back({&schema[cell.field], cell.value});
  for (const Collection& each : golden.collections) {
    values.collections.push_back({&schema[each.field], &each});
  }
  return values;
}

void FieldValues::AddWhole(const Field& field, const Golden& golden) {
  if (field.is_group()) {
    for (const Field* member : field.members) AddWhole(*member, golden);
  } else if (field.is_collection()) {
    collections.push_back({&field, golden.FindCollection(field.number)});
  } else {
    const Cell* cell = golden.FindCell(field.number);
    singles.push_back({&field, cell == nullptr ? absl::string_view() : cell->value});
  }
}

const std::string& RecordEncoder::EncodeLinks(const Record& record) {
  presenter_.ShowLinks(record, heading_);
  heading_.SerializeToString(&bytes_);
  return bytes_;
}

const std::string& RecordEncoder::Encode(const Record& record) {
  EncodeLinks(record);
  AppendFields(bytes_, v1::Record::kFieldsFieldNumber,
               FieldValues::Of(presenter_.schema(), record.golden));
  return bytes_;
}

void RecordEncoder::AppendFields(std::string& message, int tag, const FieldValues& values) {
  Writer out(message);
  absl::InlinedVector<absl::string_view, 4> groups;
  for (const auto& [field, value] : values.singles) {
    if (field->parent == nullptr) {
      AddNamed(out, tag, *field, value);
    } else if (const std::string& name = field->parent->name();
               !absl::c_linear_search(groups, name)) {
      groups.push_back(name);
      AddGroup(out, tag, name, values);
    }
  }
  for (const FieldValues::Items& items : values.collections) AddCollection(out, tag, items);
}

void RecordEncoder::AddScalar(Writer& out, int tag, const Field& field, absl::string_view text) {
  if (text.empty()) return Writer(out, tag).add_enum(v1::Value::kNullFieldNumber, 0);
  if (const int kind = TagAsStored(field); kind != 0 && !presenter_.mask().Hides(field)) {
    return Writer(out, tag).add_string(kind, text.data(), text.size());
  }
  presenter_.Show(field, std::string(text), value_);
  value_.SerializeToString(&value_bytes_);
  out.add_message(tag, value_bytes_);
}

void RecordEncoder::AddNamed(Writer& out, int tag, const Field& field, absl::string_view text) {
  Writer entry(out, tag);
  entry.add_string(kMapKey, field.name());
  AddScalar(entry, kMapValue, field, text);
}

void RecordEncoder::AddGroup(Writer& out, int tag, const std::string& name,
                             const FieldValues& values) {
  Writer entry(out, tag);
  entry.add_string(kMapKey, name);
  Writer value(entry, kMapValue);
  Writer members(value, v1::Value::kGroupFieldNumber);
  for (const auto& [field, text] : values.singles) {
    if (field->parent != nullptr && field->parent->name() == name) {
      AddNamed(members, v1::Group::kFieldsFieldNumber, *field, text);
    }
  }
}

void RecordEncoder::AddCollection(Writer& out, int tag, const FieldValues::Items& items) {
  const Field& field = *items.field;
  Writer entry(out, tag);
  entry.add_string(kMapKey, field.name());
  Writer value(entry, kMapValue);
  // A Writer leaves out an empty message, and the presenter knows which references are repeats.
  if (items.ops == nullptr && (items.whole == nullptr || field.is_reference())) {
    v1::Collection shown;
    if (items.whole != nullptr) presenter_.Show(*items.whole, shown);
    return value.add_message(v1::Value::kCollectionFieldNumber, shown.SerializeAsString());
  }
  Writer list(value, v1::Value::kCollectionFieldNumber);
  if (items.ops == nullptr) {
    for (const Item& item : items.whole->items) {
      AddItem(list, v1::COLLECTION_OP_UNSPECIFIED, field, item.key, item.members);
    }
    return;
  }
  for (const std::string& key : items.ops->ended) {
    AddItem(list, v1::COLLECTION_OP_DELETE, field, key, {});
  }
  for (const Item& item : items.ops->put) {
    AddItem(list, v1::COLLECTION_OP_UPSERT, field, item.key, item.members);
  }
}

void RecordEncoder::AddItem(Writer& out, v1::CollectionOp op, const Field& field,
                            absl::string_view key, absl::Span<const Cell> members) {
  Writer item(out, v1::Collection::kItemsFieldNumber);
  if (op != v1::COLLECTION_OP_UNSPECIFIED) item.add_enum(v1::Item::kOpFieldNumber, op);
  if (field.members.empty()) return AddScalar(item, v1::Item::kValueFieldNumber, field, key);
  const auto parts = SplitKey(key);
  for (size_t i = 0; i < parts.size(); ++i) {
    AddNamed(item, v1::Item::kFieldsFieldNumber, *field.key[i], parts[i]);
  }
  for (const Cell& cell : members) {
    AddNamed(item, v1::Item::kFieldsFieldNumber, presenter_.schema()[cell.field], cell.value);
  }
}

void AddEncoded(google::protobuf::Message& message, int tag, std::string encoded) {
  *message.GetReflection()->MutableUnknownFields(&message)->AddLengthDelimited(tag) =
      std::move(encoded);
}

}  // namespace ingot
