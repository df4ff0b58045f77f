#include "server/monitor/log.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "google/protobuf/struct.pb.h"
#include "google/protobuf/util/json_util.h"

namespace ingot {
namespace {

// In the order of Level.
constexpr std::array<absl::string_view, 4> kLevelNames = {"debug", "info", "warning", "error"};

// A Struct would put the members in a random order.
void AppendDetail(const Log::Detail& detail, std::string& line) {
  google::protobuf::Value value;
  if (const auto* text = std::get_if<absl::string_view>(&detail.second)) {
    if (text->empty()) return;
    value.set_string_value(std::string(*text));
  } else {
    value.set_number_value(std::get<double>(detail.second));
  }
  std::string json;
  if (!google::protobuf::util::MessageToJsonString(value, &json).ok()) json = "null";
  absl::StrAppend(&line, line.empty() ? "{\"" : ",\"", detail.first, "\":", json);
}

}  // namespace

void Log::Write(Level level, absl::string_view event, std::initializer_list<Detail> details) const {
  if (!Takes(level)) return;
  const std::string time =
      absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone());
  std::string line;
  AppendDetail({"time", time}, line);
  AppendDetail({"level", kLevelNames.at(static_cast<size_t>(level))}, line);
  AppendDetail({"event", event}, line);
  for (const Detail& detail : details) AppendDetail(detail, line);
  sink_(line + "}");
}

Level LevelNamed(absl::string_view name) {
  const auto* found = std::ranges::find(kLevelNames, name);
  return found == kLevelNames.end() ? Level::kInfo
                                    : static_cast<Level>(found - kLevelNames.begin());
}

}  // namespace ingot
