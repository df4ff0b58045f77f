// A hub whose handlers are called directly, with no gRPC, so that opening one costs next to
// nothing.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "google/protobuf/text_format.h"
#include "ingot/v1/hub_service.pb.h"
#include "server/hub/domains.h"
#include "server/hub/hub.h"

namespace ingot {

// A message from Protocol Buffers' text format.
template <class Message>
Message FromText(const std::string& text) {
  Message message;
  if (!google::protobuf::TextFormat::ParseFromString(text, &message)) {
    throw std::invalid_argument(text);
  }
  return message;
}

class BareHub {
 public:
  // Starts as a server does. `catalog` must outlive the hub.
  static absl::StatusOr<std::unique_ptr<BareHub>> Open(storage::Catalog& catalog);

  explicit BareHub(std::unique_ptr<Domains> opened) : domains_(std::move(opened)) {}

  Domains& domains() { return *domains_; }
  Hub& hub() { return hub_; }

  // Calls a handler with a request in text format.
  template <class Request, class Response>
  absl::Status Call(absl::Status (*handler)(Hub&, const Request&, Response&),
                    const std::string& text) {
    Response response;
    return handler(hub_, FromText<Request>(text), response);
  }

  absl::Status Apply(const std::string& yaml);
  // Each entity is a JSON object, with ' for ", and an id of the form `source:id`.
  absl::Status Load(const std::string& domain, const std::vector<std::string>& entities,
                    const std::string& request_id = "");
  // The active ones.
  absl::StatusOr<std::vector<v1::Record>> Records(const std::string& domain);

  // What Verify finds in all domains, a line for each: "subject: problem". Or its error.
  std::string Findings();

 private:
  const std::unique_ptr<Domains> domains_;
  Hub hub_{*domains_, Caller::Trusted()};
};

}  // namespace ingot
