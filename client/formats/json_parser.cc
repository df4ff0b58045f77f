#include "client/formats/json_parser.h"

#include <simdjson.h>

#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "client/formats/entity_parts.h"
#include "client/formats/key_targets.h"
#include "client/formats/value_json.h"

namespace ingot::formats {
namespace {

namespace json = simdjson::ondemand;
using Fields = google::protobuf::Map<std::string, v1::Value>;
using json::json_type;

absl::string_view View(std::string_view text) { return {text.data(), text.size()}; }

template <typename... Parts>
absl::Status Bad(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

absl::Status Repeated(absl::string_view key) {
  return Bad("the key ", Quoted(key), " appears twice");
}

absl::Status Malformed(simdjson::error_code code) {
  if (code == simdjson::UTF8_ERROR) {
    return Bad("the text is not UTF-8; name its encoding with --encoding, such as windows-1252");
  }
  return Bad("the text is not valid JSON: ", simdjson::error_message(code));
}

// simdjson tells a value's type by its first character alone.
bool IsNull(json::value& value) {
  if (value.type() != json_type::null) return false;
  if (!value.is_null()) throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
  return true;
}

absl::string_view Digits(json::value& number) {
  const auto digits = absl::StripTrailingAsciiWhitespace(View(number.raw_json_token()));
  if (digits.find_first_not_of("0123456789+-.eE") != absl::string_view::npos) {
    throw simdjson::simdjson_error(simdjson::NUMBER_ERROR);
  }
  return digits;
}

// The value of a key such as `id` or `_op`: text, a whole number, or empty for null.
absl::StatusOr<absl::string_view> ReadWord(absl::string_view key, json::value& value) {
  if (value.type() == json_type::string) return View(value.get_string());
  if (IsNull(value)) return "";
  if (value.type() == json_type::number) {
    const absl::string_view digits = Digits(value);
    if (IsDigits(absl::StripPrefix(digits, "-"))) return digits;
    return Bad(Quoted(key), " is ", Quoted(digits),
               ", which may have lost digits; send it as text");
  }
  return Bad(Quoted(key), " must be text");
}

absl::Status ReadValue(json::value& from, v1::Value& value, int depth);

absl::Status ReadNew(absl::string_view key, json::value& from, v1::Value& value, int depth) {
  if (value.kind_case() != v1::Value::KIND_NOT_SET) return Repeated(key);
  return ReadValue(from, value, depth);
}

absl::Status ReadMember(absl::string_view key, json::value& from, Fields& fields, int depth) {
  return ReadNew(key, from, fields[std::string(key)], depth);
}

absl::Status ReadItem(json::value& from, v1::Item& item, int depth) {
  if (from.type() != json_type::object) return ReadValue(from, *item.mutable_value(), depth);
  bool has_op = false;
  for (json::field member : from.get_object()) {
    const absl::string_view key = View(member.unescaped_key());
    if (key != "_op") {
      RETURN_IF_ERROR(key == "_value"
                          ? ReadNew(key, member.value(), *item.mutable_value(), depth)
                          : ReadMember(key, member.value(), *item.mutable_fields(), depth));
      continue;
    }
    if (std::exchange(has_op, true)) return Repeated(key);
    ASSIGN_OR_RETURN(const absl::string_view word, ReadWord(key, member.value()));
    ASSIGN_OR_RETURN(const auto op, ParseOp<v1::CollectionOp>(word));
    item.set_op(op);
  }
  return absl::OkStatus();
}

absl::Status ReadItems(json::value& from, v1::Collection& collection, int depth) {
  for (json::value item : from.get_array()) {
    RETURN_IF_ERROR(ReadItem(item, *collection.add_items(), depth));
  }
  return absl::OkStatus();
}

// An object is a collection's wrapper if it has an `items` array, and a group if not. So `op`,
// which may come first, is held back until that is known.
absl::Status ReadObject(json::value& from, v1::Value& value, int depth) {
  constexpr absl::string_view kStrayKey = R"(an object with "items" has no other key but "op")";
  v1::Value op;
  for (json::field member : from.get_object()) {
    const absl::string_view key = View(member.unescaped_key());
    if (key == "op") {
      RETURN_IF_ERROR(ReadNew(key, member.value(), op, depth));
    } else if (key == "items" && member.value().type() == json_type::array) {
      if (value.has_collection()) return Repeated(key);
      if (value.has_group()) return Bad(kStrayKey);
      RETURN_IF_ERROR(ReadItems(member.value(), *value.mutable_collection(), depth));
    } else {
      if (value.has_collection()) return Bad(kStrayKey);
      Fields& members = *value.mutable_group()->mutable_fields();
      RETURN_IF_ERROR(ReadMember(key, member.value(), members, depth));
    }
  }
  const bool has_op = op.kind_case() != v1::Value::KIND_NOT_SET;
  if (!value.has_collection()) {
    Fields& members = *value.mutable_group()->mutable_fields();
    if (has_op) members["op"] = op;
    if (members.contains(kMaskedKey)) value.set_masked(true);
    return absl::OkStatus();
  }
  if (has_op && !op.has_text() && !op.has_null()) return Bad(R"("op" must be text)");
  ASSIGN_OR_RETURN(const auto parsed, ParseOp<v1::CollectionOp>(op.text()));
  value.mutable_collection()->set_op(parsed);
  return absl::OkStatus();
}

absl::Status ReadValue(json::value& from, v1::Value& value, int depth) {
  if (depth > limits::kJsonDepth) return Bad("the values are nested too deeply");
  switch (json_type{from.type()}) {
    case json_type::array:
      return ReadItems(from, *value.mutable_collection(), depth + 1);
    case json_type::object:
      return ReadObject(from, value, depth + 1);
    case json_type::string:
      value.mutable_text()->assign(from.get_string().value());
      break;
    case json_type::number:
      value.set_decimal(std::string(Digits(from)));
      break;
    case json_type::boolean:
      value.set_boolean(from.get_bool());
      break;
    case json_type::null:
      if (IsNull(from)) value.set_null({});
      break;
  }
  return absl::OkStatus();
}

}  // namespace

class JsonParser::Impl {
 public:
  explicit Impl(KeyTargets targets) : targets_(std::move(targets)) {}

