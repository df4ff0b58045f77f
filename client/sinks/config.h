// A sink's settings file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace ingot::sinks {

enum class SinkType { kWebhook, kCrudService };

struct Config {
  SinkType type = SinkType::kWebhook;
  std::string url;
  std::map<std::string, std::string> headers;  // Checked to be fit for a request.
  std::string ca_file;  // Trusted in place of the system's authorities, if set.

  // The channel.
  std::string domain;
  std::string channel;
  std::string filter;
  std::string source;
  bool full = true;
  int64_t after = 0;
  int64_t batch_size = 100;

  absl::Duration timeout;
  absl::Duration backoff;
  absl::Duration max_backoff;
  int64_t max_attempts = 0;  // 0 for no limit.

  // Of a webhook.
  std::string secret;
  bool omit_masked = false;

  // Of a CRUD Service.
  bool insert_only = false;
  std::string key_field = "_eventId";
  std::optional<std::vector<std::string>> fields;
};

// An error names the setting, but never its value, which may be a secret.
absl::StatusOr<Config> ReadConfig(const std::string& json);

}  // namespace ingot::sinks
