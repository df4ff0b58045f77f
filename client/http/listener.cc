#include "client/http/listener.h"

#include <httplib.h>
#include <sys/socket.h>

#include <atomic>
#include <thread>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/synchronization/mutex.h"
#include "base/address.h"
#include "base/limits.h"
#include "base/loopback.h"
#include "base/status_macros.h"
#include "client/formats/characters.h"
#include "client/http/bounded_server.h"

namespace ingot::http {
namespace {

// A larger body is held only for a caller that the hub knows.
constexpr uint64_t kUnscreenedBytes = 64 * limits::kKiB;
constexpr char kAnyPath[] = R"([\s\S]*)";

Request HeadOf(const httplib::Request& from) {
  Request request = {.method = from.method, .target = from.target};
  for (const auto& [name, value] : from.headers) {
    std::string& joined = request.headers[absl::AsciiStrToLower(name)];
    absl::StrAppend(&joined, joined.empty() ? "" : ",", value);
  }
  return request;
}

void Deliver(Response response, httplib::Response& to) {
  to.status = response.status;
  for (const auto& [name, value] : response.headers) {
    to.headers.erase(name);  // A default.
    to.set_header(name, value);
  }
  if (response.stream) {
    auto provide = [stream = std::move(response.stream)](size_t, httplib::DataSink& sink) {
      // An empty chunk would end the body.
      stream([&](absl::string_view part) {
        return part.empty() || sink.write(part.data(), part.size());
      });
      sink.done();
      return true;
    };
    return to.set_chunked_content_provider(response.type, std::move(provide));
  }
  if (!response.body.empty()) to.set_header("Content-Type", response.type);
  to.body = std::move(response.body);
}

// The library would cut any answer to a Range, compress it with Brotli at its slowest, and hold a
// form or the body of a PRI without bound. It has no setting for these, but the request that it
// lends is not const itself.
httplib::Server::HandlerResponse KeepPlain(const httplib::Request& lent, httplib::Response& to) {
  if (lent.method == "PRI") {
    to.status = 400;
    return httplib::Server::HandlerResponse::Handled;
  }
  auto& request = const_cast<httplib::Request&>(lent);
  request.ranges.clear();
  request.headers.erase("Accept-Encoding");
  if (request.is_multipart_form_data()) request.headers.erase("Content-Type");
  return httplib::Server::HandlerResponse::Unhandled;
}

// Gives the library's own refusals the form of ours.
void DescribeRefusal(const httplib::Request&, httplib::Response& response) {
  if (!response.body.empty()) return;
  const int status = response.status;
  Deliver(status == 500 ? ErrorResponse(absl::InternalError("the request could not be handled"))
                        : ErrorResponse(status, "INVALID_ARGUMENT",
                                        "the request is not well-formed HTTP, or its URL or a "
                                        "header is over 8 KiB; percent-encode any ? in a value"),
          response);
}

// A body takes many times its size once it is parsed, so only a few large ones are held at once.
class LargeBodies {
 public:
  // Waits for a place, which is free again when the result is dropped.
  std::shared_ptr<void> Admit() {
    const auto has_room = [this] { return held_ < limits::kHttpLargeBodies; };
    const absl::MutexLock lock(&mutex_, absl::Condition(&has_room));
    ++held_;
    return {this, [](LargeBodies* self) {
              const absl::MutexLock leaving(&self->mutex_);
              --self->held_;
            }};
  }

 private:
  absl::Mutex mutex_;
  size_t held_ = 0;
};

class HttplibListener : public Listener {
 public:
  explicit HttplibListener(Gateway& gateway)
      : gateway_(gateway), server_(MakeBoundedServer(gateway.protection().tls)) {
    server_->new_task_queue = [] { return new httplib::ThreadPool(limits::kHttpRequests); };
    // The default is SO_REUSEPORT, with which a second server would take half of the requests.
    server_->set_socket_options([this](int socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
      socket_ = socket;
    });
    server_->set_tcp_nodelay(true);
    server_->set_payload_max_length(limits::kHttpBodyBytes);
    server_->set_default_headers({{"X-Content-Type-Options", "nosniff"},
                                  {"Cache-Control", "no-cache"},
                                  {"Accept-Ranges", "none"}});
    server_->set_pre_routing_handler(KeepPlain);
    server_->set_error_handler(httplib::Server::Handler(DescribeRefusal));

    const auto bare = [this](const httplib::Request& from, httplib::Response& to) {
      Deliver(gateway_.Handle(HeadOf(from)), to);
    };
    const auto with_body = [this](const httplib::Request& from, httplib::Response& to,
                                  const httplib::ContentReader& read) {
      Deliver(ReadAndHandle(from, read, to), to);
    };
    server_->Get(kAnyPath, bare).Options(kAnyPath, bare);
    server_->Post(kAnyPath, with_body).Put(kAnyPath, with_body);
    server_->Patch(kAnyPath, with_body).Delete(kAnyPath, with_body);
  }

