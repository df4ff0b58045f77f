// Where a server listens.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/numbers.h"

namespace ingot {

struct Address {
  // None unless `text` is HOST:PORT.
  static std::optional<Address> Parse(const std::string& text) {
    const size_t colon = text.rfind(':');
    uint32_t port = 0;
    if (colon == std::string::npos || colon == 0 ||
        !absl::SimpleAtoi(text.substr(colon + 1), &port) || port > UINT16_MAX) {
      return std::nullopt;
    }
    return Address{text.substr(0, colon), static_cast<int>(port)};
  }

  std::string host;  // As in a URL: a name, an IPv4 address, or an IPv6 one in brackets.
  int port = 0;
};

}  // namespace ingot
