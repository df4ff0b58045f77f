#include "client/cli/output.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "client/formats/characters.h"

namespace ingot::cli {
namespace {

absl::Status WriteError(absl::string_view name) {
  return absl::FailedPreconditionError(
      absl::StrCat("cannot write to ", name, ": ", std::strerror(errno)));
}

}  // namespace

Output::~Output() {
  if (owned_) close(descriptor_);
}

absl::Status Output::Open(const std::string& path) {
  if (path == "-") return absl::OkStatus();
  name_ = path;
  descriptor_ = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  owned_ = descriptor_ >= 0;
  return owned_ ? absl::OkStatus() : WriteError(name_);
}

absl::Status Output::Flush() {
  if (isatty(descriptor_) != 0) text_ = formats::PrintableLines(text_);
  absl::Status status;
  for (absl::string_view left = text_; !left.empty() && status.ok();) {
    const ssize_t written = write(descriptor_, left.data(), left.size());
    if (written >= 0) {
      left.remove_prefix(written);
    } else if (errno != EINTR) {
      status = WriteError(name_);
    }
  }
  text_.clear();
  return status;
}

void Say(absl::string_view message) {
  std::fprintf(stderr, "%s\n", formats::PrintableLines(message).c_str());
}

}  // namespace ingot::cli
