#include "client/formats/xml_batch.h"

#include <expat.h>

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "client/formats/characters.h"
#include "client/formats/entity_parts.h"
#include "client/formats/xml_escapes.h"

namespace ingot::formats {
namespace {

absl::string_view LocalName(absl::string_view name) { return name.substr(name.rfind(':') + 1); }

void ReadAttributes(const char** attributes, bool is_entity, XmlElement& element) {
  element.op.clear();
  element.grid.clear();
  element.other_attribute.clear();
  element.escaped = false;
  for (; *attributes != nullptr; attributes += 2) {
    const absl::string_view name = attributes[0];
    if (name == "op") {
      element.op = attributes[1];
    } else if (name == "grid" && is_entity) {
      element.grid = attributes[1];
    } else if (name == kXmlEscapedAttribute) {
      element.escaped = absl::string_view(attributes[1]) == "true";
    } else if (!absl::StartsWith(name, "xml") && !absl::StartsWith(name, "xsi:")) {
      element.other_attribute = attributes[0];
    }
  }
}

XmlBatch& BatchAt(void* self) { return *static_cast<XmlBatch*>(self); }

}  // namespace

XmlBatch::XmlBatch(Input& input, bool decoded)
    : input_(input), parser_(XML_ParserCreate(decoded ? "UTF-8" : nullptr), XML_ParserFree) {
  XML_SetUserData(parser_.get(), this);
  XML_SetElementHandler(
      parser_.get(),
      [](void* self, const char* name, const char** rest) { BatchAt(self).OnStart(name, rest); },
      [](void* self, const char*) { BatchAt(self).OnEnd(); });
  XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int size) {
    BatchAt(self).OnText(absl::string_view(text, size));
  });
  XML_SetStartDoctypeDeclHandler(
      parser_.get(), [](void* self, const char*, const char*, const char*, int) {
        BatchAt(self).Refuse("a DOCTYPE is not read; take it out, and spell out its entities");
      });
}

absl::Status XmlBatch::ReadStart() {
  while (tail_.empty()) RETURN_IF_ERROR(Next().status());
  head_ = std::string(text());
  if (absl::EndsWith(head_, "/>")) head_.erase(head_.size() - 2, 1);
  return absl::OkStatus();
}

absl::StatusOr<Step> XmlBatch::Next() {
  if (paused_) start_ = end_;
  while (!finished_) {
    SkipTo(start_);
    if (!paused_ && fed_ - skipped_ == std::ssize(input_.unread())) {
      if (input_.unread().size() > limits::kRowBytes) {
        return ErrorAt(input_.name(), input_.line(),
                       absl::StrCat(TooLongReason(), ", or an element is not closed"));
      }
      ASSIGN_OR_RETURN(const Step step, input_.ReadMore());
      if (step == Step::kWait) return step;
      input_ended_ = step == Step::kEnd;
    }
    RETURN_IF_ERROR(Parse());
    if (paused_) {
      SkipTo(start_);
      return Step::kGot;
    }
    finished_ = input_ended_;
  }
  return Step::kEnd;
}

// Goes on until a handler pauses, or all that has been read is used up.
absl::Status XmlBatch::Parse() {
  XML_Status status = XML_STATUS_OK;
  if (std::exchange(paused_, false)) {
    status = XML_ResumeParser(parser_.get());
  } else {
    const absl::string_view fresh = input_.unread().substr(fed_ - skipped_);
    fed_ += std::ssize(fresh);
    status = XML_Parse(parser_.get(), fresh.data(), static_cast<int>(fresh.size()), input_ended_);
  }
  return status == XML_STATUS_ERROR ? Explain() : absl::OkStatus();
}

