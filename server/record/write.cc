#include "server/record/write.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/limits.h"
#include "base/text.h"
#include "server/model/check.h"
#include "server/model/scalar.h"
#include "server/record/read_field.h"
#include "server/record/sorted.h"

namespace ingot {
namespace {

MaybeProblem CheckEnvelope(const Schema& schema, const v1::Entity& entity,
                           absl::string_view source) {
  if (entity.has_unreadable()) {
    return MakeProblem(v1::CAUSE_PARSE_FAILURE, "", "", entity.unreadable().reason());
  }
  if (const size_t bytes = entity.ByteSizeLong(); bytes > limits::kEntityBytes) {
    return MakeProblem(v1::CAUSE_LIMIT_EXCEEDED, "", "",
                       absl::StrCat("the entity has ", bytes, " bytes; send at most ",
                                    limits::kEntityBytes, " in one write"));
  }
  if (!v1::EntityOp_IsValid(entity.op())) {
    return MakeProblem(v1::CAUSE_PARSE_FAILURE, "_op", absl::StrCat(entity.op()),
                       "is not UPSERT, DELETE or CREATE");
  }
  if (source.empty()) {
    return MakeProblem(v1::CAUSE_REQUIRED_FIELD, "_source", "",
                       "is missing; name it in the entity or for the whole load (--source)");
  }
  if (schema.FindSource(source) == nullptr) {
    const auto name = [](std::string* out, const v1::Source& each) { *out += each.name(); };
    return MakeProblem(v1::CAUSE_UNKNOWN_FIELD, "_source", source,
                       absl::StrCat("is not in the model; add it, or use one of ",
                                    absl::StrJoin(schema.model().sources(), ", ", name)));
  }
  if (absl::StripAsciiWhitespace(entity.id()).empty()) {
    return MakeProblem(v1::CAUSE_REQUIRED_FIELD, "id", "", "is missing; each entity needs one");
  }
  if (entity.id().size() > limits::kIdBytes) {
    return MakeProblem(v1::CAUSE_LIMIT_EXCEEDED, "id", entity.id(),
                       absl::StrCat("is too long; use at most ", limits::kIdBytes, " bytes"));
  }
  return std::nullopt;
}

Problem UnknownField(const Schema& schema, const std::string& name, const v1::Value& value) {
  std::string detail = "is not in the model; add it to the model, or leave it out";
  if (schema.model().open()) {
    const absl::string_view fault = FieldNameFault(name);
    detail = fault.empty() ? "is not in the model, which gains only single values; add it there"
                           : absl::StrCat("is not in the model, and as a new field ", fault);
  }
  const std::string loose = LooseName(name);
  for (const Field& field : schema.all()) {
    if (LooseName(field.path) != loose) continue;
    detail = field.parent == nullptr
                 ? absl::StrCat("is not in the model; spell it ", field.path)
                 : absl::StrCat("is a member; send it inside ", field.parent->name());
  }
  return MakeProblem(v1::CAUSE_UNKNOWN_FIELD, name, ScalarText(value).value_or(""), detail);
}

}  // namespace

bool Write::States(const Field& field) const {
  if (field.is_group()) {
    return absl::c_any_of(field.members, [&](const Field* member) { return States(*member); });
  }
  return FindSorted(values, &Assignment::field, field.number) != nullptr ||
         FindSorted(collections, &CollectionWrite::field, field.number) != nullptr;
}

std::vector<FieldNumber> Write::Replaced() const {
  std::vector<FieldNumber> fields;
  for (const CollectionWrite& collection : collections) {
    if (collection.kind == CollectionWrite::Kind::kReplace) fields.push_back(collection.field);
  }
  return fields;
}

CheckedWrite ReadWrite(const Schema& schema, const v1::Entity& entity,
                       const WriteDefaults& defaults) {
  const absl::string_view source = entity.source().empty() ? defaults.source : entity.source();
  if (MaybeProblem problem = CheckEnvelope(schema, entity, source)) return *std::move(problem);

  const std::optional<Nanos> time = ReadTime(entity);
  if (!time && entity.has_time() && ScalarText(entity.time()) != "") {
    return MakeProblem(v1::CAUSE_FIELD_FORMAT_ERROR, "_time",
                       ScalarText(entity.time()).value_or(""),
                       "is not a time since 1700 with its zone, such as 2024-03-01T09:30:00Z");
  }

  // A delete often carries the row as it last stood, which must not hold it up.
  CheckedWrite checked =
      entity.op() == v1::ENTITY_OP_DELETE ? Write() : ReadFields(schema, entity.fields());
  if (Write* write = std::get_if<Write>(&checked)) {
    write->source = std::string(source);
    write->id = entity.id();
    write->op = entity.op();
    write->time = time ? time : defaults.time;
  }
  return checked;
}

CheckedWrite ReadFields(const Schema& schema,
                        const google::protobuf::Map<std::string, v1::Value>& fields) {
  Write write;
  write.values.reserve(fields.size());
  FirstProblem first;
  const std::string* unknown = nullptr;  // Only the first is described, which reads every field.
  for (const auto& [name, value] : fields) {
    if (const Field* field = schema.Find(name)) {
      first.Offer(ReadField(*field, value, write));
    } else if (unknown == nullptr || name < *unknown) {
      unknown = &name;
    }
  }
  if (unknown != nullptr) first.Offer(UnknownField(schema, *unknown, fields.at(*unknown)));
  if (first.problem) return *std::move(first.problem);
  SortBy(write.values, &Assignment::field);
  SortBy(write.collections, &CollectionWrite::field);
  return write;
}

std::optional<Nanos> ReadTime(const v1::Entity& entity) {
  if (!entity.has_time()) return std::nullopt;
  const std::optional<absl::Time> time = ParseTimestamp(ScalarText(entity.time()).value_or(""));
  if (!time || *time < kEarliestTime) return std::nullopt;
  return absl::ToUnixNanos(*time);  // Saturates, and so stays too far ahead.
}

std::vector<std::string> FieldsToGain(const Schema& schema, const v1::Entity& entity) {
  std::vector<std::string> names;
  if (!schema.model().open()) return names;
  for (const auto& [name, value] : entity.fields()) {
    if (schema.Find(name) == nullptr && FieldNameFault(name).empty() && ScalarText(value)) {
      names.push_back(name);
    }
  }
  absl::c_sort(names);
  return names;
}

}  // namespace ingot
