#include "client/formats/json_reader.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "client/formats/entity_parts.h"
#include "client/formats/json_parser.h"

namespace ingot::formats {
namespace {

constexpr size_t kUnknown = absl::string_view::npos;

// The length of the value that starts `text`, by its brackets alone, or kUnknown if it goes on.
size_t ValueLength(absl::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (in_string) {
      if (c == '\\') ++at;
      in_string = c != '"' && c != '\n';
    } else if (depth == 0 && at > 0 && (c == ',' || c == ']' || c == '\n')) {
      return at;
    } else if (c == '"') {
      in_string = true;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if ((c == '}' || c == ']') && --depth <= 0) {
      return at + 1;
    }
  }
  return kUnknown;
}

// One entity's text, which holds until the next is asked for.
struct Piece {
  Step step;
  absl::string_view text;
  int64_t line = 0;
  bool too_long = false;
};

absl::StatusOr<Piece> NextLine(Input& input) {
  while (true) {
    ASSIGN_OR_RETURN(const Input::Line line, input.PeekLine());
    if (line.step != Step::kGot) return Piece{line.step};
    Piece piece = {Step::kGot, absl::StripAsciiWhitespace(line.text), input.line(), line.too_long};
    input.SkipLine(line);
    if (!piece.text.empty() || piece.too_long) return piece;
  }
}

// Cuts out the values of an array, or values that follow one another.
class ValueSplitter {
 public:
  absl::StatusOr<Piece> Next(Input& input) {
    while (true) {
      SkipPunctuation(input);
      const absl::string_view text = input.unread();
      if (const size_t length = ValueLength(text); length != kUnknown) {
        Piece piece = {Step::kGot, text.substr(0, length), input.line()};
        input.Skip(length, std::count(piece.text.begin(), piece.text.end(), '\n'));
        return piece;
      }
      if (text.size() > limits::kRowBytes) {
        return ErrorAt(input.name(), input.line(),
                       absl::StrCat(TooLongReason(), ", or a bracket is not closed"));
      }
      ASSIGN_OR_RETURN(const Step step, input.ReadMore());
      if (step == Step::kEnd && (in_array_ || !input.unread().empty())) {
        return ErrorAt(input.name(), input.line(),
                       "the JSON is cut short, or a bracket or quote is not closed");
      }
      if (step != Step::kGot) return Piece{step};
    }
  }

 private:
  void SkipPunctuation(Input& input) {
    for (const char c : input.unread()) {
      if (c == (in_array_ ? ']' : '[')) {
        in_array_ = !in_array_;
      } else if (c != ',' && !absl::ascii_isspace(c)) {
        return;
      }
      input.Skip(1, c == '\n' ? 1 : 0);
    }
  }

  bool in_array_ = false;
};

// Whether each line is an entity. A first line that leaves its object open is a broken row if the
// next line starts another object, and the start of a longer one if not.
absl::StatusOr<bool> IsJsonLines(Input& input) {
  bool left_open = false;
  for (size_t offset = 0; offset <= limits::kRowBytes;) {
    ASSIGN_OR_RETURN(const Input::Line line, input.PeekLine(offset));
    if (line.step == Step::kEnd) break;
    offset += line.text.size();
    const absl::string_view text = absl::StripAsciiWhitespace(line.text);
    if (text.empty()) continue;
    if (left_open) return absl::StartsWith(line.text, "{");
    if (text.front() == '[') return false;
    if (line.too_long) break;
    if (text.front() != '{') continue;  // Such as a comment, which says nothing of the layout.
    if (const size_t length = ValueLength(text); length != kUnknown)
      return length == text.size() || text[length] != ',';
    left_open = true;
  }
  return true;
}

absl::Status CheckBrackets(Input& input) {
  ValueSplitter splitter;
  while (true) {
    ASSIGN_OR_RETURN(const Piece piece, splitter.Next(input));
    if (piece.step == Step::kEnd) return absl::OkStatus();
  }
}

class JsonReader : public EntityReader {
 public:
  JsonReader(Input& input, bool lines, const v1::Model& model, const ReadOptions& options)
      : input_(input),
        lines_(lines),
        parser_(model, WithSourceColumns(options, model, options.source)) {}

  absl::StatusOr<Step> Next(v1::Entity& entity) override {
    ASSIGN_OR_RETURN(const Piece piece, lines_ ? NextLine(input_) : splitter_.Next(input_));
    if (piece.step != Step::kGot) return piece.step;
    entity.set_line(piece.line);
    text_ = piece.text;
    if (piece.too_long) {
      MarkUnreadable(entity, piece.text, TooLongReason());
    } else if (const absl::Status read = parser_.ParseEntity(piece.text, entity); !read.ok()) {
      MarkUnreadable(entity, piece.text, read.message());
    }
    return Step::kGot;
  }

  absl::string_view RowText() const override { return text_; }

  Frame RowFrame() const override {
    return lines_ ? Frame{"", "\n", "\n"} : Frame{"[\n", ",\n", "\n]\n"};
  }

 private:
  Input& input_;
  const bool lines_;
  ValueSplitter splitter_;
  JsonParser parser_;
  absl::string_view text_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<EntityReader>> OpenJsonReader(Input& input, const v1::Model& model,
                                                             const ReadOptions& options) {
  ASSIGN_OR_RETURN(const bool lines, IsJsonLines(input));
  if (input.is_file()) {
    // Past a stray bracket no entity's start can be trusted, whereas a line stands alone.
    if (!lines) RETURN_IF_ERROR(CheckBrackets(input));
    RETURN_IF_ERROR(input.Rewind());
  }
  return std::make_unique<JsonReader>(input, lines, model, options);
}

}  // namespace ingot::formats
