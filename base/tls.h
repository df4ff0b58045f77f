// The folder of PEM files that `--tls` names, for both sides. docs/access.md describes it.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace ingot::tls {

inline constexpr char kAuthority[] = "ca.pem";
inline constexpr char kAuthorityKey[] = "ca.key";
inline constexpr char kServer[] = "server.pem";
inline constexpr char kServerKey[] = "server.key";
inline constexpr char kClient[] = "client.pem";
inline constexpr char kClientKey[] = "client.key";

// How a server is secured.
struct Serving {
  std::string folder;   // Empty for no TLS.
  bool mutual = false;  // Whether clients need a certificate that kAuthority has signed.

  bool on() const { return !folder.empty(); }
  std::string Path(const char* file) const { return folder + "/" + file; }
};

// The text of a small file that holds a certificate, a key or a token. Errors name the path.
absl::StatusOr<std::string> ReadCredential(const std::string& path);

}  // namespace ingot::tls
