// The fields that some entities have, found from the entities alone.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "ingot/v1/entity.pb.h"
#include "ingot/v1/model.pb.h"

namespace ingot {

// Each field without members, and each member, is a column. A collection's cell is its value that
// sorts first, as LearnableValue has it.
class Outline {
 public:
  // Gives a field or `group.member` its place in the order, if it has none yet.
  void Name(absl::string_view path);

  // Takes in the entity's fields, and gives its tidy text for each column.
  void Read(const v1::Entity& entity, std::vector<std::string>& cells);

  // Whether a column is still one: a later entity may show that its field has members.
  bool IsSingle(size_t column) const;

  const std::vector<std::string>& columns() const { return columns_; }

  // Adds the fields to `model`. `types` has one for each column; collections hold text.
  void AddFields(absl::Span<const v1::FieldType> types, v1::Model& model) const;

 private:
  struct Member {
    std::string name;
    size_t column = 0;
    size_t items = 0;       // In a collection: how many have it,
    bool is_unique = true;  // and whether it has told all of them apart so far.
  };
  struct Part {
    std::string name;
    v1::Shape shape = v1::SHAPE_UNSPECIFIED;
    std::optional<size_t> column;
    std::vector<Member> members;
    absl::flat_hash_map<std::string, size_t> member_places;
    size_t items = 0;
  };

  Part& PartNamed(absl::string_view name);
  Member& MemberNamed(Part& part, absl::string_view name);
  size_t ColumnOf(Part& part);
  void Offer(size_t column, std::string text, std::vector<std::string>& cells) const;
  void ReadItems(Part& part, const v1::Collection& collection, std::vector<std::string>& cells);

  std::deque<Part> parts_;
  absl::flat_hash_map<std::string, Part*> by_name_;
  std::vector<std::string> columns_;
};

}  // namespace ingot
