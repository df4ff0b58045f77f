// A progress bar on standard error, if that is a terminal.
#pragma once

#include <cstdint>

#include "absl/time/time.h"

namespace ingot::cli {

// It appears only once the work has taken a moment, and leaves nothing behind.
class Progress {
 public:
  // With a `total_bytes` of 0 it shows a count and no bar.
  explicit Progress(int64_t total_bytes);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void Show(int64_t bytes, int64_t entities);

 private:
  const int64_t total_bytes_;
  const bool on_terminal_;
  const absl::Time start_;
  absl::Time shown_at_;
};

}  // namespace ingot::cli
