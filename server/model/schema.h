// A model that has been checked, in a form that is quick to consult.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "ingot/v1/model.pb.h"

namespace ingot {

// Names a field or a member in storage. Unique in its domain, and never reused.
using FieldNumber = uint32_t;

// A field of the model or a member of one. Pointers lead into the same Schema.
struct Field {
  using ByName = absl::flat_hash_map<std::string, const Field*>;

  FieldNumber number = 0;
  v1::Shape shape = v1::SHAPE_UNSPECIFIED;
  v1::FieldType type = v1::FIELD_TYPE_UNSPECIFIED;
  const v1::Field* spec = nullptr;
  std::string path;  // `name`, or `parent.name` for a member.
  const Field* parent = nullptr;
  std::vector<const Field*> members;
  ByName members_by_name;
  std::vector<const Field*> key;  // A collection of plain values is its own key.
  // Where each of an enum's values stands, by its own spelling and with its case folded.
  absl::flat_hash_map<std::string, int> places;
  std::string target;  // The domain that a reference leads to.

  const std::string& name() const { return spec->name(); }
  bool is_group() const { return shape == v1::SHAPE_GROUP; }
  bool is_collection() const { return shape == v1::SHAPE_COLLECTION; }
  bool is_reference() const { return type == v1::FIELD_TYPE_REFERENCE; }
  // The field of the model that this is, or is a member of.
  const Field& top() const { return parent == nullptr ? *this : *parent; }
  // Where this stands in its collection's key, or -1.
  int KeyPosition() const;
  // Lower is better. Unlisted sources share the last place.
  int RankOf(absl::string_view source) const;
};

// Immutable, so any thread may use it.
class Schema {
 public:
  // `model` must have its field numbers (see evolution.h). Says what is wrong with a bad one, but
  // leaves the match rules to match/rules.h.
  static absl::StatusOr<std::unique_ptr<const Schema>> Compile(v1::Model model);

  Schema(const Schema&) = delete;
  Schema& operator=(const Schema&) = delete;

  const v1::Model& model() const { return model_; }
  const std::string& domain() const { return model_.domain(); }

  // Each of these gives null if there is none.
  const Field* Find(absl::string_view name) const;
  const Field* FindPath(absl::string_view path) const;
  const Field* Find(FieldNumber number) const {
    return number < by_number_.size() ? by_number_[number] : nullptr;
  }
  const v1::Source* FindSource(absl::string_view name) const;

  // For a number that is known to be in the model.
  const Field& operator[](FieldNumber number) const { return *by_number_[number]; }

  // Fields and members, in the model's order.
  const std::deque<Field>& all() const { return all_; }
  const std::vector<const Field*>& required() const { return required_; }
  const std::vector<const Field*>& references() const { return references_; }

 private:
  explicit Schema(v1::Model model);
  const Field* Add(const v1::Field& spec, const Field* parent);

  const v1::Model model_;
  std::deque<Field> all_;
  Field::ByName by_name_;
  std::vector<const Field*> by_number_;
  std::vector<const Field*> required_;
  std::vector<const Field*> references_;
  absl::flat_hash_map<std::string, const v1::Source*> sources_;
};

}  // namespace ingot
