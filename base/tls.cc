#include "base/tls.h"

#include <cerrno>
#include <fstream>

#include "base/limits.h"

namespace ingot::tls {

absl::StatusOr<std::string> ReadCredential(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(limits::kMiB, '\0');
  file.read(text.data(), std::ssize(text));
  if (file.eof()) return text.substr(0, file.gcount());
  if (file) return absl::InvalidArgumentError(path + " is too large for a key or a certificate");
  return absl::ErrnoToStatus(errno, "cannot read " + path);
}

}  // namespace ingot::tls
