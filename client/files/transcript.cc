#include "client/files/transcript.h"

#include <cerrno>
#include <cstring>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "base/limits.h"
#include "base/nameless_file.h"
#include "base/status_macros.h"
#include "client/connection/pipeline.h"

namespace ingot::files {
namespace {

// The hub must still know the first request id when the replay reaches it.
constexpr absl::Duration kLongestReplayable = absl::Hours(limits::kRequestIdHours - 1);

absl::Status CannotGoOn(absl::string_view why) {
  return absl::FailedPreconditionError(
      absl::StrCat("the hub failed over, and the load cannot go on: ", why, "; run it again"));
}

}  // namespace

Transcript::Transcript() : start_(absl::Now()), file_(OpenNamelessFile(), std::fclose) {
  if (file_ == nullptr) NoteFailure();
}

void Transcript::Keep(const v1::IncorporateStreamRequest& batch) {
  const std::string bytes = batch.SerializeAsString();
  sizes_.push_back(bytes.size());
  if (!failure_.ok()) return;
  if (std::fseek(file_.get(), 0, SEEK_END) != 0 ||
      std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() ||
      std::fflush(file_.get()) != 0) {
    NoteFailure();
  }
}

absl::Status Transcript::Replay(client::Stream& stream) {
  if (sizes_.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(failure_);
  if (std::fseek(file_.get(), 0, SEEK_SET) != 0) return CannotGoOn(std::strerror(errno));
  if (absl::Now() > start_ + kLongestReplayable) return CannotGoOn("its request ids have expired");
  std::string bytes;
  v1::IncorporateStreamRequest batch;
  v1::IncorporateStreamResponse answer;
  for (const size_t size : sizes_) {
    bytes.resize(size);
    if (std::fread(bytes.data(), 1, size, file_.get()) != size || !batch.ParseFromString(bytes)) {
      return CannotGoOn("its copy of what it has sent cannot be read");
    }
    stream.Send(batch);
    RETURN_IF_ERROR(client::AwaitAnswer(stream, answer));
  }
  return absl::OkStatus();
}

void Transcript::NoteFailure() {
  failure_ =
      CannotGoOn(absl::StrCat("it could not copy what it sent to TMPDIR: ", std::strerror(errno)));
  file_.reset();
}

}  // namespace ingot::files
