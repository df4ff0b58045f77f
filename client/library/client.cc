#include "ingot/client.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"
#include "client/connection/connection.h"
#include "client/connection/retry.h"

namespace ingot::client {
namespace {

constexpr absl::Duration kMostPatience = absl::Hours(limits::kRequestIdHours / 2);

}  // namespace

Client::Client(std::string address, absl::Duration patience)
    : Client(std::move(address), {}, patience) {}

Client::Client(std::string address, Access access, absl::Duration patience)
    : address_(std::move(address)),
      access_(std::move(access)),
      patience_(std::min(patience, kMostPatience)) {}

Client::~Client() = default;

absl::StatusOr<v1::IncorporateResponse> Client::Incorporate(v1::IncorporateRequest request) {
  EnsureRequestId(request);
  v1::IncorporateResponse response;
  RETURN_IF_ERROR(Retry([&](const Connection& hub) -> absl::Status {
    ASSIGN_OR_RETURN(response, hub.Call<v1::IncorporateResponse>(request));
    return absl::OkStatus();
  }));
  return response;
}

absl::StatusOr<v1::Record> Client::GetRecord(absl::string_view domain, absl::string_view ref) {
  v1::GetRecordRequest request;
  request.set_domain(std::string(domain));
  request.set_ref(std::string(ref));
  v1::GetRecordResponse response;
  RETURN_IF_ERROR(Retry([&](const Connection& hub) -> absl::Status {
    ASSIGN_OR_RETURN(response, hub.Call<v1::GetRecordResponse>(request));
    return absl::OkStatus();
  }));
  return std::move(*response.mutable_record());
}

absl::Status Client::Retry(absl::FunctionRef<absl::Status(const Connection&)> attempt) {
  return RetryOutages(patience_, [&](bool) -> absl::Status {
    if (connection_ == nullptr) {
      ASSIGN_OR_RETURN(Connection dialled,
                       Connection::Dial(address_, {access_.token, access_.tls_folder}));
      connection_ = std::make_unique<Connection>(std::move(dialled));
    } else if (is_cut_off_) {
      connection_->Reconnect();
    }
    absl::Status status = attempt(*connection_);
    is_cut_off_ = IsOutage(status);
    return status;
  });
}

}  // namespace ingot::client
