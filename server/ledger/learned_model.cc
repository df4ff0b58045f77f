#include "server/ledger/learned_model.h"

#include <algorithm>
#include <atomic>
#include <thread>

#include "absl/algorithm/container.h"
#include "absl/container/inlined_vector.h"
#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "server/learn/message.h"
#include "server/record/sorted.h"

namespace ingot {

absl::StatusOr<std::unique_ptr<const LearnedModel>> LearnedModel::Compile(const Schema& schema,
                                                                          const Rules& rules) {
  const v1::Model& model = schema.model();
  if (!model.match().has_learned()) return nullptr;
  auto learned = absl::WrapUnique(new LearnedModel(rules));
  ASSIGN_OR_RETURN(learned->model_, learn::Compile(model.match().learned()));
  learned->one_per_record_ = OnePerRecordSources(model);

  std::string& signature = learned->signature_;
  signature = absl::StrCat(model.match().learned().SerializeAsString(), model.region());
  for (const v1::Source& source : model.sources()) {
    if (source.one_per_record()) absl::StrAppend(&signature, " ", source.name());
  }
  for (const std::string& path : learned->model_.extractor.fields()) {
    const Field* field = learned->fields_.emplace_back(schema.FindPath(path));
    if (field == nullptr || !IsLearnable(*field)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "learned matching names \"", path, "\", which is ",
          field == nullptr ? "not in the model" : "a reference, or has members to choose from"));
    }
    absl::StrAppend(&signature, ":", field->number, absl::StrJoin(field->spec->ignore(), "\n"));
  }
  return learned;
}

bool LearnedModel::Reads(FieldNumber field) const {
  return absl::c_any_of(fields_, [&](const Field* each) {
    return each->number == field || each->top().number == field;
  });
}

std::string LearnedModel::FeaturesOf(const Entity& entity) const {
  absl::InlinedVector<absl::string_view, learn::kMaxComparisons> values;
  for (const Field* field : fields_) values.push_back(LearnableValue(rules_, entity, *field));
  return model_.extractor.Extract(values);
}

learn::Source SourceNumber(absl::string_view source) {
  return static_cast<learn::Source>(KeyHasher::Extend(0, source));
}

learn::OnePerRecord OnePerRecordSources(const v1::Model& model) {
  learn::OnePerRecord sources;
  for (const v1::Source& source : model.sources()) {
    if (source.one_per_record()) sources.insert(SourceNumber(source.name()));
  }
  return sources;
}

bool IsLearnable(const Field& field) { return field.members.empty() && !field.is_reference(); }

absl::string_view LearnableValue(const Rules& rules, const Entity& entity, const Field& field) {
  absl::string_view least;
  const auto offer = [&](absl::string_view value) {
    const bool ignored = !field.spec->ignore().empty() && rules.Normalized(field, value).empty();
    if (!ignored && (least.empty() || value < least)) least = value;
  };
  if (field.top().is_collection()) {
    absl::c_for_each(entity.ValuesOf(field), offer);
  } else if (const Statement* held =
                 FindSorted(entity.statements, &Statement::field, field.number)) {
    offer(held->value);
  }
  return least;
}

void RunOnAllCores(size_t tasks, absl::FunctionRef<void(size_t)> task) {
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t each = next++; each < tasks; each = next++) task(each);
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min<size_t>(tasks, std::thread::hardware_concurrency())) {
    helpers.emplace_back(work);
  }
  work();
}

}  // namespace ingot
