// A test of records, in the language of docs/queries.md.
#pragma once

#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "server/filter/comparison.h"
#include "server/filter/condition.h"

namespace ingot {

// Immutable, so any thread may use it. Its schema must outlive it.
class Filter {
 public:
  // Passes every record.
  Filter() = default;

  // Blank text passes every record. InvalidArgument gives the place of a fault. Comparing an id or
  // a reference needs `resolve`, which is asked now and not kept: see hub/filters.h.
  static absl::StatusOr<Filter> Compile(const Schema& schema, absl::string_view text,
                                        const RefResolver& resolve = nullptr);

  // Reads only the record's number, version, update time and golden values.
  bool Matches(const Record& record) const { return Holds(root_, record, region_); }

  // Whether it asks about `_state`, and so is meant for end-dated records too.
  bool names_state() const;
  const Condition& root() const { return root_; }

 private:
  Filter(Condition root, std::string region) : root_(std::move(root)), region_(std::move(region)) {}

  Condition root_;
  std::string region_;
};

// Whether the filter of each of the model's tags compiles.
absl::Status CheckTags(const Schema& schema);

}  // namespace ingot
