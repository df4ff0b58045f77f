#include "client/cli/progress.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "client/formats/record_text.h"

namespace ingot::cli {
namespace {

constexpr int64_t kBarWidth = 30;
constexpr absl::Duration kRedraw = absl::Milliseconds(200);
constexpr char kClearLine[] = "\r\x1b[K";

}  // namespace

Progress::Progress(int64_t total_bytes)
    : total_bytes_(total_bytes),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      start_(absl::Now()),
      shown_at_(start_) {}

Progress::~Progress() {
  if (shown_at_ != start_) std::fputs(kClearLine, stderr);
}

void Progress::Show(int64_t bytes, int64_t entities) {
  const absl::Time now = absl::Now();
  if (!on_terminal_ || now - shown_at_ < kRedraw) return;
  shown_at_ = now;
  std::string bar;
  if (total_bytes_ > 0) {
    bytes = std::min(bytes, total_bytes_);
    bar = absl::StrFormat("[%-*s] %3d%%  ", kBarWidth,
                          std::string(bytes * kBarWidth / total_bytes_, '#'),
                          bytes * 100 / total_bytes_);
  }
  const int64_t rate = entities * 1000 / absl::ToInt64Milliseconds(now - start_);
  absl::FPrintF(stderr, "%s%s%s, %s/s", kClearLine, bar,
                formats::Count(entities, "entity", "entities"), formats::Grouped(rate));
}

}  // namespace ingot::cli
