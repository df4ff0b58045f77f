// The hub's HTTP interface. It turns requests into gRPC calls, and holds no rules of its own.
#pragma once

#include <utility>

#include "base/tls.h"
#include "client/connection/connection.h"
#include "client/http/batch_reports.h"
#include "client/http/message.h"

namespace ingot::http {

struct Protection {
  tls::Serving tls;
  bool needs_token = false;

  // Whether other machines may be let in.
  bool is_full() const { return tls.on() && needs_token; }
  const char* scheme() const { return tls.on() ? "https" : "http"; }
};

// Thread-safe.
class Gateway {
 public:
  // `hub` is called with each request's own token.
  Gateway(client::Connection hub, Protection protection)
      : hub_(std::move(hub)), protection_(std::move(protection)) {}

  const Protection& protection() const { return protection_; }

  // Refuses a stranger by the head of the request, so that a large body need not be read.
  absl::Status Screen(const Request& head) const;

  Response Handle(const Request& request);

 private:
  absl::StatusOr<Response> Dispatch(const Request& request);

  const client::Connection hub_;
  const Protection protection_;
  BatchReports reports_;
};

}  // namespace ingot::http
