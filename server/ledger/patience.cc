#include "server/ledger/patience.h"

#include <atomic>
#include <thread>

#include "server/ledger/learned_model.h"

namespace ingot {
namespace {

// Thrown through the learner, whose steps each count on all tasks of the one before.
struct Abandoned {
  absl::Status reason;
};

}  // namespace

absl::Status LearnWhileAwaited(const Caller& caller,
                               absl::FunctionRef<absl::Status(const learn::Runner&)> work) {
  const auto runner = [&](size_t tasks, absl::FunctionRef<void(size_t)> task) {
    const std::thread::id asker = std::this_thread::get_id();
    absl::Status waiting = caller.CheckWaiting();
    std::atomic<bool> gone = !waiting.ok();
    RunOnAllCores(tasks, [&](size_t each) {
      if (gone) return;
      task(each);
      if (std::this_thread::get_id() != asker) return;
      waiting = caller.CheckWaiting();
      gone = !waiting.ok();
    });
    if (gone) throw Abandoned{waiting};
  };
  try {
    return work(runner);
  } catch (const Abandoned& abandoned) {
    return abandoned.reason;
  }
}

}  // namespace ingot
