// How a command describes itself, and what it was given.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace ingot::cli {

class Context;

enum class Exit { kDone = 0, kFailed = 1, kUsage = 2, kQuarantined = 3 };

// An error that ends the program with kUsage. Any other ends it with kFailed.
absl::Status UsageError(absl::string_view message);
bool IsUsageError(const absl::Status& status);

struct Option {
  // As a usage line has it: `--flag`, `--option VALUE`, `ARGUMENT` or `[ARGUMENT]`. A value of the
  // form `a|b|c` lists the choices, and `...` after a value or an argument lets it repeat. A value
  // named FILE, DIR, OUT or MODEL is a path; any other must be UTF-8.
  std::string usage;
  std::string help;
  // Whether the environment can give it: INGOT_LOG_LEVEL for --log-level, and 1 for a flag.
  bool is_setting = false;
};

struct Command {
  std::string name;  // Two words, as in "quarantine list", make a sub-command.
  std::string summary;
  std::vector<Option> options;
  std::vector<std::string> examples;
  absl::StatusOr<Exit> (*run)(Context&) = nullptr;  // A parent of sub-commands may have none.
  std::string heading;                              // What `ingot --help` lists it under.
};

// The values on the command line, by `--option` or `ARGUMENT`.
class Arguments {
 public:
  void Add(const std::string& name, std::string value) {
    values_[name].push_back(std::move(value));
  }

  bool Has(const std::string& name) const { return values_.contains(name); }
  std::string Get(const std::string& name, const std::string& otherwise = "") const;
  std::vector<std::string> All(const std::string& name) const;

  // These give nothing if the option is absent, and a UsageError if its value does not fit.
  absl::StatusOr<std::optional<int64_t>> Integer(const std::string& name, int64_t least) const;
  absl::StatusOr<std::optional<absl::Time>> Time(const std::string& name) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

}  // namespace ingot::cli
