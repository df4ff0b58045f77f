// The other system, over HTTP. It keeps libcurl to one file.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "client/sinks/config.h"

namespace ingot::sinks {

struct Outgoing {
  std::string method = "POST";
  std::string suffix;                // Follows the configured URL.
  std::vector<std::string> headers;  // As `Name: value`, beside the configured ones.
  std::string json;                  // The body, if there is one.
};

struct Reply {
  int status = 0;
  std::string body;  // Its first 64 KiB.
  absl::Duration retry_after;
};

// It follows no redirect. Nothing that it says holds a secret. Not thread-safe.
class Endpoint {
 public:
  // Fails unless the URL is an HTTP or HTTPS one. `config` must outlive the endpoint.
  static absl::StatusOr<Endpoint> Open(const Config& config);

  // UNAVAILABLE if no whole answer came, but one might the next time.
  absl::StatusOr<Reply> Send(const Outgoing& request);

  // The status and the start of the body, for a log.
  std::string Describe(const Reply& reply) const;

 private:
  explicit Endpoint(const Config& config);

  const Config* config_;
  std::unique_ptr<void, void (*)(void*)> curl_;
  std::vector<std::string> secrets_;  // What an answer might echo.
};

// `text` as the value of a query's parameter.
std::string QueryEscaped(absl::string_view text);

}  // namespace ingot::sinks
