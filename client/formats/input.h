// A file or standard input as UTF-8 text, read a piece at a time.
#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace ingot::formats {

// What came of an attempt to read.
enum class Step {
  kGot,
  kWait,  // A pipe has been quiet for a moment. The caller may do other work, and then ask again.
  kEnd,
};

// INVALID_ARGUMENT, with the file and the line before the message.
absl::Status ErrorAt(absl::string_view file, int64_t line, absl::string_view message);

class Decoder;

// Views into the text hold until the next call that reads.
class Input {
 public:
  struct Line {
    Step step;
    absl::string_view text;  // With its line end, which is LF, CRLF or CR.
    bool too_long = false;   // It goes on past limits::kRowBytes, and `text` is its start.
  };

  // `path` is `-` for standard input. With no `encoding` the bytes pass unchecked. A byte-order
  // mark is dropped.
  static absl::StatusOr<std::unique_ptr<Input>> Open(const std::string& path,
                                                     const std::string& encoding);
  // The same for bytes that are at hand. `name` stands for a path.
  static absl::StatusOr<std::unique_ptr<Input>> Hold(std::string name, absl::string_view bytes,
                                                     const std::string& encoding);
  ~Input();

  // What has been read and not yet skipped, and the number of its first line.
  absl::string_view unread() const { return absl::string_view(text_).substr(skipped_); }
  int64_t line() const { return line_; }

  // Adds to unread().
  absl::StatusOr<Step> ReadMore();
  // The line that starts `offset` bytes into unread().
  absl::StatusOr<Line> PeekLine(size_t offset = 0);
  // Drops the start of unread(), which holds this many line ends.
  void Skip(size_t bytes, int64_t lines);
  // Drops the first line, all of it even if it is too long.
  void SkipLine(const Line& first);

  // Makes Rewind possible, by copying a pipe to a private, nameless file. Call it before any Skip.
  absl::Status Spool();
  absl::Status Rewind();
  bool is_file() const { return is_file_; }

  const std::string& name() const { return name_; }
  bool IsSameFile(const std::string& path) const;
  int64_t size() const { return size_; }  // In bytes; 0 for a pipe.
  int64_t position() const { return position_; }

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  Input(std::string name, File file);
  absl::Status Append(absl::string_view bytes);
  absl::Status CheckStart();
  size_t FindLineEnd(size_t offset) const;

  std::string name_;
  File file_;
  std::unique_ptr<Decoder> decoder_;
  bool is_file_ = false;
  int64_t origin_ = 0;  // Standard input may be a file that is partly read.
  int64_t size_ = 0;
  int64_t position_ = 0;

  std::string text_;
  size_t skipped_ = 0;
  int64_t line_ = 1;
  bool started_ = false;
  bool ended_ = false;
  bool in_long_line_ = false;
};

}  // namespace ingot::formats
