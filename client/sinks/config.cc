#include "client/sinks/config.h"

#include <cmath>
#include <cstdlib>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "client/formats/characters.h"
#include "client/formats/names.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"

namespace ingot::sinks {
namespace {

using formats::Quoted;
using google::protobuf::Value;

constexpr int64_t kDayMilliseconds = 86'400'000;
constexpr int64_t kLargestExactNumber = int64_t{1} << 53;

// Reads settings by name, and keeps the first fault. A setting that is absent changes nothing.
class Settings {
 public:
  explicit Settings(const google::protobuf::Struct& object) : object_(object) {}

  void Check(bool holds, absl::string_view name, absl::string_view fault) {
    if (!holds) status_.Update(absl::InvalidArgumentError(absl::StrCat(Quoted(name), " ", fault)));
  }

  void Text(const std::string& name, std::string& text) {
    if (const Value* value = Find(name)) text = TextOf(name, *value);
  }

  void Required(const std::string& name, std::string& text) {
    Text(name, text);
    Check(!text.empty(), name, "is required");
  }

  void Flag(const std::string& name, bool& flag) {
    if (const Value* value = Find(name)) {
      Check(value->has_bool_value(), name, "must be true or false");
      flag = value->bool_value();
    }
  }

  int64_t Number(const std::string& name, int64_t otherwise, int64_t least, int64_t most) {
    const Value* value = Find(name);
    if (value == nullptr) return otherwise;
    const double number = value->number_value();
    const bool fits = value->has_number_value() && number == std::floor(number) &&
                      number >= least && number <= most;
    Check(fits, name, absl::StrCat("must be a whole number from ", least, " to ", most));
    return fits ? static_cast<int64_t>(number) : otherwise;
  }

  absl::Duration Milliseconds(const std::string& name, int64_t otherwise) {
    return absl::Milliseconds(Number(name, otherwise, 1, kDayMilliseconds));
  }

  void List(const std::string& name, std::optional<std::vector<std::string>>& texts) {
    if (const Value* value = Find(name)) {
      Check(value->has_list_value(), name, "must be a list");
      texts.emplace();
      for (const Value& each : value->list_value().values()) texts->push_back(TextOf(name, each));
    }
  }

  void Map(const std::string& name, std::map<std::string, std::string>& texts) {
    if (const Value* value = Find(name)) {
      Check(value->has_struct_value(), name, "must be an object");
      for (const auto& [key, each] : value->struct_value().fields()) {
        texts[key] = TextOf(name, each);
      }
    }
  }

  const absl::Status& status() const { return status_; }

  // A setting that no one asked for comes first, since it may be a missing one misspelt.
  absl::Status Finish() const {
    for (const auto& [name, value] : object_.fields()) {
      if (absl::c_linear_search(known_, name)) continue;
      return absl::InvalidArgumentError(absl::StrCat(Quoted(name),
                                                     " is not a setting of this type of sink",
                                                     formats::DidYouMean(name, known_)));
    }
    return status_;
  }

 private:
  const Value* Find(const std::string& name) {
    known_.push_back(name);
    const auto found = object_.fields().find(name);
    return found == object_.fields().end() ? nullptr : &found->second;
  }

  std::string TextOf(const std::string& name, const Value& value) {
    const auto& members = value.struct_value().fields();
    if (members.size() == 1 && members.contains("fromEnv")) {
      const std::string& variable = members.at("fromEnv").string_value();
      const char* text = std::getenv(variable.c_str());
      Check(text != nullptr, name, absl::StrCat("needs the variable ", Quoted(variable)));
      return text == nullptr ? "" : text;
    }
    Check(value.has_string_value(), name, R"(takes text, or {"fromEnv": "VARIABLE"})");
    return value.string_value();
  }

  const google::protobuf::Struct& object_;
  std::vector<std::string> known_;
  absl::Status status_;
};

// libcurl sends a header as it is given, line breaks and all.
void CheckHeaders(Settings& settings, const std::map<std::string, std::string>& headers) {
  const auto in_token = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("!#$%&'*+-.^_`|~", c);
  };
  for (const auto& [name, value] : headers) {
    if (name.empty() || !absl::c_all_of(name, in_token)) {
      settings.Check(false, "headers", "has a name with a character that HTTP forbids");
      return;
    }
    settings.Check(!formats::Trim(value).empty() && absl::c_none_of(value, absl::ascii_iscntrl),
                   name,
                   "is a header, so it needs a value with no line break or control character");
    for (const char* own : {"Content-Length", "Content-Type", "Transfer-Encoding",
                            "Ingot-Signature", "Ingot-Timestamp"}) {
      settings.Check(!absl::EqualsIgnoreCase(name, own), name, "is a header that the sink sets");
    }
  }
}

void ReadCrudSettings(Settings& settings, Config& config) {
  settings.Flag("insertOnly", config.insert_only);
  settings.Text("primaryKeyFieldName", config.key_field);
  settings.List("fields", config.fields);
  const auto is_plain = [](const std::string& name) {
    return !name.empty() && name[0] != '$' && !absl::StrContains(name, '.');
  };
  constexpr absl::string_view kFault = "must name top-level fields, with no `.` or leading `$`";
  settings.Check(is_plain(config.key_field), "primaryKeyFieldName", kFault);
  settings.Check(!config.fields || absl::c_all_of(*config.fields, is_plain), "fields", kFault);
  settings.Check(config.url.find_first_of("?#") == std::string::npos, "url",
                 "must be a collection's, with no query");
  while (absl::EndsWith(config.url, "/")) config.url.pop_back();
}

}  // namespace

absl::StatusOr<Config> ReadConfig(const std::string& json) {
  google::protobuf::Struct object;
  // Protobuf's message is left out, since it quotes the text around the fault.
  if (!google::protobuf::util::JsonStringToMessage(json, &object).ok()) {
    return absl::InvalidArgumentError("it is not a valid JSON object, or gives a key twice");
  }
  Settings settings(object);
  Config config;
  std::string type;
  settings.Text("type", type);
  settings.Check(type == "webhook" || type == "crud-service", "type",
                 "must be webhook or crud-service");
  RETURN_IF_ERROR(settings.status());

  settings.Required("url", config.url);
  settings.Map("headers", config.headers);
  CheckHeaders(settings, config.headers);
  settings.Text("caFile", config.ca_file);
  settings.Required("domain", config.domain);
  settings.Required("channel", config.channel);
  settings.Text("filter", config.filter);
  config.after = settings.Number("after", config.after, 0, kLargestExactNumber);
  config.batch_size = settings.Number("batchSize", config.batch_size, 1, limits::kPageSize);
  config.timeout = settings.Milliseconds("timeoutMs", 30'000);
  config.backoff = settings.Milliseconds("backoffMs", 500);
  config.max_backoff = settings.Milliseconds("maxBackoffMs", 60'000);
  config.max_attempts = settings.Number("maxAttempts", config.max_attempts, 1, INT32_MAX);
  if (type == "webhook") {
    settings.Required("secret", config.secret);
    settings.Flag("full", config.full);
    settings.Flag("omitMasked", config.omit_masked);
    settings.Text("source", config.source);
  } else {
    config.type = SinkType::kCrudService;
    ReadCrudSettings(settings, config);
  }
  RETURN_IF_ERROR(settings.Finish());
  return config;
}

}  // namespace ingot::sinks
