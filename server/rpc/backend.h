// What the gRPC services share with the server that runs them.
#pragma once

#include <atomic>
#include <functional>

#include "absl/synchronization/mutex.h"
#include "server/access/tokens.h"
#include "server/hub/domains.h"
#include "server/monitor/log.h"
#include "server/monitor/metrics.h"
#include "server/query/query_cache.h"

namespace ingot {

class Router;
namespace cluster {
class Node;
}

struct Backend {
  Domains& domains;
  // A hub inside a command serves that command alone, which could read its files anyway.
  bool embedded = false;
  Log log;
  // A call may fail because the hub can no longer write, which its health should then show.
  std::function<void()> after_failure;
  // Both are null unless the hub is shared.
  cluster::Node* node = nullptr;
  Router* router = nullptr;

  Tokens tokens{domains};
  Metrics metrics;
  QueryCache queries;
  std::atomic<size_t> read_streams = 0;
  std::atomic<size_t> learn_streams = 0;

  // Also guards the state of each stream of writes, so that all wake when the server stops.
  absl::Mutex mutex;
  bool stopping ABSL_GUARDED_BY(mutex) = false;
  size_t write_streams ABSL_GUARDED_BY(mutex) = 0;
  size_t unanswered_bytes ABSL_GUARDED_BY(mutex) = 0;  // Of the batches of those streams.
};

}  // namespace ingot