  // Runs `read` on the text's one array or object, and stops simdjson's exceptions.
  template <typename Read>
  absl::Status Parse(absl::string_view text, Read read) {
    padded_.reserve(text.size() + simdjson::SIMDJSON_PADDING);
    padded_.assign(text.data(), text.size());
    try {
      json::document document = parser_.iterate(padded_.data(), padded_.size(), padded_.capacity());
      RETURN_IF_ERROR(read(document));
      const bool at_end = document.current_location().error() != simdjson::SUCCESS;
      return at_end ? absl::OkStatus() : Bad("more text follows the end of the JSON value");
    } catch (const simdjson::simdjson_error& error) {
      return Malformed(error.error());
    }
  }

  // With `only_names`, reads the source and the id and passes over the rest.
  absl::Status ReadEntity(json::document& document, v1::Entity& entity, bool only_names) const {
    if (document.type() != json_type::object) return Bad("an entity must be a JSON object");
    unsigned roles_seen = 0;
    for (json::field member : document.get_object()) {
      const absl::string_view key = View(member.unescaped_key());
      const KeyTargets::Target* target = targets_.Find(key);
      const Role role = target == nullptr ? RoleOf(key) : target->role;
      const bool names_it = role == Role::kId || role == Role::kSource;
      if (role == Role::kIgnored || (only_names && !names_it)) continue;
      if (role == Role::kField) {
        RETURN_IF_ERROR(target == nullptr
                            ? ReadMember(key, member.value(), *entity.mutable_fields(), 0)
                            : ReadNew(key, member.value(), ValueAt(entity, target->path), 0));
        continue;
      }
      if ((roles_seen & RoleBit(role)) != 0) return Repeated(key);
      roles_seen |= RoleBit(role);
      ASSIGN_OR_RETURN(const absl::string_view word, ReadWord(key, member.value()));
      RETURN_IF_ERROR(SetOwnPart(role, word, entity));
    }
    targets_.FillIdField(entity);
    return absl::OkStatus();
  }

 private:
  const KeyTargets targets_;
  json::parser parser_;
  std::string padded_;
};

JsonParser::JsonParser() : impl_(std::make_unique<Impl>(KeyTargets())) {}

JsonParser::JsonParser(const v1::Model& model, const ReadOptions& options)
    : impl_(std::make_unique<Impl>(KeyTargets(model, options))) {}

JsonParser::~JsonParser() = default;

absl::Status JsonParser::ParseEntity(absl::string_view text, v1::Entity& entity) {
  const auto parse = [&](bool only_names) {
    return impl_->Parse(text, [&](json::document& document) {
      return impl_->ReadEntity(document, entity, only_names);
    });
  };
  absl::Status status = parse(false);
  if (!status.ok()) parse(true).IgnoreError();
  return status;
}

absl::Status JsonParser::ParseValue(absl::string_view text, v1::Value& value) {
  return impl_->Parse(text, [&](json::document& document) {
    json::value root = document.get_value();
    return ReadValue(root, value, 0);
  });
}

}  // namespace ingot::formats
