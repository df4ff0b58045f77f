// Routes that speak Protobuf's own JSON.
#include <memory>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/limits.h"
#include "client/formats/characters.h"
#include "client/http/conditions.h"
#include "client/http/handlers.h"
#include "client/http/proto_json.h"
#include "google/protobuf/empty.pb.h"
#include "google/protobuf/util/json_util.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::http {
namespace {

namespace protobuf = google::protobuf;

std::unique_ptr<protobuf::Message> NewMessage(const protobuf::Descriptor* type) {
  return std::unique_ptr<protobuf::Message>(
      protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

absl::StatusOr<const protobuf::MethodDescriptor*> FindUnaryMethod(const Call& call) {
  constexpr absl::string_view kPackage = "ingot.v1.";
  const std::string name = absl::StrCat(kPackage, absl::StripPrefix(call.Get("service"), kPackage),
                                        ".", call.Get("method"));
  const auto* method = protobuf::DescriptorPool::generated_pool()->FindMethodByName(name);
  if (method == nullptr) return absl::NotFoundError("there is no RPC " + formats::Quoted(name));
  if (method->client_streaming() || method->server_streaming()) {
    return absl::InvalidArgumentError(name + " streams, so it is served over gRPC only");
  }
  return method;
}

}  // namespace

absl::StatusOr<Response> GetModel(const Call& call) {
  ASSIGN_OR_RETURN(const auto request, call.Read<v1::GetModelRequest>());
  ASSIGN_OR_RETURN(const auto response, call.hub.Call<v1::GetModelResponse>(request));
  return MessageResponse(response.model());
}

absl::StatusOr<Response> ListVersions(const Call& call) {
  ASSIGN_OR_RETURN(const auto request, call.Read<v1::GetHistoryRequest>());
  v1::GetHistoryResponse whole;
  size_t bytes = 0;
  RETURN_IF_ERROR(
      call.hub.ForEach<v1::GetHistoryResponse>(request, [&](const v1::GetHistoryResponse& part) {
        whole.MergeFrom(part);
        return CheckHistoryFits(bytes += part.ByteSizeLong());
      }));
  return MessageResponse(whole);
}

absl::StatusOr<Response> CallRpc(const Call& call) {
  ASSIGN_OR_RETURN(const auto* method, FindUnaryMethod(call));
  if (call.request.body.size() > limits::kMessageBytes) {
    return ErrorResponse(413, "LIMIT_EXCEEDED",
                         absl::StrCat("the body of an RPC is at most ",
                                      limits::kMessageBytes / limits::kMiB, " MiB"));
  }
  const auto request = NewMessage(method->input_type());
  const auto parsed = protobuf::util::JsonStringToMessage(call.request.body, request.get());
  if (!parsed.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the body is not a ", method->input_type()->name(), ": ", parsed.message().as_string()));
  }
  ASSIGN_OR_RETURN(const std::string key, RequestId(call.request));
  if (const auto* id = method->input_type()->FindFieldByName("request_id"); id && !key.empty()) {
    request->GetReflection()->SetString(request.get(), id, key);
  }
  // An Empty keeps the answer as unknown fields, until it is read as its own type.
  ASSIGN_OR_RETURN(const auto answer, call.hub.Call<protobuf::Empty>(*request));
  const auto response = NewMessage(method->output_type());
  if (!response->ParseFromString(answer.SerializeAsString())) {
    return absl::InternalError("the hub's answer cannot be read");
  }
  return MessageResponse(*response);
}

}  // namespace ingot::http
