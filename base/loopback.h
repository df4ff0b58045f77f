// Addresses that stay on this machine.
#pragma once

#include <arpa/inet.h>
#include <netinet/in.h>

#include <string>

namespace ingot {

// `host` is as in a URL: a name, an IPv4 address, or an IPv6 one in brackets.
inline bool IsLoopbackHost(const std::string& host) {
  in_addr address{};
  return host == "localhost" || host == "[::1]" ||
         (inet_pton(AF_INET, host.c_str(), &address) == 1 &&
          ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET);
}

}  // namespace ingot
