#include "server/model/schema.h"

#include <algorithm>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "server/model/check.h"
#include "server/model/unicode.h"

namespace ingot {
namespace {

template <class Map>
typename Map::mapped_type FindOrNull(const Map& map, absl::string_view name) {
  const auto found = map.find(name);
  return found == map.end() ? nullptr : found->second;
}

}  // namespace

int Field::KeyPosition() const {
  const std::vector<const Field*>& parts = top().key;
  const auto found = std::find(parts.begin(), parts.end(), this);
  return found == parts.end() ? -1 : found - parts.begin();
}

int Field::RankOf(absl::string_view source) const {
  return std::find(spec->rank().begin(), spec->rank().end(), source) - spec->rank().begin();
}

absl::StatusOr<std::unique_ptr<const Schema>> Schema::Compile(v1::Model model) {
  RETURN_IF_ERROR(CheckModel(model));
  return absl::WrapUnique<const Schema>(new Schema(std::move(model)));
}

Schema::Schema(v1::Model model) : model_(std::move(model)) {
  for (const v1::Source& source : model_.sources()) sources_[source.name()] = &source;
  for (const v1::Field& spec : model_.fields()) by_name_[spec.name()] = Add(spec, nullptr);
}

const Field* Schema::Add(const v1::Field& spec, const Field* parent) {
  Field& field = all_.emplace_back();
  field.number = spec.number();
  field.shape = spec.shape();
  field.type = spec.type();
  field.spec = &spec;
  field.parent = parent;
  field.path = parent == nullptr ? spec.name() : absl::StrCat(parent->name(), ".", spec.name());

  for (int place = 0; place < spec.values_size(); ++place) {
    field.places[spec.values(place)] = place;
    field.places[FoldCase(spec.values(place))] = place;
  }

  by_number_.resize(std::max<size_t>(by_number_.size(), field.number + 1));
  by_number_[field.number] = &field;
  if (spec.required()) required_.push_back(&field);
  if (field.is_reference()) {
    field.target = spec.to().empty() ? domain() : spec.to();
    references_.push_back(&field);
  }

  for (const v1::Field& member : spec.members()) {
    field.members.push_back(Add(member, &field));
    field.members_by_name[member.name()] = field.members.back();
  }
  for (const std::string& name : spec.key()) field.key.push_back(field.members_by_name.at(name));
  if (field.is_collection() && field.members.empty()) field.key.push_back(&field);
  return &field;
}

const Field* Schema::Find(absl::string_view name) const { return FindOrNull(by_name_, name); }

const Field* Schema::FindPath(absl::string_view path) const {
  const size_t dot = path.find('.');
  const Field* field = Find(path.substr(0, dot));
  if (field == nullptr || dot == absl::string_view::npos) return field;
  return FindOrNull(field->members_by_name, path.substr(dot + 1));
}

const v1::Source* Schema::FindSource(absl::string_view name) const {
  return FindOrNull(sources_, name);
}

}  // namespace ingot
