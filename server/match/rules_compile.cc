// How the rules of a model are checked and compiled. rules.cc applies them.
#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "server/match/normalize.h"
#include "server/match/rules.h"
#include "server/model/difference.h"
#include "server/model/scalar.h"
#include "server/model/unicode.h"

namespace ingot {
namespace {

template <class... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(Shorten(absl::StrCat(parts...), limits::kKiB));
}

absl::Status CheckTest(const Test& test, absl::string_view rule) {
  const std::string& path = test.seeker->path;
  if (test.method == v1::METHOD_UNSPECIFIED || !v1::Method_IsValid(test.method)) {
    return Invalid(rule, " needs a method to compare ", path);
  }
  const bool is_fraction = test.threshold > 0 && test.threshold <= 1;
  if (test.is_keyed() ? test.threshold != 0 : !is_fraction) {
    return Invalid(rule, test.is_keyed() ? " takes no threshold for " : " needs a threshold for ",
                   path, test.is_keyed() ? "" : " that is above 0 and at most 1");
  }
  if (test.seeker->type != test.candidate->type || test.seeker->target != test.candidate->target) {
    return Invalid(rule, " compares ", path, " with ", test.candidate->path,
                   ", which has another type; give both the same");
  }
  if (test.method != v1::METHOD_EXACT &&
      (test.seeker->is_reference() || test.seeker->type == v1::FIELD_TYPE_BOOLEAN)) {
    return Invalid(rule, " can compare ", path, ", a ", TypeName(test.seeker->type),
                   ", only under `exact`");
  }
  return absl::OkStatus();
}

Pass MakePass(uint32_t rule, std::vector<Test> tests, const KeyHasher& hasher) {
  IndexKey seed = hasher.Key(KeyKind::kMatch);
  for (const Test& test : tests) {
    seed = KeyHasher::Extend(seed, uint64_t{test.candidate->number} << 8 |
                                       (test.is_keyed() ? test.method : v1::METHOD_UNSPECIFIED));
  }
  return {rule, std::move(tests), seed};
}

}  // namespace

absl::StatusOr<std::unique_ptr<const Rules>> Rules::Compile(const Schema& schema,
                                                            const KeyHasher& hasher) {
  const v1::Model& model = schema.model();
  if (!model.region().empty() && !IsPhoneRegion(model.region())) {
    return Invalid("region \"", model.region(), "\" is no country code in capitals, such as GB");
  }
  if (static_cast<size_t>(model.match().rules_size()) > limits::kModelRules) {
    return Invalid("the model has more than the limit of ", limits::kModelRules, " rules");
  }
  auto rules = absl::WrapUnique(new Rules(schema));
  for (const Field& field : schema.all()) {
    for (const std::string& written : field.spec->ignore()) {
      std::string value = Tidy(written);
      if (value.empty() || !Canonicalize(field, value)) {
        return Invalid("field ", field.path, " ignores \"", written, "\", which is not ",
                       Expectation(field));
      }
      rules->ignored_[field.number].insert(Normalize(field.type, value, model.region()));
    }
  }
  for (const std::string& path : model.match().must_agree()) {
    ASSIGN_OR_RETURN(rules->must_agree_.emplace_back(), rules->Read(path, "must_agree"));
  }
  for (int i = 0; i < model.match().rules_size(); ++i) RETURN_IF_ERROR(rules->AddRule(i, hasher));
  return rules;
}

absl::Status Rules::AddRule(uint32_t index, const KeyHasher& hasher) {
  const v1::Rule& rule = schema_.model().match().rules(index);
  const std::string name = absl::StrCat("rule ", index + 1);
  if (static_cast<size_t>(rule.comparisons_size()) > limits::kRuleComparisons) {
    return Invalid(name, " has more than the limit of ", limits::kRuleComparisons, " comparisons");
  }
  std::vector<Test> tests;
  for (const v1::Comparison& each : rule.comparisons()) {
    ASSIGN_OR_RETURN(const Field* field, Read(each.field(), name));
    ASSIGN_OR_RETURN(const Field* other,
                     Read(each.other().empty() ? each.field() : each.other(), name));
    RETURN_IF_ERROR(
        CheckTest(tests.emplace_back(field, other, each.method(), each.threshold()), name));
  }
  absl::c_stable_partition(tests, [](const Test& test) { return test.is_keyed(); });
  if (tests.empty() || !tests.front().is_keyed()) {
    return Invalid(name,
                   " would have to compare each entity with every other. Add a field under "
                   "`exact`, such as a postcode or a date, or compare one by `soundex`");
  }

  std::vector<Test> mirror = tests;
  for (Test& test : mirror) std::swap(test.seeker, test.candidate);
  const bool symmetric = absl::c_is_permutation(tests, mirror);
  passes_.push_back(MakePass(index, std::move(tests), hasher));
  if (!symmetric) passes_.push_back(MakePass(index, std::move(mirror), hasher));
  return absl::OkStatus();
}

absl::StatusOr<const Field*> Rules::Read(const std::string& path, absl::string_view user) {
  const Field* field = schema_.FindPath(path);
  if (field == nullptr) return Invalid(user, " names \"", path, "\", which is not in the model");
  if (!field->members.empty()) {
    return Invalid(user, " names ", path, ", which has members; name one, such as ",
                   field->members.front()->path);
  }
  read_.insert(field->top().is_collection() ? field->top().number : field->number);
  return field;
}

}  // namespace ingot
