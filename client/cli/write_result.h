// Tells what came of one write, and how to go on from there.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/cli/command.h"
#include "ingot/v1/entity.pb.h"

namespace ingot::cli {

// Whether the result's notice is about a review.
bool FilesReview(const v1::EntityResult& result);

// The sentence that leads to the review queue.
std::string ReviewHint(absl::string_view domain);

// Prints the result, and gives the exit status that goes with it.
absl::StatusOr<Exit> PrintResult(Context& context, const v1::Entity& entity,
                                 const v1::EntityResult& result);

}  // namespace ingot::cli
