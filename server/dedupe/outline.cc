#include "server/dedupe/outline.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "server/model/scalar.h"

namespace ingot {
namespace {

// A map's order is random, and the order of the fields must not be.
template <class Map>
std::vector<const typename Map::value_type*> ByName(const Map& map) {
  std::vector<const typename Map::value_type*> sorted;
  sorted.reserve(map.size());
  for (const auto& each : map) sorted.push_back(&each);
  std::ranges::sort(sorted, [](const auto* a, const auto* b) { return a->first < b->first; });
  return sorted;
}

}  // namespace

void Outline::Name(absl::string_view path) {
  const size_t dot = path.find('.');
  Part& part = PartNamed(path.substr(0, dot));
  if (dot == absl::string_view::npos) {
    ColumnOf(part);
  } else {
    if (part.shape == v1::SHAPE_UNSPECIFIED) part.shape = v1::SHAPE_GROUP;
    MemberNamed(part, path.substr(dot + 1));
  }
}

void Outline::Read(const v1::Entity& entity, std::vector<std::string>& cells) {
  const auto is_new = [&](const auto& field) { return !by_name_.contains(field.first); };
  if (std::any_of(entity.fields().begin(), entity.fields().end(), is_new)) {
    for (const auto* field : ByName(entity.fields())) Name(field->first);
  }
  for (std::string& cell : cells) cell.clear();
  for (const auto& [name, value] : entity.fields()) {
    Part& part = PartNamed(name);
    if (value.has_collection() && part.shape != v1::SHAPE_GROUP) {
      ReadItems(part, value.collection(), cells);
    } else if (value.has_group() && part.shape != v1::SHAPE_COLLECTION) {
      part.shape = v1::SHAPE_GROUP;
      for (const auto* member : ByName(value.group().fields())) {
        Offer(MemberNamed(part, member->first).column, ScalarText(member->second).value_or(""),
              cells);
      }
    } else if (part.shape == v1::SHAPE_UNSPECIFIED) {
      Offer(ColumnOf(part), ScalarText(value).value_or(""), cells);
    }
  }
}

bool Outline::IsSingle(size_t column) const {
  const auto found = by_name_.find(columns_[column]);
  return found == by_name_.end() || found->second->members.empty();
}

void Outline::AddFields(absl::Span<const v1::FieldType> types, v1::Model& model) const {
  for (const Part& part : parts_) {
    v1::Field& field = *model.add_fields();
    field.set_name(part.name);
    field.set_shape(part.shape);
    const bool is_single = part.shape == v1::SHAPE_UNSPECIFIED && part.column;
    if (part.members.empty()) field.set_type(is_single ? types[*part.column] : v1::FIELD_TYPE_TEXT);
    for (const Member& member : part.members) {
      v1::Field& out = *field.add_members();
      out.set_name(member.name);
      out.set_type(part.shape == v1::SHAPE_GROUP ? types[member.column] : v1::FIELD_TYPE_TEXT);
    }
    if (part.shape != v1::SHAPE_COLLECTION || part.members.empty()) continue;

    // The key is one member that tells the items apart, or else all that every item has.
    for (const Member& member : part.members) {
      if (member.items < part.items) continue;
      if (member.is_unique) field.clear_key();
      field.add_key(member.name);
      if (member.is_unique) break;
    }
    if (field.key().empty()) field.add_key(part.members.front().name);
  }
}

Outline::Part& Outline::PartNamed(absl::string_view name) {
  Part*& part = by_name_[name];
  if (part == nullptr) part = &parts_.emplace_back(Part{.name = std::string(name)});
  return *part;
}

Outline::Member& Outline::MemberNamed(Part& part, absl::string_view name) {
  const auto [place, fresh] = part.member_places.try_emplace(name, part.members.size());
  if (!fresh) return part.members[place->second];
  columns_.push_back(absl::StrCat(part.name, ".", name));
  return part.members.emplace_back(
      Member{.name = std::string(name), .column = columns_.size() - 1});
}

size_t Outline::ColumnOf(Part& part) {
  if (!part.column) {
    part.column = columns_.size();
    columns_.push_back(part.name);
  }
  return *part.column;
}

void Outline::Offer(size_t column, std::string text, std::vector<std::string>& cells) const {
  cells.resize(columns_.size());
  if (cells[column].empty() || (!text.empty() && text < cells[column]))
    cells[column] = std::move(text);
}

void Outline::ReadItems(Part& part, const v1::Collection& collection,
                        std::vector<std::string>& cells) {
  part.shape = v1::SHAPE_COLLECTION;
  absl::flat_hash_set<std::pair<std::string, std::string>> seen;
  for (const v1::Item& item : collection.items()) {
    ++part.items;
    if (item.has_value() && part.members.empty())
      Offer(ColumnOf(part), ScalarText(item.value()).value_or(""), cells);
    for (const auto* sent : ByName(item.fields())) {
      Member& member = MemberNamed(part, sent->first);
      std::string value = ScalarText(sent->second).value_or("");
      if (value.empty()) continue;
      ++member.items;
      Offer(member.column, value, cells);
      member.is_unique &= seen.emplace(member.name, std::move(value)).second;
    }
  }
}

}  // namespace ingot
