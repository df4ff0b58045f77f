#include "server/filter/comparison.h"

#include <functional>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/filter/forms.h"
#include "server/model/scalar.h"
#include "server/model/unicode.h"

namespace ingot {
namespace {

using Kind = Subject::Kind;

constexpr std::pair<absl::string_view, Kind> kOwnSubjects[] = {{"id", Kind::kId},
                                                               {"_state", Kind::kState},
                                                               {"_version", Kind::kVersion},
                                                               {"_updated", Kind::kUpdated},
                                                               {"_links", Kind::kLinks},
                                                               {"_link_count", Kind::kLinkCount},
                                                               {"_source", Kind::kSource},
                                                               {"_tag", Kind::kTag}};

template <class... Parts>
absl::Status Refusal(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

Condition::Op OpOf(absl::string_view sign) {
  if (sign == "<") return Condition::Op::kLess;
  if (sign == "<=") return Condition::Op::kAtMost;
  if (sign == ">") return Condition::Op::kGreater;
  return sign == ">=" ? Condition::Op::kAtLeast : Condition::Op::kEqual;
}

// A day alone stands for its start in UTC.
std::string AsInstant(const std::string& text) {
  return text.size() == sizeof "2024-03-01" - 1 ? text + "T00:00:00Z" : text;
}

absl::StatusOr<Referent> Resolve(const RefResolver& resolve, const std::string& domain,
                                 const std::string& ref) {
  if (!resolve) return Refusal("ids and references cannot be compared here");
  return resolve(domain, ref);
}

absl::Status SetFieldOperands(const Schema& schema, bool has, std::string value,
                              const RefResolver& resolve, Condition& condition) {
  const Field& field = *condition.subject.field;
  if (!field.members.empty()) {
    return Refusal(field.path, " has members; name one, such as ", field.members.front()->path);
  }
  if (value.empty()) return Refusal("no value is empty; try NOT ", field.path, ":*");
  if (has && TakesPatterns(field) && field.type != v1::FIELD_TYPE_ENUM &&
      !field.top().is_collection()) {
    value = kWildcard + value + kWildcard;
  }
  if (absl::StrContains(value, kWildcard)) {
    if (!TakesPatterns(field)) return Refusal(field.path, " is no text, so takes no *");
    condition.op = Condition::Op::kPattern;
    condition.operands = absl::StrSplit(PatternForm(field, value), kWildcard);
    if (absl::c_all_of(condition.operands, std::mem_fn(&std::string::empty))) {
      return Refusal("nothing in this counts in a ", field.path, "; for any value, use ",
                     field.path, ":*");
    }
  } else if (field.is_reference()) {
    if (condition.op != Condition::Op::kEqual) return Refusal("references have no order");
    ASSIGN_OR_RETURN(const Referent target, Resolve(resolve, field.target, value));
    for (const EntityNumber each : target.entities)
      condition.operands.push_back(absl::StrCat(each));
  } else {
    if (field.type == v1::FIELD_TYPE_TIMESTAMP) value = AsInstant(value);
    // A bound, as in `email < m`, need not be an address.
    const bool is_bound =
        condition.op != Condition::Op::kEqual && field.type == v1::FIELD_TYPE_EMAIL;
    if (!is_bound && !Canonicalize(field, value)) {
      return Refusal(field.path, " takes ", Expectation(field));
    }
    condition.operands = {EqualForm(field, value, schema.model().region())};
  }
  return absl::OkStatus();
}

absl::Status SetOwnOperands(const Schema& schema, const std::string& value,
                            const RefResolver& resolve, Condition& condition) {
  const Kind kind = condition.subject.kind;
  if (kind == Kind::kVersion || kind == Kind::kLinkCount) {
    if (!absl::SimpleAtoi(value, &condition.number)) return Refusal("expected a whole number");
    return absl::OkStatus();
  }
  if (kind == Kind::kUpdated) {
    const std::optional<absl::Time> time = ParseTimestamp(AsInstant(value));
    if (!time) return Refusal("expected a day or a time, such as 2024-03-01T09:30:00Z");
    condition.number = absl::ToUnixNanos(*time);
    return absl::OkStatus();
  }
  if (condition.op != Condition::Op::kEqual) return Refusal("only = and != apply to this");
  const bool is_pattern = absl::StrContains(value, kWildcard);
  if (kind == Kind::kState) {
    condition.number = absl::EqualsIgnoreCase(value, "ACTIVE") ? 1 : 0;
    if (condition.number == 1 || absl::EqualsIgnoreCase(value, "ENDED")) return absl::OkStatus();
    return Refusal("a state is ACTIVE or ENDED");
  }
  if (kind == Kind::kId) {
    if (is_pattern) return Refusal("an id takes no *");
    ASSIGN_OR_RETURN(const Referent named, Resolve(resolve, schema.domain(), value));
    condition.number = named.record;
    return absl::OkStatus();
  }
  if (is_pattern) {
    condition.op = Condition::Op::kPattern;
  } else if (kind == Kind::kLinks && !absl::StrContains(value, ':')) {
    return Refusal("a link is source:id; to ask for a source, use _source");
  } else if (kind == Kind::kSource && schema.FindSource(value) == nullptr) {
    return Refusal(schema.domain(), " has no such source");
  }
  condition.operands = absl::StrSplit(value, kWildcard);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Subject> FindSubject(const Schema& schema, absl::string_view name) {
  if (const Field* field = schema.FindPath(name)) return Subject{.field = field};
  for (const auto& [own, kind] : kOwnSubjects) {
    if (own == name) return Subject{.kind = kind};
  }
  std::string hint;
  if (absl::StartsWith(name, "_")) {
    hint = "; a record has _state, _version, _updated, _links, _link_count, _source and _tag";
  }
  for (const Field& field : schema.all()) {
    if (LooseName(field.path) == LooseName(name) || field.name() == name) {
      hint = absl::StrCat("; did you mean ", field.path, "?");
    }
  }
  return Refusal(schema.domain(), " has no field \"", Shorten(name, limits::kNameBytes), "\"",
                 hint);
}

absl::StatusOr<Condition> MakeComparison(const Schema& schema, const Subject& subject,
                                         absl::string_view sign, const std::string& value,
                                         const RefResolver& resolve) {
  Condition condition{.op = OpOf(sign), .subject = subject};
  if (condition.op != Condition::Op::kEqual && absl::StrContains(value, kWildcard)) {
    return Refusal("* goes only with =, != and :");
  }
  if (subject.kind != Kind::kField) {
    RETURN_IF_ERROR(SetOwnOperands(schema, value, resolve, condition));
  } else if (value == std::string(1, kWildcard)) {
    condition.op = Condition::Op::kPresent;
  } else {
    RETURN_IF_ERROR(SetFieldOperands(schema, sign == ":", Tidy(value), resolve, condition));
  }
  return condition;
}

}  // namespace ingot
