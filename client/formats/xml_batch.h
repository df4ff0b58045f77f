// Splits an XML batch into the elements of its entities. It needs no model.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/formats/input.h"

struct XML_ParserStruct;

namespace ingot::formats {

// Elements lie in the order of their start tags, so each is followed by all that is inside it.
struct XmlElement {
  std::string name;  // Without a namespace's prefix.
  std::string text;  // Its own, with any white space around its children.
  std::string op;
  std::string grid;             // On an entity: Boomi's name for `_record`.
  std::string other_attribute;  // The name of one that means nothing here.
  bool escaped = false;
  size_t extent = 1;  // Counts itself and all inside it.

  bool has_children() const { return extent > 1; }
  const XmlElement* first_child() const { return this + 1; }
  // Its next sibling, or the end of its parent's children.
  const XmlElement* after() const { return this + extent; }
};

// It holds one entity at a time. A document type is refused, and with it every entity that could
// expand or reach outside the file.
class XmlBatch {
 public:
  // With `decoded`, the text is UTF-8 whatever it declares. `input` must outlive the batch.
  XmlBatch(Input& input, bool decoded);

  // Reads up to the end of the batch's start tag. Call it once, before Next.
  absl::Status ReadStart();
  const std::string& source() const { return source_; }
  // The text before the entities, and the end tag that goes after them.
  const std::string& head() const { return head_; }
  const std::string& tail() const { return tail_; }

  // On kGot, these describe the entity until the next call. XML that is not well-formed is an
  // error, since nothing after it can be trusted.
  absl::StatusOr<Step> Next();
  const XmlElement& entity() const { return elements_.front(); }
  absl::string_view text() const { return input_.unread().substr(0, end_ - start_); }
  int64_t line() const { return line_; }

 private:
  absl::Status Parse();
  absl::Status Explain() const;
  void SkipTo(int64_t position);
  void OnStart(absl::string_view name, const char** attributes);
  void OnBatchStart(absl::string_view name, const char** attributes);
  void OnEnd();
  void OnText(absl::string_view text);
  int64_t EventEnd() const;
  void Pause();
  void Refuse(absl::string_view why);

  Input& input_;
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_ParserStruct*)> parser_;
  absl::Status refusal_;
  bool paused_ = false;
  bool input_ended_ = false;
  bool finished_ = false;

  // Positions in the text. What lies before `start_` is needed no more.
  int64_t skipped_ = 0;
  int64_t fed_ = 0;
  int64_t start_ = 0;
  int64_t end_ = 0;
  int64_t line_ = 1;

  std::string source_;
  std::string head_;
  std::string tail_;
  std::vector<XmlElement> elements_;  // The first `used_`; the others keep their memory.
  size_t used_ = 0;
  std::vector<size_t> open_;
};

}  // namespace ingot::formats
