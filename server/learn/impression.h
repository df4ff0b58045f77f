// What a pair looks like before anything is learned, from the kinds of its fields alone. Training
// starts from this and is anchored by it.
#pragma once

#include <optional>

#include "server/learn/compare.h"

namespace ingot::learn {

struct Impression {
  // The similarity of its least alike title or organisation, if it has one.
  std::optional<float> title;
  // Nothing else that should agree is worse than a slip.
  bool flawless = true;
  // It has titles, which have little in common.
  bool unrelated = false;
  // It has a name, and all that should agree is equal.
  bool copy = true;
  // A name or a place's address differs, or over a third of what should agree does.
  bool doubtful = false;
  // Every name or a place's address differs, or over half of what should agree does.
  bool plainly_different = false;
};

Impression ImpressionOf(const Extractor& extractor, const Likenesses& likenesses);

}  // namespace ingot::learn
