// The folder of `--tls`: making one under a private authority, and saying what is wrong with one.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "base/tls.h"

namespace ingot::cli {

inline constexpr int kCertificateDays = 825;  // The longest that all common clients accept.

// The files of base/tls.h in PEM, by name. The server's certificate is for `hosts`, which are
// names or IP addresses, and for loopback.
absl::StatusOr<std::map<std::string, std::string>> MakeCertificates(std::vector<std::string> hosts);

// gRPC does not say why it cannot use a file. These name the file, and its fault.
//
// Gives the time at which the server's certificate expires.
absl::StatusOr<absl::Time> CheckServerFiles(const tls::Serving& serving);
absl::Status CheckClientFiles(const std::string& folder);

}  // namespace ingot::cli