  ~HttplibListener() override {
    server_->stop();
    if (acceptor_.joinable()) acceptor_.join();
  }

  absl::Status Listen(const std::string& host, int port) {
    if (!server_->is_valid()) return absl::InvalidArgumentError("--tls has no usable certificate");
    const std::string name(absl::StripSuffix(absl::StripPrefix(host, "["), "]"));
    // A name with two addresses would let a second server take the same port on the other.
    server_->set_address_family(name == host ? AF_INET : AF_INET6);
    const int bound = port == 0                           ? server_->bind_to_any_port(name)
                      : server_->bind_to_port(name, port) ? port
                                                          : -1;
    // The library's own backlog is 5, which a burst of clients overflows.
    if (bound < 0 || listen(socket_, SOMAXCONN) != 0) {
      return absl::UnavailableError(
          absl::StrCat("cannot serve HTTP on ", host, ":", port,
                       "; is another program using that port? --http takes another, or `off`"));
    }
    address_ = absl::StrCat(host, ":", bound);
    acceptor_ = std::thread([this] {
      server_->listen_after_bind();
      ended_ = true;
    });
    while (!server_->is_running() && !ended_) std::this_thread::yield();  // Until stop() works.
    return absl::OkStatus();
  }

  const std::string& address() const override { return address_; }

 private:
  // The library's limit holds for a declared length only, not for chunks or what is unzipped.
  Response ReadAndHandle(const httplib::Request& from, const httplib::ContentReader& read,
                         const httplib::Response& verdict) {
    Request request = HeadOf(from);
    if (!from.has_header("Content-Length") && !from.has_header("Transfer-Encoding")) {
      return gateway_.Handle(request);
    }
    if (from.has_header("Content-Encoding") || from.has_header("Transfer-Encoding") ||
        from.get_header_value<uint64_t>("Content-Length") > kUnscreenedBytes) {
      if (const absl::Status refusal = gateway_.Screen(request); !refusal.ok()) {
        // Closing on unread bytes would reset the connection, and lose the answer.
        size_t left = limits::kHttpBodyBytes;
        read([&](const char*, size_t size) { return (left -= std::min(left, size)) > 0; });
        return ErrorResponse(refusal);
      }
    }
    bool fits = true;
    std::shared_ptr<void> place;
    const auto take = [&](const char* bytes, size_t size) {
      fits = request.body.size() + size <= limits::kHttpBodyBytes;
      if (!place && request.body.size() + size > limits::kHttpSmallBodyBytes) {
        place = large_bodies_.Admit();
      }
      if (fits) request.body.append(bytes, size);
      return fits;
    };
    if (read(take)) {
      Response response = gateway_.Handle(request);
      if (response.stream) {  // It may go on using the body.
        response.stream = [place, stream = std::move(response.stream)](auto send) { stream(send); };
      }
      return response;
    }
    if (fits && verdict.status != 413) {
      return ErrorResponse(absl::InvalidArgumentError("the body is cut short or badly encoded"));
    }
    return ErrorResponse(413, "LIMIT_EXCEEDED",
                         absl::StrCat("the body is over ", limits::kHttpBodyBytes / limits::kMiB,
                                      " MiB; send it in parts"));
  }

  Gateway& gateway_;
  const std::unique_ptr<httplib::Server> server_;
  LargeBodies large_bodies_;
  int socket_ = -1;
  std::string address_;
  std::atomic<bool> ended_ = false;
  std::thread acceptor_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Start(const std::string& address,
                                                          Gateway& gateway) {
  const std::optional<Address> parsed = Address::Parse(address);
  if (!parsed) {
    return absl::InvalidArgumentError(
        absl::StrCat("cannot serve HTTP on ", formats::Quoted(address),
                     ": give HOST:PORT, such as 127.0.0.1:7745, or `off`"));
  }
  if (!IsLoopbackHost(parsed->host) && !gateway.protection().is_full()) {
    return absl::FailedPreconditionError(absl::StrCat(
        "will not serve HTTP on ", address,
        " without --tls and a token, since it is not a loopback address; `ingot secure "
        "--host NAME` makes both"));
  }
  auto listener = std::make_unique<HttplibListener>(gateway);
  RETURN_IF_ERROR(listener->Listen(parsed->host, parsed->port));
  return listener;
}

}  // namespace ingot::http
