// How the caller lends its threads. This library starts none.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "absl/functional/function_ref.h"

namespace ingot::learn {

// Calls `task` once with each number below `tasks`, in any order and on any threads, and returns
// when all are done. Results never depend on the runner.
using Runner = std::function<void(size_t tasks, absl::FunctionRef<void(size_t)> task)>;

inline void RunInOrder(size_t tasks, absl::FunctionRef<void(size_t)> task) {
  for (size_t i = 0; i < tasks; ++i) task(i);
}

// Calls `step` with each number below `size`, many to a task.
inline void RunEach(const Runner& runner, size_t size, absl::FunctionRef<void(size_t)> step) {
  constexpr size_t kStepsPerTask = 256;
  runner((size + kStepsPerTask - 1) / kStepsPerTask, [&](size_t task) {
    const size_t end = std::min(size, (task + 1) * kStepsPerTask);
    for (size_t i = task * kStepsPerTask; i < end; ++i) step(i);
  });
}

}  // namespace ingot::learn
