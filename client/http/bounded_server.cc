#include "client/http/bounded_server.h"

#include <httplib.h>
#include <openssl/bio.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <string>
#include <type_traits>

#include "base/limits.h"

namespace ingot::http {
namespace {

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
    return BIO_read(chain_.get(), bytes, static_cast<int>(size));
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

 private:
  const int socket_;
  std::unique_ptr<BIO, void (*)(BIO*)> chain_;
  size_t line_bytes_ = 0;  // Since the last block.
};

template <class Base>
class BoundedServer : public Base {
 public:
  using Base::Base;

 private:
  bool process_and_close_socket(int socket) override {
    SSL_CTX* tls = nullptr;
    if constexpr (std::is_same_v<Base, httplib::SSLServer>) tls = this->ssl_context();
    BoundedStream stream(socket, tls);
    const bool is_stopping = this->svr_sock_ == INVALID_SOCKET;
    bool closed = false;
    // What is left of a refused body must not pass for a next request, nor an idle connection hold
    // a thread.
    return !is_stopping &&
           this->process_request(stream, /*close_connection=*/true, closed, nullptr);
  }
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
