// The hub's HTTP interface. It turns requests into gRPC calls, and holds no rules of its own.
#pragma once

#include <utility>

#include "client/connection/connection.h"
#include "client/http/batch_reports.h"
#include "client/http/message.h"

namespace ingot::http {

// Thread-safe.
class Gateway {
 public:
  explicit Gateway(client::Connection hub) : hub_(std::move(hub)) {}

  Response Handle(const Request& request);

 private:
  absl::StatusOr<Response> Dispatch(const Request& request);

  const client::Connection hub_;
  BatchReports reports_;
};

}  // namespace ingot::http
