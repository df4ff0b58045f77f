// Gives one comparison of a filter its meaning under a model.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "server/filter/condition.h"

namespace ingot {

// A record that a filter names. Empty if there is none.
struct Referent {
  RecordNumber record = 0;
  std::vector<EntityNumber> entities;
};

// Finds the record of a record id or `source:id` in a domain.
using RefResolver =
    std::function<absl::StatusOr<Referent>(const std::string& domain, const std::string& ref)>;

// Stands for each `*` of a value that is a wildcard.
inline constexpr char kWildcard = '\x01';

// A field, `field.member`, `id`, or a name such as `_version`. InvalidArgument if it is none.
absl::StatusOr<Subject> FindSubject(const Schema& schema, absl::string_view name);

// `sign` is one of `=`, `:`, `<`, `<=`, `>` and `>=`. The subject is no tag. Without `resolve`,
// ids and references cannot be compared.
absl::StatusOr<Condition> MakeComparison(const Schema& schema, const Subject& subject,
                                         absl::string_view sign, const std::string& value,
                                         const RefResolver& resolve);

}  // namespace ingot