absl::Status XmlBatch::Explain() const {
  RETURN_IF_ERROR(refusal_);
  const XML_Error code = XML_GetErrorCode(parser_.get());
  const int64_t at = std::max<int64_t>(XML_GetCurrentByteIndex(parser_.get()) - skipped_, 0);
  const absl::string_view rest = absl::ClippedSubstr(input_.unread(), at);
  const absl::string_view place = rest.substr(0, rest.find_first_of("\r\n"));
  std::string why =
      absl::StrCat("the XML is not well-formed at ", Quoted(place), ": ", XML_ErrorString(code));
  if (code == XML_ERROR_UNKNOWN_ENCODING || code == XML_ERROR_INCORRECT_ENCODING ||
      (code == XML_ERROR_INVALID_TOKEN && absl::StartsWith(MakeUtf8(place), "\uFFFD"))) {
    why = "name the file's encoding with --encoding, such as windows-1252 or utf-8";
  } else if (code == XML_ERROR_INVALID_TOKEN || code == XML_ERROR_UNDEFINED_ENTITY) {
    why += "; in text, write & as &amp; and < as &lt;";
  } else if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN) {
    why = fed_ == 0 ? "the file is empty" : "the XML is cut short: its batch does not end";
  }
  return ErrorAt(input_.name(), XML_GetCurrentLineNumber(parser_.get()), why);
}

void XmlBatch::SkipTo(int64_t position) {
  const absl::string_view done = input_.unread().substr(0, position - skipped_);
  input_.Skip(done.size(), std::count(done.begin(), done.end(), '\n'));
  skipped_ = position;
}

void XmlBatch::OnStart(absl::string_view name, const char** attributes) {
  if (tail_.empty()) return OnBatchStart(name, attributes);
  if (open_.empty()) {
    used_ = 0;
    start_ = XML_GetCurrentByteIndex(parser_.get());
    end_ = EventEnd();
    line_ = XML_GetCurrentLineNumber(parser_.get());
  }
  if (used_ == elements_.size()) elements_.emplace_back();
  XmlElement& element = elements_[used_];
  const absl::string_view local = LocalName(name);
  element.name.assign(local.data(), local.size());
  element.text.clear();
  ReadAttributes(attributes, /*is_entity=*/open_.empty(), element);
  open_.push_back(used_++);
}

void XmlBatch::OnBatchStart(absl::string_view name, const char** attributes) {
  if (!absl::EqualsIgnoreCase(LocalName(name), "batch")) {
    return Refuse(absl::StrCat("the outer element is ", Quoted(name),
                               R"(; put the entities in <batch src="SOURCE">)"));
  }
  for (; *attributes != nullptr; attributes += 2) {
    const absl::string_view attribute = attributes[0];
    if (attribute == "op") return Refuse("a batch has no op; put it on each entity");
    if (absl::EqualsIgnoreCase(attribute, "src")) source_ = std::string(Trim(attributes[1]));
  }
  tail_ = absl::StrCat("</", name, ">");
  Pause();
}

void XmlBatch::OnEnd() {
  if (open_.empty()) return;
  XmlElement& element = elements_[open_.back()];
  element.extent = used_ - open_.back();
  if (element.escaped) element.text = UnescapeXml(element.text);
  open_.pop_back();
  if (open_.empty()) Pause();
}

void XmlBatch::OnText(absl::string_view text) {
  if (!open_.empty()) {
    elements_[open_.back()].text.append(text.data(), text.size());
  } else if (Trim(text).empty()) {
    start_ = EventEnd();
  } else {
    Refuse(absl::StrCat(Quoted(Trim(text)), " is outside any entity"));
  }
}

int64_t XmlBatch::EventEnd() const {
  return XML_GetCurrentByteIndex(parser_.get()) + XML_GetCurrentByteCount(parser_.get());
}

void XmlBatch::Pause() {
  end_ = std::max(end_, EventEnd());
  paused_ = true;
  XML_StopParser(parser_.get(), /*resumable=*/XML_TRUE);
}

void XmlBatch::Refuse(absl::string_view why) {
  refusal_.Update(ErrorAt(input_.name(), XML_GetCurrentLineNumber(parser_.get()), why));
  XML_StopParser(parser_.get(), /*resumable=*/XML_FALSE);
}

}  // namespace ingot::formats
