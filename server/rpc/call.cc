#include "server/rpc/call.h"

#include <cmath>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/rpc/router.h"

namespace ingot {
namespace {

constexpr absl::string_view kBearer = "Bearer ";

absl::Status BadToken() {
  return absl::UnauthenticatedError("the hub does not know this token; it may have been revoked");
}

// Empty if the header is of another kind.
std::string HashOfBearer(const grpc::string_ref& header) {
  const absl::string_view given(header.data(), header.size());
  return absl::StartsWithIgnoreCase(given, kBearer) ? HashOfSecret(given.substr(kBearer.size()))
                                                    : "";
}

// What an operator should hear of: faults, refusals, and what admins did.
Level LevelOf(const Policy& policy, absl::StatusCode code) {
  switch (code) {
    case absl::StatusCode::kDataLoss:
    case absl::StatusCode::kInternal:
    case absl::StatusCode::kUnknown:
      return Level::kError;
    case absl::StatusCode::kPermissionDenied:
    case absl::StatusCode::kResourceExhausted:
    case absl::StatusCode::kUnauthenticated:
    case absl::StatusCode::kUnavailable:
      return Level::kWarning;
    default:
      return policy.role == Role::kAdmin ? Level::kInfo : Level::kDebug;
  }
}

absl::Status PassOn(Relay& relay, const google::protobuf::Message& request, const Reply& reply) {
  relay.Send(request, /*is_last=*/true);
  while (relay.Receive(*reply.response) && reply.send) RETURN_IF_ERROR(reply.send());
  return relay.Finish();
}

}  // namespace

Call::Call(Backend& backend, const grpc::ServerContextBase& context,
           const google::protobuf::Descriptor& request)
    : backend_(backend),
      context_(context),
      policy_(PolicyFor(request)),
      hub_(backend.domains, caller_) {}

Call::~Call() {
  if (place_ != nullptr) --*place_;
}

absl::Status Call::Authenticate() {
  if (caller_.check_waiting) return CheckWaiting();
  if (policy_ == nullptr) return absl::PermissionDeniedError("no role may make this call");
  if (policy_->scope == Scope::kEmbedded && !backend_.embedded) {
    return absl::PermissionDeniedError("a hub that serves others does not take this call");
  }
  RETURN_IF_ERROR(Identify());
  caller_.check_waiting = [this] { return CheckWaiting(); };
  return absl::OkStatus();
}

absl::Status Call::Admit(google::protobuf::Message& request) {
  domain_ = DomainOf(request);
  RETURN_IF_ERROR(Authenticate());
  RETURN_IF_ERROR(Authorise(*policy_, caller_, request));
  return TakePlace();
}

absl::StatusOr<std::unique_ptr<Relay>> Call::Route() {
  if (backend_.router != nullptr)
    return backend_.router->Route(context_, *policy_, domain_, caller_);
  RETURN_IF_ERROR(CheckAddressee(context_, 0));
  return nullptr;
}

absl::Status Call::Identify() {
  if (!backend_.embedded) {
    const auto header = context_.client_metadata().find("authorization");
    const bool has_header = header != context_.client_metadata().end();
    const std::string hash = has_header ? HashOfBearer(header->second) : "";
    ASSIGN_OR_RETURN(const auto tokens,
                     hash.empty() ? backend_.tokens.Current() : backend_.tokens.CurrentFor(hash));
    if (!tokens->empty()) {
      if (!has_header) {
        if (policy_->scope == Scope::kAnyone) return absl::OkStatus();
        return absl::UnauthenticatedError(
            "this hub needs a token: give --token-file or INGOT_TOKEN, or send the header "
            "`authorization: Bearer TOKEN`");
      }
      const auto token = tokens->find(hash);
      if (token == tokens->end()) return BadToken();
      token_hash_ = hash;
      caller_ = CallerOf(token->second);
      return absl::OkStatus();
    }
  }
  caller_ = Caller::Trusted();
  return absl::OkStatus();
}

absl::Status Call::TakePlace() {
  if (policy_->cost == Cost::kBrief || place_ != nullptr) return absl::OkStatus();
  const bool learns = policy_->cost == Cost::kLearnStream;
  const size_t most = learns ? limits::kOpenLearnStreams : limits::kOpenReadStreams;
  place_ = learns ? &backend_.learn_streams : &backend_.read_streams;
  if (++*place_ <= most) return absl::OkStatus();
  return absl::ResourceExhaustedError(
      absl::StrCat(most, " calls like ", policy_->method, " are open, the most; try again later"));
}

// A stream must not outlast its token, nor the hub's being open to all.
absl::Status Call::CheckWaiting() const {
  if (context_.IsCancelled()) return absl::CancelledError("the caller has gone");
  if (backend_.embedded) return absl::OkStatus();
  ASSIGN_OR_RETURN(const auto tokens, backend_.tokens.Current());
  if (tokens->empty() || tokens->contains(token_hash_)) return absl::OkStatus();
  return token_hash_.empty() ? absl::UnauthenticatedError("this hub now needs a token")
                             : BadToken();
}

grpc::Status Call::Finish(const absl::Status& status) {
  if (policy_ != nullptr) {
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start_;
    backend_.metrics.CountCall(*policy_, status.code(), took);
    WriteLog(status.code(), took);
  }
  if (status.ok()) return grpc::Status::OK;
  backend_.after_failure();
  // A status travels in a header, escaped to up to three times its size. Past 8 KB, gRPC puts
  // RESOURCE_EXHAUSTED in its place.
  return {static_cast<grpc::StatusCode>(status.code()),
          Shorten(status.message(), 2 * limits::kKiB)};
}

void Call::WriteLog(absl::StatusCode code, std::chrono::duration<double> took) const {
  const Level level = LevelOf(*policy_, code);
  if (!backend_.log.Takes(level)) return;
  // Until it names a domain, it is any text that a caller sent.
  const bool is_domain = backend_.domains.Find(domain_) != nullptr;
  backend_.log.Write(level, "call",
                     {{"method", policy_->method},
                      {"code", absl::StatusCodeToString(code)},
                      {"domain", is_domain ? absl::string_view(domain_) : ""},
                      {"caller", caller_.name},
                      {"peer", context_.peer()},
                      {"ms", std::round(took.count() * 1e6) / 1e3}});
}

grpc::Status Serve(Backend& backend, grpc::ServerContext& context,
                   const google::protobuf::Message& request,
                   absl::FunctionRef<absl::Status(Hub&)> handle, const Reply& reply) {
  Call call(backend, context, *request.GetDescriptor());
  const auto run = [&]() -> absl::Status {
    // gRPC lends its copy as const, and has no further use for it.
    RETURN_IF_ERROR(call.Admit(const_cast<google::protobuf::Message&>(request)));
    // On any hub, so that each test of such a call shows the mistake.
    const Policy& policy = *PolicyFor(*request.GetDescriptor());
    if (reply.response == nullptr && policy.scope == Scope::kDomain &&
        policy.runs == Runs::kOnOwner) {
      return absl::InternalError("this call runs on the owner, but could not be forwarded");
    }
    ASSIGN_OR_RETURN(const std::unique_ptr<Relay> relay, call.Route());
    return relay == nullptr ? handle(call.hub()) : PassOn(*relay, request, reply);
  };
  return call.Finish(run());
}

}  // namespace ingot
