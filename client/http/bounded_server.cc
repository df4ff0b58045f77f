#include "client/http/bounded_server.h"

#include <httplib.h>
#include <openssl/bio.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>

#include <atomic>
#include <optional>
#include <string>
#include <type_traits>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"

namespace ingot::http {
namespace {

// Each holds a thread while it waits for a next request, so the other threads must be enough.
constexpr size_t kKeptConnections = limits::kHttpRequests / 2;
constexpr int kIdleSeconds = 5;
constexpr int kStopCheckMilliseconds = 50;

// The length of the body, unless a proxy might read the head otherwise than the library does.
std::optional<size_t> PlainBodyLength(const httplib::Request& request) {
  for (const auto& [name, value] : request.headers) {
    if (name.find_first_of(" \t") != std::string::npos) return std::nullopt;
  }
  const size_t lengths = request.get_header_value_count("Content-Length");
  size_t length = 0;
  if (request.has_header("Transfer-Encoding") || lengths > 1 ||
      (lengths == 1 && !absl::SimpleAtoi(request.get_header_value("Content-Length"), &length))) {
    return std::nullopt;
  }
  return length;
}

// An accepted socket, which it closes. The library has set its timeouts.
class BoundedStream : public httplib::Stream {
 public:
  // `tls` is null for plain HTTP.
  BoundedStream(int socket, SSL_CTX* tls)
      : socket_(socket), chain_(BIO_new(BIO_f_buffer()), BIO_free_all) {
    if (tls != nullptr) BIO_push(chain_.get(), BIO_new_ssl(tls, /*client=*/0));
    BIO_push(chain_.get(), BIO_new_socket(socket, BIO_CLOSE));
  }
  ~BoundedStream() override {
    chain_.reset();
    ERR_clear_error();  // Or the thread's next connection would find them.
  }

  // The library reads lines a byte at a time, and bodies in blocks.
  ssize_t read(char* bytes, size_t size) override {
    line_bytes_ = size == 1 ? line_bytes_ + 1 : 0;
    if (line_bytes_ > limits::kHttpHeadBytes) return -1;
    const int count = BIO_read(chain_.get(), bytes, static_cast<int>(size));
    if (count <= 0) return count;
    if (unread_body_) {
      *unread_body_ -= count;
    } else {
      // The library passes over a header that ends without a carriage return.
      has_bare_line_ |= *bytes == '\n' && last_byte_ != '\r';
      last_byte_ = *bytes;
    }
    return count;
  }
  // Past the buffer, so that nothing waits in it.
  ssize_t write(const char* bytes, size_t size) override {
    size_t all = 0;
    for (size_t part = 0; all < size; all += part) {
      if (BIO_write_ex(BIO_next(chain_.get()), bytes + all, size - all, &part) != 1) return -1;
    }
    return static_cast<ssize_t>(all);
  }

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  void get_remote_ip_and_port(std::string&, int&) const override {}
  void get_local_ip_and_port(std::string&, int&) const override {}
  int socket() const override { return socket_; }

  void StartHead() {
    line_bytes_ = 0;
    unread_body_.reset();
  }
  void StartBody(const httplib::Request& head) {
    if (!has_bare_line_) unread_body_ = PlainBodyLength(head);
  }
  // What is left of a refused body must not pass for a next request.
  bool IsAtEndOfRequest() const { return unread_body_ == 0; }

  // True for the client's hanging up too.
  bool HasInputWithin(int milliseconds) {
    pollfd input = {.fd = socket_, .events = POLLIN};
    return BIO_pending(chain_.get()) > 0 || poll(&input, 1, milliseconds) > 0;
  }

 private:
  const int socket_;
  std::unique_ptr<BIO, void (*)(BIO*)> chain_;
  size_t line_bytes_ = 0;  // Since the last block.
  char last_byte_ = 0;
  bool has_bare_line_ = false;
  std::optional<size_t> unread_body_;  // Nothing within a head, or if its end is in doubt.
};

// The connection of this thread: the library tells a handler nothing of it.
struct Served {
  const BoundedStream* stream = nullptr;
  bool goes_on = false;  // Cleared for good by any answer that says `Connection: close`.
};
thread_local Served served;

void AnnounceEnd(const httplib::Request& request, httplib::Response& response) {
  served.goes_on &= served.stream->IsAtEndOfRequest() && request.version == "HTTP/1.1" &&
                    !absl::EqualsIgnoreCase(request.get_header_value("Connection"), "close");
  response.headers.erase("Connection");
  response.headers.erase("Keep-Alive");  // The library's names a limit on requests.
  if (served.goes_on) {
    response.set_header("Keep-Alive", absl::StrCat("timeout=", kIdleSeconds));
  } else {
    response.set_header("Connection", "close");
  }
}

template <class Base>
class BoundedServer : public Base {
 public:
  template <class... Arguments>
  explicit BoundedServer(Arguments... arguments) : Base(arguments...) {
    this->set_post_routing_handler(AnnounceEnd);
  }

 private:
  bool process_and_close_socket(int socket) override {
    SSL_CTX* tls = nullptr;
    if constexpr (std::is_same_v<Base, httplib::SSLServer>) tls = this->ssl_context();
    BoundedStream stream(socket, tls);
    const bool is_kept = ++kept_ <= kKeptConnections;
    if (!is_kept) --kept_;
    served = {.stream = &stream, .goes_on = is_kept};
    while (Answer(stream) && served.goes_on && AwaitRequest(stream)) {
    }
    if (is_kept) --kept_;
    return true;
  }

  bool Answer(BoundedStream& stream) {
    stream.StartHead();
    bool closed = false;  // AnnounceEnd decides that.
    return !IsStopping() &&
           this->process_request(stream, /*close_connection=*/false, closed,
                                 [&](httplib::Request& head) { stream.StartBody(head); });
  }

  bool AwaitRequest(BoundedStream& stream) const {
    for (int left = kIdleSeconds * 1000; left > 0 && !IsStopping();
         left -= kStopCheckMilliseconds) {
      if (stream.HasInputWithin(kStopCheckMilliseconds)) return true;
    }
    return false;
  }

  bool IsStopping() const { return this->svr_sock_ == INVALID_SOCKET; }

  std::atomic<size_t> kept_ = 0;
};

}  // namespace

std::unique_ptr<httplib::Server> MakeBoundedServer(const tls::Serving& serving) {
  if (!serving.on()) return std::make_unique<BoundedServer<httplib::Server>>();
  const std::string authority = serving.Path(tls::kAuthority);
  return std::make_unique<BoundedServer<httplib::SSLServer>>(
      serving.Path(tls::kServer).c_str(), serving.Path(tls::kServerKey).c_str(),
      serving.mutual ? authority.c_str() : nullptr);
}

}  // namespace ingot::http
