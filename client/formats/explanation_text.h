// Why records are as they are, and why they do or do not match, laid out for people.
#pragma once

#include <string>

#include "ingot/v1/explanation.pb.h"
#include "ingot/v1/model.pb.h"
#include "ingot/v1/steward_service.pb.h"

namespace ingot::formats {

// Each field with its winner and its losers, then each link with what made it and its score.
std::string ExplanationText(const v1::ExplainResponse& explanation, const v1::Model& model);

// What stands in the way, then each rule with its comparisons, then the score with its shares.
std::string ComparisonText(const v1::Candidate& candidate);

}  // namespace ingot::formats
