// cpp-httplib's server, with a bound on the lines that it reads.
#pragma once

#include <memory>

#include "base/tls.h"

namespace httplib {
class Server;
}

namespace ingot::http {

// The library holds any number of headers, of any length, before a handler hears of the request.
// This server stops reading at limits::kHttpHeadBytes. It keeps a connection for a next request
// if it has read the last one to its end, and has threads to spare.
std::unique_ptr<httplib::Server> MakeBoundedServer(const tls::Serving& serving);

}  // namespace ingot::http
