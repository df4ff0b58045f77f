#include "server/rpc/router.h"

#include <grpcpp/create_channel.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/memory/memory.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/headers.h"
#include "base/loopback.h"
#include "base/status_macros.h"

namespace ingot {
namespace {

// A second hop is for a domain that changed hands while the call was on its way.
constexpr char kHopsHeader[] = "ingot-hops";
constexpr uint64_t kMostHops = 2;
constexpr char kAddresseeHeader[] = "ingot-node";

constexpr std::chrono::milliseconds kWaitToConnect(500);
constexpr absl::Duration kGraceForRelays = absl::Seconds(2);

absl::StatusOr<std::optional<uint64_t>> NumberIn(const grpc::ServerContextBase& context,
                                                 const char* header) {
  const auto found = context.client_metadata().find(header);
  if (found == context.client_metadata().end()) return std::nullopt;
  uint64_t number = 0;
  if (absl::SimpleAtoi({found->second.data(), found->second.size()}, &number)) return number;
  return absl::InvalidArgumentError(absl::StrCat("the header ", header, " takes a whole number"));
}

std::unique_ptr<grpc::ClientContext> Onward(const grpc::ServerContextBase& context, uint64_t hops,
                                            int64_t addressee) {
  auto onward = std::make_unique<grpc::ClientContext>();
  onward->set_deadline(context.deadline());
  onward->AddMetadata(kHopsHeader, absl::StrCat(hops + 1));
  onward->AddMetadata(kAddresseeHeader, absl::StrCat(addressee));
  const auto found = context.client_metadata().find("authorization");
  if (found == context.client_metadata().end()) return onward;
  // gRPC aborts on a header that is not printable, which no token is.
  const std::string token(found->second.data(), found->second.size());
  if (absl::c_all_of(token, absl::ascii_isprint)) onward->AddMetadata("authorization", token);
  return onward;
}

}  // namespace

absl::Status CheckAddressee(const grpc::ServerContextBase& context, int64_t node) {
  ASSIGN_OR_RETURN(const auto addressee, NumberIn(context, kAddresseeHeader));
  if (!addressee || std::cmp_equal(*addressee, node)) return absl::OkStatus();
  return absl::UnavailableError(
      "another process answers at the address of the domain's owner; check its --advertise");
}

absl::StatusOr<std::unique_ptr<Router>> Router::Make(cluster::Node& node,
                                                     const tls::Serving& serving) {
  grpc::SslCredentialsOptions options;
  for (const auto& [file, text] : {std::pair(tls::kAuthority, &options.pem_root_certs),
                                   std::pair(tls::kClient, &options.pem_cert_chain),
                                   std::pair(tls::kClientKey, &options.pem_private_key)}) {
    if (std::error_code error; serving.on() && std::filesystem::exists(serving.Path(file), error)) {
      ASSIGN_OR_RETURN(*text, tls::ReadCredential(serving.Path(file)));
    }
  }
  if (options.pem_cert_chain.empty() != options.pem_private_key.empty() ||
      (serving.mutual && options.pem_cert_chain.empty())) {
    return absl::FailedPreconditionError(absl::StrCat("to call other nodes, ", serving.folder,
                                                      " needs both client.pem and client.key"));
  }
  auto router = absl::WrapUnique(new Router(node));
  router->always_tls_ = serving.on();
  router->tls_ = grpc::SslCredentials(options);
  return router;
}

absl::StatusOr<std::unique_ptr<Relay>> Router::Route(const grpc::ServerContextBase& context,
                                                     const Policy& policy,
                                                     const std::string& domain,
                                                     const Caller& caller) {
  RETURN_IF_ERROR(CheckAddressee(context, node_.id()));
  if (policy.scope == Scope::kAnyone) return nullptr;
  if (policy.scope != Scope::kDomain || policy.runs == Runs::kOnAnyNode) {
    ASSIGN_OR_RETURN(const auto sequence, NumberIn(context, kSequenceHeader));
    RETURN_IF_ERROR(node_.AwaitFresh(domain, sequence, caller));
    return nullptr;
  }
  ASSIGN_OR_RETURN(const auto hops, NumberIn(context, kHopsHeader));
  std::shared_ptr<grpc::Channel> channel;
  const auto reachable = [&](const cluster::NodeRow& other) {
    return hops < kMostHops && (channel = Reach(other)) != nullptr;
  };
  ASSIGN_OR_RETURN(const auto owner, node_.AwaitOwner(domain, caller, reachable));
  if (!owner) return nullptr;
  return std::make_unique<Relay>(
      std::move(channel), Onward(context, hops.value_or(0), owner->id),
      absl::StrCat("/ingot.v1.", policy.service, "/", policy.method),
      [this, other = owner->id, &caller] { return CheckRelay(other, caller); });
}

void Router::Stop() {
  const absl::MutexLock lock(&mutex_);
  cut_off_ = absl::Now() + kGraceForRelays;
}

// Null unless it is connected, so that a call waits for a takeover rather than fail.
std::shared_ptr<grpc::Channel> Router::Reach(const cluster::NodeRow& other) {
  const auto standing = node_.standing();
  // A node that has restarted is listed twice until its old lease ends.
  const auto is_twin = [&](const cluster::NodeRow& node) {
    return node.is_live && node.address == other.address && node.id != other.id;
  };
  if (absl::c_any_of(standing->roll.nodes, is_twin)) return nullptr;

  std::shared_ptr<grpc::Channel> channel;
  {
    const absl::MutexLock lock(&mutex_);
    std::erase_if(channels_, [&](const auto& each) {
      return standing->roll.FindLiveNode(each.first) == nullptr;
    });
    std::shared_ptr<grpc::Channel>& kept = channels_[other.id];
    if (kept == nullptr) {
      grpc::ChannelArguments arguments;
      arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
      arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
      arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
      const bool is_plain =
          !always_tls_ && IsLoopbackHost(other.address.substr(0, other.address.rfind(':')));
      kept = grpc::CreateCustomChannel(
          other.address, is_plain ? grpc::InsecureChannelCredentials() : tls_, arguments);
    }
    channel = kept;
  }
  const bool connected =
      channel->WaitForConnected(std::chrono::system_clock::now() + kWaitToConnect);
  return connected ? channel : nullptr;
}

// A node that is paused keeps its connections open, and only its lease tells.
absl::Status Router::CheckRelay(int64_t other, const Caller& caller) const {
  RETURN_IF_ERROR(caller.CheckWaiting());
  if (node_.standing()->roll.FindLiveNode(other) == nullptr) {
    return absl::UnavailableError("the node that owned the domain has stopped answering");
  }
  const absl::MutexLock lock(&mutex_);
  return absl::Now() < cut_off_ ? absl::OkStatus() : absl::UnavailableError("the hub is stopping");
}

}  // namespace ingot
