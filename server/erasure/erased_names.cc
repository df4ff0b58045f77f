#include "server/erasure/erased_names.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/limits.h"
#include "server/hub/quarantine.h"

namespace ingot {
namespace {

bool StartsWord(absl::string_view text, size_t at) {
  return at == 0 || !absl::ascii_isalnum(text[at - 1]);
}

bool EndsWord(absl::string_view text, size_t length) {
  return length == text.size() || (length < text.size() && !absl::ascii_isalnum(text[length]));
}

}  // namespace

ErasedNames::ErasedNames(Transaction& txn, const Footprint& footprint) : txn_(txn) {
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
    if (EndsWord(text, length) && Has(text.substr(0, length))) return length;
  }
  return 0;
}

bool ErasedNames::IsWithinAnother(absl::string_view text, size_t at, size_t length) const {
  const size_t colon = text.find(':', at);
  const absl::string_view rest = text.substr(colon + 1);
  for (const v1::Source& each : txn_.schema().model().sources()) {
    const std::string& source = each.name();
    if (source.size() < colon - at || !absl::EndsWith(text.substr(0, colon), source) ||
        !StartsWord(text, colon - source.size())) {
      continue;
    }
    for (size_t size = at + length - colon - 1; size <= limits::kIdBytes; ++size) {
      const absl::string_view id = rest.substr(0, size);
      if (!EndsWord(rest, size) || source.size() + 1 + size == length) continue;
      if (txn_.index().Count(LinkKey(txn_.hasher(), source, id)) > 0 ||
          HasEntries(txn_, source, id)) {
        return true;
      }
    }
  }
  return false;
}

bool ErasedNames::Redact(std::string& text) const {
  if (!absl::StrContains(text, ':')) return false;
  bool found = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t length =
        StartsWord(text, at) ? NameAtStart(absl::string_view(text).substr(at)) : 0;
    if (length == 0 || IsWithinAnother(text, at, length)) continue;
    text.replace(at, length, kErasedMark.data(), kErasedMark.size());
    found = true;
  }
  return found;
}

}  // namespace ingot
