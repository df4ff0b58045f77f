// The server's log: a line of JSON for each event. It takes names and numbers. It must never be
// given a request, or the message of a call's error, since those can hold values and tokens.
#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <utility>
#include <variant>

#include "absl/strings/string_view.h"

namespace ingot {

enum class Level { kDebug, kInfo, kWarning, kError };

// Thread-safe if its sink is.
class Log {
 public:
  // Gets each line, without its end.
  using Sink = std::function<void(absl::string_view)>;
  // Empty texts are left out.
  using Detail = std::pair<absl::string_view, std::variant<absl::string_view, double>>;

  Log() = default;  // Writes nothing.
  Log(Level least, Sink sink) : least_(least), sink_(std::move(sink)) {}

  bool Takes(Level level) const { return sink_ && level >= least_; }
  void Write(Level level, absl::string_view event, std::initializer_list<Detail> details) const;

 private:
  Level least_ = Level::kInfo;
  Sink sink_;
};

// By its name in lower case. kInfo for any other text.
Level LevelNamed(absl::string_view name);

}  // namespace ingot
