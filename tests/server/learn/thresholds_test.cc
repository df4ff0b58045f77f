#include "server/learn/thresholds.h"

#include <gtest/gtest.h>

namespace ingot::learn {
namespace {

// A hundred pairs that are as likely as not, and then a thousand unlikely ones.
Sample TwoBands() {
  Sample sample{.seekers = {Seeker()}};
  std::vector<Pair>& pairs = sample.seekers.front().pairs;
  pairs.assign(100, {.weight = 1, .score = -0.5, .belief = 0.4});
  pairs.insert(pairs.end(), 1000, {.weight = 1, .score = -3, .belief = 0.1});
  return sample;
}

TEST(ChooseReview, StopsAboveACrowdOfUnlikelyPairs) {
  const float review = ChooseReview(TwoBands(), /*link=*/0, /*matches=*/500);
  EXPECT_GT(review, -3);
  EXPECT_LT(review, -0.5);
}

TEST(ChooseReview, FilesNoCrowdWhereNothingMatched) {
  EXPECT_GT(ChooseReview(TwoBands(), /*link=*/0, /*matches=*/0), -0.5);
}

}  // namespace
}  // namespace ingot::learn
