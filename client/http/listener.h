// Serves HTTP on a port. It keeps cpp-httplib's slow header to one file.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "client/http/gateway.h"

namespace ingot::http {

// Dropping it finishes the requests in flight.
class Listener {
 public:
  // Fails unless `address` is a HOST:PORT that no one else holds, and on loopback or else fully
  // protected. `gateway` must outlive it, and gets bodies of at most limits::kHttpBodyBytes.
  static absl::StatusOr<std::unique_ptr<Listener>> Start(const std::string& address,
                                                         Gateway& gateway);
  virtual ~Listener() = default;

  // Where it listens, with the chosen port in place of port 0.
  virtual const std::string& address() const = 0;
};

}  // namespace ingot::http
