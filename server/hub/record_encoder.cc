#include "server/hub/record_encoder.h"

#include "absl/algorithm/container.h"
#include "server/record/item_key.h"

namespace ingot {
namespace {

// A map is a list of entries with these two fields.
constexpr int kMapKey = 1;
constexpr int kMapValue = 2;

bool IsShownAsStored(const Field& field) {
  return field.type == v1::FIELD_TYPE_TEXT || field.type == v1::FIELD_TYPE_CODE ||
         field.type == v1::FIELD_TYPE_EMAIL || field.type == v1::FIELD_TYPE_PHONE ||
         field.type == v1::FIELD_TYPE_ENUM;
}

}  // namespace

const std::string& RecordEncoder::EncodeLinks(const Record& record) {
  presenter_.ShowLinks(record, heading_);
  heading_.SerializeToString(&bytes_);
  return bytes_;
}

const std::string& RecordEncoder::Encode(const Record& record) {
  const Schema& schema = presenter_.schema();
  const Golden& golden = record.golden;
  // The presenter alone knows which items of references are repeats.
  if (absl::c_any_of(golden.collections,
                     [&](const Collection& each) { return schema[each.field].is_reference(); })) {
    v1::Record shown;
    presenter_.Show(record, shown);
    shown.SerializeToString(&bytes_);
    return bytes_;
  }
  EncodeLinks(record);
  Writer out(bytes_);
  absl::InlinedVector<const Field*, 4> groups;
  for (const Cell& cell : golden.cells) {
    const Field& field = schema[cell.field];
    if (field.parent == nullptr) {
      AddNamed(out, v1::Record::kFieldsFieldNumber, field, cell.value);
    } else if (!absl::c_linear_search(groups, field.parent)) {
      groups.push_back(field.parent);
      AddGroup(out, *field.parent, golden);
    }
  }
  for (const Collection& each : golden.collections) AddCollection(out, schema[each.field], each);
  return bytes_;
}

void RecordEncoder::AddScalar(Writer& out, int tag, const Field& field, absl::string_view text) {
  if (IsShownAsStored(field)) {
    Writer(out, tag).add_string(v1::Value::kTextFieldNumber, text.data(), text.size());
    return;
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

void RecordEncoder::AddGroup(Writer& out, const Field& group, const Golden& golden) {
  Writer entry(out, v1::Record::kFieldsFieldNumber);
  entry.add_string(kMapKey, group.name());
  Writer value(entry, kMapValue);
  Writer members(value, v1::Value::kGroupFieldNumber);
  for (const Field* member : group.members) {
    if (const Cell* cell = golden.FindCell(member->number)) {
      AddNamed(members, v1::Group::kFieldsFieldNumber, *member, cell->value);
    }
  }
}

void RecordEncoder::AddCollection(Writer& out, const Field& field, const Collection& collection) {
  Writer entry(out, v1::Record::kFieldsFieldNumber);
  entry.add_string(kMapKey, field.name());
  Writer value(entry, kMapValue);
  Writer items(value, v1::Value::kCollectionFieldNumber);
  for (const Item& each : collection.items) {
    Writer item(items, v1::Collection::kItemsFieldNumber);
    if (field.members.empty()) {
      AddScalar(item, v1::Item::kValueFieldNumber, field, each.key);
      continue;
    }
    const auto parts = SplitKey(each.key);
    for (size_t i = 0; i < parts.size(); ++i) {
      AddNamed(item, v1::Item::kFieldsFieldNumber, *field.key[i], parts[i]);
    }
    for (const Cell& cell : each.members) {
      AddNamed(item, v1::Item::kFieldsFieldNumber, presenter_.schema()[cell.field], cell.value);
    }
  }
}

}  // namespace ingot
