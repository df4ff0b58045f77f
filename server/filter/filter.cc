#include "server/filter/filter.h"

#include "absl/algorithm/container.h"
#include "base/status_macros.h"
#include "server/filter/parser.h"

namespace ingot {
namespace {

bool NamesState(const Condition& condition) {
  return condition.subject.kind == Subject::Kind::kState ||
         absl::c_any_of(condition.parts, NamesState);
}

}  // namespace

absl::StatusOr<Filter> Filter::Compile(const Schema& schema, absl::string_view text,
                                       const RefResolver& resolve) {
  ASSIGN_OR_RETURN(Condition root, ParseFilter(schema, text, resolve));
  return Filter(std::move(root), schema.model().region());
}

bool Filter::names_state() const { return NamesState(root_); }

absl::Status CheckTags(const Schema& schema) {
  // A tag may name a record that is yet to come.
  const RefResolver nothing = [](const std::string&, const std::string&) { return Referent(); };
  for (const v1::Tag& tag : schema.model().tags()) {
    RETURN_IF_ERROR(ParseTag(schema, tag, nothing).status());
  }
  return absl::OkStatus();
}

}  // namespace ingot
