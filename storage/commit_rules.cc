#include "storage/commit_rules.h"

#include "absl/strings/str_cat.h"

namespace ingot::storage {

absl::Status CheckCommit(uint64_t current, uint64_t expected, uint64_t next, const Batch& batch) {
  if (current != expected) {
    return absl::AbortedError(absl::StrCat("another writer got in: the store is at sequence ",
                                           current, ", not ", expected));
  }
  if (next <= expected) {
    return absl::InvalidArgumentError(
        absl::StrCat("a commit cannot move the sequence from ", expected, " to ", next));
  }
  return CheckKeys(batch);
}

absl::Status CheckKeys(const Batch& batch) {
  for (const Batch::Change& change : batch.changes) {
    if (change.key < kLowestKey || change.key >= kPastHighestKey) {
      return absl::InvalidArgumentError("a key cannot be empty or start with the byte 0 or 255");
    }
  }
  return absl::OkStatus();
}

absl::Status CatalogNotEmpty() {
  return absl::FailedPreconditionError("the target already holds data; a copy needs an empty one");
}

absl::Status BegunTwice(absl::string_view domain) {
  return absl::InvalidArgumentError(absl::StrCat("the copy holds ", domain, " twice"));
}

absl::Status NothingBegun() {
  return absl::InvalidArgumentError("the copy holds data before the name of its store");
}

}  // namespace ingot::storage
