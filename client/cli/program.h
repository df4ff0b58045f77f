// The `ingot` command line. It reaches a hub through gRPC alone, so `main` lends it the means to
// start one.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/tls.h"

namespace grpc {
class Channel;
}

namespace ingot::cli {

struct HubOptions {
  std::string data_folder;
  bool create = false;  // Whether a missing folder is made. Only `serve` and `apply` ask for that.
  std::string listen;   // HOST:PORT, or empty to serve this process alone.
  bool in_memory = false;  // With no folder, for calls that store nothing.
  tls::Serving tls;
  std::string store;  // A URL of PostgreSQL's, in place of the folder. It may hold a password.
  std::string advertise;
  absl::Duration lease = absl::Seconds(5);
  std::string log_level;
  std::function<void(absl::string_view)> log;  // Gets each line. If unset, there is no log.
  bool for_copy = false;  // The folder is new, and becomes a data folder once a copy has filled it.
};

// A hub inside this process. Dropping the last copy of `channel` finishes the calls in flight and
// closes the data folder.
struct LocalHub {
  std::shared_ptr<grpc::Channel> channel;
  std::string address;  // Where it listens, with the chosen port in place of port 0.
};

using StartHub = std::function<absl::StatusOr<LocalHub>(const HubOptions&)>;

// Runs one command and returns the exit status.
int Run(int argc, char** argv, const StartHub& start_hub);

}  // namespace ingot::cli
