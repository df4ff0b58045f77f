#include "client/http/call.h"

#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "client/formats/characters.h"
#include "client/formats/names.h"
#include "client/formats/values.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::http {
namespace {

using google::protobuf::FieldDescriptor;

absl::Status Misfit(const FieldDescriptor& field, absl::string_view takes, absl::string_view text) {
  return absl::InvalidArgumentError(
      absl::StrCat(field.name(), " takes ", takes, ", not ", formats::Quoted(text)));
}

absl::Status SetTime(google::protobuf::Message& timestamp, const FieldDescriptor& field,
                     const std::string& text) {
  absl::Time time;
  const bool parsed = absl::ParseTime(absl::RFC3339_full, text, &time, nullptr);
  const auto year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
  if (!parsed || year < 1 || year > 9999) {
    return Misfit(field, "a time with its zone, such as 2024-03-01T09:00:00Z (a + is %2B)", text);
  }
  timestamp.CopyFrom(formats::ToTimestamp(time));
  return absl::OkStatus();
}

absl::Status SetField(google::protobuf::Message& message, const FieldDescriptor& field,
                      const std::string& text) {
  const google::protobuf::Reflection& fields = *message.GetReflection();
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING:
      if (field.is_repeated()) {
        for (const absl::string_view each : absl::StrSplit(text, ',', absl::SkipEmpty())) {
          fields.AddString(&message, &field, std::string(formats::Trim(each)));
        }
      } else {
        fields.SetString(&message, &field, text);
      }
      return absl::OkStatus();
    case FieldDescriptor::CPPTYPE_BOOL:
      if (text != "true" && text != "false") return Misfit(field, "true or false", text);
      fields.SetBool(&message, &field, text == "true");
      return absl::OkStatus();
    case FieldDescriptor::CPPTYPE_ENUM: {
      const auto number = formats::ParseEnum(*field.enum_type(), LooseName(text));
      if (!number) {
        return Misfit(field, absl::StrJoin(formats::EnumWords(*field.enum_type()), ", "), text);
      }
      fields.SetEnumValue(&message, &field, *number);
      return absl::OkStatus();
    }
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return SetTime(*fields.MutableMessage(&message, &field), field, text);
    default: {
      int64_t number = 0;
      if (!absl::SimpleAtoi(text, &number) || number < 0) {
        return Misfit(field, "a whole number", text);
      }
      if (field.cpp_type() == FieldDescriptor::CPPTYPE_INT64) {
        fields.SetInt64(&message, &field, number);
      } else {
        fields.SetInt32(&message, &field, std::min<int64_t>(number, INT32_MAX));
      }
      return absl::OkStatus();
    }
  }
}

}  // namespace

std::string Call::Get(const std::string& name) const {
  const auto found = parameters.find(name);
  return found == parameters.end() ? "" : found->second;
}

absl::Status Call::Fill(google::protobuf::Message& message) const {
  for (const auto& [name, text] : parameters) {
    const FieldDescriptor* field = message.GetDescriptor()->FindFieldByName(name);
    if (field == nullptr) continue;
    if (const auto* choice = field->real_containing_oneof()) {
      if (const auto* taken = message.GetReflection()->GetOneofFieldDescriptor(message, choice)) {
        return absl::InvalidArgumentError(
            absl::StrCat("give ", taken->name(), " or ", name, ", not both"));
      }
    }
    RETURN_IF_ERROR(SetField(message, *field, text));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Model> Call::Model() const {
  v1::GetModelRequest asked;
  asked.set_domain(Get("domain"));
  ASSIGN_OR_RETURN(auto response, hub.Call<v1::GetModelResponse>(asked));
  return std::move(*response.mutable_model());
}

}  // namespace ingot::http
