// Serves HTTP on a loopback port. It keeps cpp-httplib's slow header to one file.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/http/message.h"

namespace ingot::http {

// Dropping it finishes the requests in flight.
class Listener {
 public:
  // Called from several threads at once, with a body of at most limits::kHttpBodyBytes.
  using Handler = std::function<Response(const Request&)>;

  // Fails unless `address` is a HOST:PORT on loopback that no one else holds.
  static absl::StatusOr<std::unique_ptr<Listener>> Start(const std::string& address,
                                                         Handler handler);
  virtual ~Listener() = default;

  // Where it listens, with the chosen port in place of port 0.
  virtual const std::string& address() const = 0;
};

}  // namespace ingot::http
