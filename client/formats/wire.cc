#include "client/formats/wire.h"

#include <google/protobuf/unknown_field_set.h>

#include <algorithm>
#include <protozero/pbf_reader.hpp>
#include <string>

#include "base/status_macros.h"

namespace ingot::formats {
namespace {

// A map is a list of entries with these two fields.
constexpr int kEntryKey = 1;
constexpr int kEntryValue = 2;

// Most names differ in length, which is quicker to compare than their bytes.
bool NamePrecedes(const WireMap::Entry& entry, absl::string_view name) {
  return entry.first.size() != name.size() ? entry.first.size() < name.size() : entry.first < name;
}

}  // namespace

WireMessage::WireMessage(absl::string_view encoded) {
  for (protozero::pbf_reader reader(encoded.data(), encoded.size()); reader.next();) {
    Part& part = parts_.emplace_back();
    part.tag = static_cast<int>(reader.tag());
    if (reader.wire_type() == protozero::pbf_wire_type::length_delimited) {
      const protozero::data_view bytes = reader.get_view();
      part.bytes = {bytes.data(), bytes.size()};
    } else if (reader.wire_type() == protozero::pbf_wire_type::varint) {
      part.number = reader.get_int64();
    } else {
      reader.skip();
    }
  }
}

WireMessage::Part WireMessage::Find(int tag) const {
  const auto found = std::ranges::find(parts_, tag, &Part::tag);
  return found == parts_.end() ? Part() : *found;
}

WireMap::WireMap(const WireMessage& message, int tag) {
  message.ForEach(tag, [&](absl::string_view encoded) {
    const WireMessage entry(encoded);
    entries_.emplace_back(entry.Bytes(kEntryKey), entry.Bytes(kEntryValue));
  });
  std::ranges::sort(entries_,
                    [](const Entry& a, const Entry& b) { return NamePrecedes(a, b.first); });
}

const WireMap::Entry* WireMap::find(absl::string_view name) const {
  const Entry* found = std::lower_bound(begin(), end(), name, NamePrecedes);
  return found != end() && found->first == name ? found : end();
}

absl::Status ForEachEncoded(const EncodedAnswer& answer, int tag, google::protobuf::Message& rest,
                            absl::FunctionRef<absl::Status(absl::string_view)> visit) {
  using google::protobuf::UnknownField;
  const auto& fields = EncodedAnswer::GetReflection()->GetUnknownFields(answer);
  const auto is_element = [&](int i) {
    return fields.field(i).number() == tag &&
           fields.field(i).type() == UnknownField::TYPE_LENGTH_DELIMITED;
  };
  google::protobuf::UnknownFieldSet others;
  for (int i = 0; i < fields.field_count(); ++i) {
    if (!is_element(i)) others.AddField(fields.field(i));
  }
  const auto malformed = [] { return absl::DataLossError("the hub's answer is malformed"); };
  std::string encoded;
  if (!others.SerializeToString(&encoded) || !rest.ParseFromString(encoded)) return malformed();
  try {
    for (int i = 0; i < fields.field_count(); ++i) {
      if (is_element(i)) RETURN_IF_ERROR(visit(fields.field(i).length_delimited()));
    }
  } catch (const protozero::exception&) {
    return malformed();
  }
  return absl::OkStatus();
}

}  // namespace ingot::formats
