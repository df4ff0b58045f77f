#include <array>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "ingot/v1/hub_service.pb.h"
#include "server/access/policy.h"

namespace ingot {
namespace {

using google::protobuf::DynamicCastToGenerated;
using google::protobuf::Message;

// In the order of Role.
constexpr std::array kRoleNames = {"no role", "reader", "source", "steward", "admin"};

absl::Status CheckRole(const Policy& policy, const Caller& caller, const std::string& domain) {
  const auto suffices = [&](const Grant& grant) { return grant.role >= policy.role; };
  std::string where;
  switch (policy.scope) {
    case Scope::kDomain:
      if (suffices(caller.In(domain))) return absl::OkStatus();
      where = absl::StrCat("\"", Shorten(domain, limits::kNameBytes), "\"");
      break;
    case Scope::kSomeDomain:
      if (absl::c_any_of(caller.grants, suffices)) return absl::OkStatus();
      where = "some domain";
      break;
    case Scope::kWholeHub:
    case Scope::kEmbedded:
      if (caller.InEveryDomain() >= policy.role) return absl::OkStatus();
      where = "every domain";
      break;
    case Scope::kAnyone:
      return absl::OkStatus();
  }
  return absl::PermissionDeniedError(absl::StrCat(
      policy.method, " needs the role ", kRoleNames.at(static_cast<size_t>(policy.role)), " in ",
      where, ", which the token ", caller.name, " lacks"));
}

absl::Status HoldToSource(const Caller& caller, v1::IncorporateRequest& batch) {
  const Grant& grant = caller.In(batch.domain());
  if (grant.role != Role::kSource) return absl::OkStatus();
  if (batch.source().empty()) batch.set_source(grant.source);
  const auto is_own = [&](const v1::Entity& entity) {
    return entity.source().empty() || entity.source() == grant.source;
  };
  if (batch.source() == grant.source && absl::c_all_of(batch.entities(), is_own)) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError(absl::StrCat("the token ", caller.name, " writes only as ",
                                                  grant.source,
                                                  ", and this batch names another source"));
}

void Sign(const std::string& name, Message& request) {
  const auto& type = *request.GetDescriptor();
  const auto& reflection = *request.GetReflection();
  if (const auto* actor = type.FindFieldByName("actor"))
    reflection.SetString(&request, actor, name);
  if (const auto* decision = type.FindFieldByName("decision")) {
    Sign(name, *reflection.MutableMessage(&request, decision));
  }
}

}  // namespace

std::string DomainOf(const Message& request) {
  if (const auto* apply = DynamicCastToGenerated<v1::ApplyModelRequest>(&request)) {
    return apply->model().domain();
  }
  if (const auto* stream = DynamicCastToGenerated<v1::IncorporateStreamRequest>(&request)) {
    return stream->batch().domain();
  }
  const auto* field = request.GetDescriptor()->FindFieldByName("domain");
  return field == nullptr ? "" : request.GetReflection()->GetString(request, field);
}

absl::Status Authorise(const Policy& policy, const Caller& caller, Message& request) {
  RETURN_IF_ERROR(CheckRole(policy, caller, DomainOf(request)));
  if (caller.name.empty()) return absl::OkStatus();
  Sign(caller.name, request);
  if (auto* stream = DynamicCastToGenerated<v1::IncorporateStreamRequest>(&request)) {
    return HoldToSource(caller, *stream->mutable_batch());
  }
  auto* batch = DynamicCastToGenerated<v1::IncorporateRequest>(&request);
  return batch == nullptr ? absl::OkStatus() : HoldToSource(caller, *batch);
}

}  // namespace ingot
