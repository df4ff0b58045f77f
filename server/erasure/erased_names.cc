#include "server/erasure/erased_names.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace ingot {

ErasedNames::ErasedNames(const Footprint& footprint) {
  for (const ErasedName& name : footprint.names) {
    by_text_[name.text].push_back(&name);
    lengths_.insert(name.text.size());
  }
}

bool ErasedNames::HadAt(absl::string_view name, uint64_t sequence) const {
  const auto found = by_text_.find(name);
  return found != by_text_.end() && absl::c_any_of(found->second, [&](const ErasedName* each) {
           return each->first <= sequence && sequence <= each->last;
         });
}

bool ErasedNames::Has(absl::string_view name) const {
  const auto found = by_text_.find(name);
  return found != by_text_.end() &&
         absl::c_any_of(found->second, [](const ErasedName* each) { return !each->is_taken; });
}

size_t ErasedNames::NameAtStart(absl::string_view text) const {
  for (const size_t length : lengths_) {
    const bool ends_word =
        length == text.size() || (length < text.size() && !absl::ascii_isalnum(text[length]));
    if (ends_word && Has(text.substr(0, length))) return length;
  }
  return 0;
}

bool ErasedNames::Redact(std::string& text) const {
  if (!absl::StrContains(text, ':')) return false;
  bool found = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (at > 0 && absl::ascii_isalnum(text[at - 1])) continue;
    if (const size_t length = NameAtStart(absl::string_view(text).substr(at))) {
      text.replace(at, length, kErasedMark.data(), kErasedMark.size());
      found = true;
    }
  }
  return found;
}

}  // namespace ingot
