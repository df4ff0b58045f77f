// A model's learned matching, tied to the domain's fields and sources.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "server/learn/matcher.h"
#include "server/match/rules.h"
#include "server/model/schema.h"
#include "server/record/entity.h"

namespace ingot {

// Immutable, so any thread may use it. The schema and the rules must outlive it.
class LearnedModel {
 public:
  // Null if the model has no learned matching.
  static absl::StatusOr<std::unique_ptr<const LearnedModel>> Compile(const Schema& schema,
                                                                     const Rules& rules);

  const learn::Model& model() const { return model_; }
  const learn::OnePerRecord& one_per_record() const { return one_per_record_; }
  // Equal for two that make the same matcher of the same entities.
  const std::string& signature() const { return signature_; }

  bool Reads(FieldNumber field) const;
  std::string FeaturesOf(const Entity& entity) const;

 private:
  explicit LearnedModel(const Rules& rules) : rules_(rules) {}

  const Rules& rules_;
  learn::Model model_;
  learn::OnePerRecord one_per_record_;
  std::vector<const Field*> fields_;  // Those of the model's extractor.
  std::string signature_;
};

// The number that learning knows a source by.
learn::Source SourceNumber(absl::string_view source);
learn::OnePerRecord OnePerRecordSources(const v1::Model& model);

// Whether learned matching can read the field: it has no members, and is no reference.
bool IsLearnable(const Field& field);

// What learned matching reads of such a field: empty if the entity has no value, or an ignored one.
// Of a collection it is the value that sorts first, so that the order of the items does not count.
absl::string_view LearnableValue(const Rules& rules, const Entity& entity, const Field& field);

// A learn::Runner on all of the machine's cores.
void RunOnAllCores(size_t tasks, absl::FunctionRef<void(size_t)> task);

}  // namespace ingot
