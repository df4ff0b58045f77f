// A private certificate authority, and what it signs for one hub.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace ingot::cli {

inline constexpr int kCertificateDays = 825;  // The longest that all common clients accept.

// The files of base/tls.h in PEM, by name. The server's certificate is for `hosts`, which are
// names or IP addresses, and for loopback.
absl::StatusOr<std::map<std::string, std::string>> MakeCertificates(std::vector<std::string> hosts);

}  // namespace ingot::cli
