// Where to link and where to review, from how the sampled pairs score.
#pragma once

#include "server/learn/sample.h"

namespace ingot::learn {

// Whether titles come in families that differ by a model number or a size, and no gap in the scores
// parts their members from the `matches`.
bool SiblingsBlurMatches(const Population& population, const Sample& sample, double matches);

// The least score, up to `link`, from which a good share of the pairs below `link` should be
// matches. However they score, no more are expected there than the `matches` that were found.
float ChooseReview(const Sample& sample, float link, double matches);

}  // namespace ingot::learn
