#include "client/formats/input.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/nameless_file.h"
#include "base/status_macros.h"
#include "client/formats/characters.h"
#include "client/formats/decoder.h"

namespace ingot::formats {
namespace {

constexpr int kQuietMilliseconds = 50;
constexpr absl::string_view kByteOrderMark = "\uFEFF";

// The first bytes of files that are often mistaken for plain text.
constexpr std::pair<absl::string_view, absl::string_view> kNotText[] = {
    {"\xFF\xFE", "is not UTF-8; give --encoding utf-16"},
    {"\xFE\xFF", "is not UTF-8; give --encoding utf-16"},
    {"PK\x03\x04", "is a workbook or a zip archive; save the sheet as CSV"},
    {"\xD0\xCF\x11", "is a workbook; save the sheet as CSV"},
    {"\x1F\x8B", "is compressed; pipe it through zcat and load -"},
};

absl::Status SystemError(absl::string_view what, absl::string_view name) {
  return absl::FailedPreconditionError(absl::StrCat(what, " ", name, ": ", std::strerror(errno)));
}

}  // namespace

absl::Status ErrorAt(absl::string_view file, int64_t line, absl::string_view message) {
  // A library's message may quote a part of a character.
  return absl::InvalidArgumentError(absl::StrCat(file, ", line ", line, ": ", MakeUtf8(message)));
}

absl::StatusOr<std::unique_ptr<Input>> Input::Open(const std::string& path,
                                                   const std::string& encoding) {
  const bool standard = path == "-";
  std::string name = standard ? "standard input" : MakeUtf8(path);
  File file(standard ? fdopen(dup(STDIN_FILENO), "r") : std::fopen(path.c_str(), "r"), std::fclose);
  if (file == nullptr) return SystemError("cannot open", name);
  std::unique_ptr<Input> input(new Input(std::move(name), std::move(file)));
  if (!encoding.empty()) {
    ASSIGN_OR_RETURN(input->decoder_, Decoder::Open(encoding));
  }
  return input;
}

// The readers check a file to its end and then rewind it, so the bytes become one, in memory.
absl::StatusOr<std::unique_ptr<Input>> Input::Hold(std::string name, absl::string_view bytes,
                                                   const std::string& encoding) {
  const int file = memfd_create("input", MFD_CLOEXEC);
  if (file < 0) return absl::ErrnoToStatus(errno, "cannot hold " + name);
  const absl::Cleanup closer = [file] { close(file); };
  if (write(file, bytes.data(), bytes.size()) != std::ssize(bytes)) {
    return absl::ResourceExhaustedError("there is no room to hold " + name);
  }
  ASSIGN_OR_RETURN(auto input, Open(absl::StrCat("/proc/self/fd/", file), encoding));
  input->name_ = std::move(name);
  return input;
}

Input::Input(std::string name, File file) : name_(std::move(name)), file_(std::move(file)) {
  struct stat about = {};
  is_file_ = fstat(fileno(file_.get()), &about) == 0 && S_ISREG(about.st_mode);
  if (!is_file_) return;
  origin_ = lseek(fileno(file_.get()), 0, SEEK_CUR);
  size_ = about.st_size - origin_;
}

Input::~Input() = default;

absl::StatusOr<Step> Input::ReadMore() {
  if (ended_) return Step::kEnd;
  text_.erase(0, std::exchange(skipped_, 0));
  do {
    pollfd wanted = {.fd = fileno(file_.get()), .events = POLLIN};
    if (!is_file_ && poll(&wanted, 1, kQuietMilliseconds) <= 0) return Step::kWait;
    std::array<char, 64 * limits::kKiB> bytes;
    const ssize_t count = read(wanted.fd, bytes.data(), bytes.size());
    if (count < 0) return SystemError("cannot read", name_);
    position_ += count;
    ended_ = count == 0;
    RETURN_IF_ERROR(Append(absl::string_view(bytes.data(), count)));
  } while (!started_ && !ended_ && text_.size() < kByteOrderMark.size());
  if (!std::exchange(started_, true)) RETURN_IF_ERROR(CheckStart());
  return Step::kGot;
}

absl::Status Input::Append(absl::string_view bytes) {
  if (decoder_ == nullptr) {
    text_.append(bytes.data(), bytes.size());
  } else if (!decoder_->Append(bytes, text_)) {
    return ErrorAt(name_, line_ + std::count(text_.begin(), text_.end(), '\n'),
                   "the text is not in the encoding that --encoding names");
  } else if (position_ == std::ssize(bytes) && absl::StartsWith(bytes, kByteOrderMark) &&
             !absl::StartsWith(text_, kByteOrderMark)) {
    return ErrorAt(name_, 1, "its first bytes say that it is UTF-8, which --encoding contradicts");
  }
  return absl::OkStatus();
}

absl::Status Input::CheckStart() {
  for (const auto& [start, advice] : kNotText) {
    if (absl::StartsWith(text_, start)) {
      return absl::InvalidArgumentError(absl::StrCat(name_, " ", advice));
    }
  }
  if (absl::StrContains(text_.substr(0, 2), '\0')) {
    return ErrorAt(name_, 1, "the text is not UTF-8; give --encoding, such as utf-16le");
  }
  if (absl::StartsWith(text_, kByteOrderMark)) skipped_ = kByteOrderMark.size();
  return absl::OkStatus();
}

// The offset in unread() just past the next line end, or npos if more must be read to know.
size_t Input::FindLineEnd(size_t offset) const {
  const absl::string_view text = unread();
  for (size_t at = offset; at < text.size(); ++at) {
    at += std::strcspn(text.data() + at, "\r\n");  // It also stops at a NUL, as at the end.
    if (at == text.size()) break;
    if (text[at] == '\n') return at + 1;
    if (text[at] == '\r' && at + 1 < text.size()) return at + (text[at + 1] == '\n' ? 2 : 1);
  }
  return ended_ ? text.size() : absl::string_view::npos;
}

absl::StatusOr<Input::Line> Input::PeekLine(size_t offset) {
  while (true) {
    const size_t end = FindLineEnd(offset);
    if (end != absl::string_view::npos) {
      if (std::exchange(in_long_line_, false)) {
        Skip(end, 1);
        continue;
      }
      return Line{end == offset ? Step::kEnd : Step::kGot, unread().substr(offset, end - offset)};
    }
    if (in_long_line_) {
      // The last byte stays, since it may be half of a line end.
      Skip(std::max<size_t>(unread().size(), 1) - 1, 0);
    } else if (unread().size() - offset > limits::kRowBytes) {
      return Line{Step::kGot, unread().substr(offset, limits::kRowBytes), true};
    }
    ASSIGN_OR_RETURN(const Step step, ReadMore());
    if (step == Step::kWait) return Line{step};
  }
}

void Input::Skip(size_t bytes, int64_t lines) {
  skipped_ += bytes;
  line_ += lines;
}

void Input::SkipLine(const Line& first) {
  in_long_line_ = first.too_long;
  Skip(first.text.size(), first.too_long ? 0 : 1);
}

absl::Status Input::Spool() {
  if (is_file_) return absl::OkStatus();
  File copy(OpenNamelessFile(), std::fclose);
  if (copy == nullptr) return SystemError("cannot make a temporary copy of", name_);
  for (Step step = Step::kGot; step != Step::kEnd;) {
    const absl::string_view text = unread();
    if (std::fwrite(text.data(), 1, text.size(), copy.get()) != text.size() ||
        std::fflush(copy.get()) != 0) {
      return SystemError("cannot write a temporary copy of", name_);
    }
    size_ += static_cast<int64_t>(text.size());
    Skip(text.size(), std::count(text.begin(), text.end(), '\n'));
    ASSIGN_OR_RETURN(step, ReadMore());
  }
  file_ = std::move(copy);
  decoder_.reset();
  is_file_ = true;
  return Rewind();
}

absl::Status Input::Rewind() {
  if (lseek(fileno(file_.get()), origin_, SEEK_SET) < 0) return SystemError("cannot rewind", name_);
  if (decoder_ != nullptr) decoder_->Reset();
  text_.clear();
  text_.shrink_to_fit();  // Many files may be waiting for their turn.
  skipped_ = 0;
  position_ = 0;
  line_ = 1;
  started_ = ended_ = in_long_line_ = false;
  return absl::OkStatus();
}

bool Input::IsSameFile(const std::string& path) const {
  struct stat own = {};
  struct stat other = {};
  return fstat(fileno(file_.get()), &own) == 0 && stat(path.c_str(), &other) == 0 &&
         own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

}  // namespace ingot::formats
