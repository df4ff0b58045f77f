// The one place where the command line and the server meet.
#include <mimalloc.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <memory>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "base/status_macros.h"
#include "client/cli/program.h"
#include "server/rpc/server.h"
#include "storage/catalog.h"

namespace ingot {
namespace {

// Closes in the reverse order.
struct Running {
  std::unique_ptr<storage::Catalog> catalog;
  std::unique_ptr<Server> server;
  std::shared_ptr<grpc::Channel> channel;
};

storage::IfMissing IfMissingOf(const cli::HubOptions& options) {
  return options.create ? storage::IfMissing::kCreate : storage::IfMissing::kFail;
}

// Even a read rewrites some files, so `sudo ingot verify` would lock a service out of its data.
absl::Status CheckRootSparesOwner(const std::string& folder) {
  struct stat format = {};
  if (geteuid() != 0 || stat((folder + "/FORMAT").c_str(), &format) != 0 || format.st_uid == 0) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(absl::StrCat(
      folder, " is another user's, who could not open the files that root would make there; ",
      "run this with `sudo -u '#", format.st_uid, "'`, or call its server with --server"));
}

absl::StatusOr<std::unique_ptr<storage::Catalog>> OpenCatalog(const cli::HubOptions& options) {
  if (options.in_memory) return storage::MakeMemoryCatalog();
  if (options.for_copy) return storage::OpenFolderForCopy(options.data_folder);
  // A server is exempt: where a mount maps root to another user, it could not start twice.
  if (options.listen.empty()) RETURN_IF_ERROR(CheckRootSparesOwner(options.data_folder));
  return storage::OpenDataFolder(options.data_folder, IfMissingOf(options));
}

absl::StatusOr<cli::LocalHub> StartHub(const cli::HubOptions& options) {
  const auto running = std::make_shared<Running>();
  const ServerOptions serving = {options.listen, options.tls,
                                 Log(LevelNamed(options.log_level), options.log)};
  if (options.store.empty()) {
    ASSIGN_OR_RETURN(running->catalog, OpenCatalog(options));
    ASSIGN_OR_RETURN(running->server, Server::Start(*running->catalog, serving));
  } else {
    const SharedStore store = {options.store, IfMissingOf(options), options.advertise,
                               options.lease};
    ASSIGN_OR_RETURN(running->server, Server::Start(store, serving));
  }
  running->channel = running->server->InProcessChannel();
  return cli::LocalHub{{running, running->channel.get()}, running->server->address()};
}

}  // namespace
}  // namespace ingot

int main(int argc, char** argv) {
  // Debian builds Abseil with this debugging aid on, which puts one lock around all others.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
#ifndef INGOT_SANITIZED
  // The index and LevelDB's memtable are read all over, which is slow through small pages.
  mi_option_enable(mi_option_large_os_pages);
#endif
  // Each domain keeps several files open, and the usual soft limit is 1,024.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  return ingot::cli::Run(argc, argv, ingot::StartHub);
}
