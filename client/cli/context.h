// All that a running command works with: its arguments, its output and its hub.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "client/cli/command.h"
#include "client/cli/output.h"
#include "client/cli/program.h"
#include "client/connection/connection.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::cli {

class Context {
 public:
  Context(Arguments arguments, StartHub start_hub)
      : args(std::move(arguments)), start_hub_(std::move(start_hub)) {}

  const Arguments args;
  Output out;  // Flushed when the command returns.

  bool json() const { return args.Has("--json"); }
  std::string data_folder() const { return args.Get("--data", "ingot-data"); }
  // Who is deciding: `--actor`, or else the login name.
  std::string Actor() const;

  absl::StatusOr<LocalHub> StartLocalHub(const HubOptions& options) const {
    return start_hub_(options);
  }

  // The hub at `--server`, or else one inside this process. The first call decides whether a
  // missing data folder is made.
  absl::StatusOr<client::Connection> Hub(bool create = false);
  // The same, but one inside this process has no data folder.
  absl::StatusOr<client::Connection> HubThatStoresNothing();

  // See client::Connection.
  template <typename Response>
  absl::StatusOr<Response> Call(const google::protobuf::Message& request) {
    ASSIGN_OR_RETURN(const client::Connection hub, Hub());
    return hub.Call<Response>(request);
  }

  // The same, and the output is flushed after each answer.
  template <typename Response, typename Print>
  absl::Status PrintEach(const google::protobuf::Message& request, Print print) {
    ASSIGN_OR_RETURN(const client::Connection hub, Hub());
    return hub.ForEach<Response>(request, [&](const Response& response) {
      print(response);
      return out.Flush();
    });
  }

  // Calls an RPC for each of its pages, and flushes the output after each. `print` gives a status.
  template <typename Response, typename Request, typename Print>
  absl::Status PrintPages(Request request, Print print) {
    do {
      ASSIGN_OR_RETURN(const Response page, Call<Response>(request));
      RETURN_IF_ERROR(print(page));
      RETURN_IF_ERROR(out.Flush());
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }

  // The current model of the DOMAIN argument, or of another domain.
  absl::StatusOr<v1::Model> Model() { return Model(args.Get("DOMAIN")); }
  absl::StatusOr<v1::Model> Model(const std::string& domain);

 private:
  absl::StatusOr<client::Connection> Connect(HubOptions local_options);

  StartHub start_hub_;
  std::optional<client::Connection> hub_;
};

}  // namespace ingot::cli
