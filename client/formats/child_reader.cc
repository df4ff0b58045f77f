#include "client/formats/child_reader.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "base/limits.h"
#include "base/status_macros.h"
#include "client/formats/entity_parts.h"
#include "client/formats/values.h"

namespace ingot::formats {
namespace {

// A model in which a row is an entity. Its columns may be named `member` or `collection.member`.
v1::Model ModelOfItems(const v1::Model& model, const v1::Field& collection) {
  v1::Model items;
  items.set_domain(collection.name());
  *items.mutable_sources() = model.sources();
  // An item's values cannot tell whose it is.
  const auto makes_ids = [](const v1::SourceColumn& column) {
    return column.name() == kContentColumn;
  };
  for (v1::Source& source : *items.mutable_sources()) {
    auto& columns = *source.mutable_columns();
    columns.erase(std::remove_if(columns.begin(), columns.end(), makes_ids), columns.end());
  }
  v1::Field& whole = *items.add_fields() = collection;
  whole.set_shape(collection.members().empty() ? v1::SHAPE_UNSPECIFIED : v1::SHAPE_GROUP);
  for (const v1::Field& member : collection.members()) {
    if (member.name() != "id" && member.name() != collection.name()) *items.add_fields() = member;
  }
  return items;
}

ReadOptions OptionsOfItems(ReadOptions options, const v1::Field& collection) {
  options.collection.clear();
  if (options.id_column != "id" && !FieldNamed(collection.members(), "id").name().empty()) {
    options.targets.try_emplace("id", collection.name() + ".id");
  }
  return options;
}

class ChildReader : public EntityReader {
 public:
  ChildReader(const v1::Model& model, const v1::Field& collection, const ReadOptions& options)
      : collection_(collection),
        op_(options.collection_op),
        model_(ModelOfItems(model, collection)),
        options_(OptionsOfItems(options, collection)) {}

  absl::Status Open(Input& input) {
    if (replaces()) {
      RETURN_IF_ERROR(input.Spool());
      RETURN_IF_ERROR(Restart(input));
      RETURN_IF_ERROR(CheckWholeEntities(input.name()));
      RETURN_IF_ERROR(input.Rewind());
    }
    return Restart(input);
  }

  absl::StatusOr<Step> Next(v1::Entity& entity) override {
    if (!held_) {
      ASSIGN_OR_RETURN(const Step step, ReadRow());
      if (step != Step::kGot) return step;
    }
    held_ = false;
    entity = row_;
    text_ = std::string(rows_->RowText());
    while (replaces()) {
      ASSIGN_OR_RETURN(const Step step, ReadRow());
      if (step == Step::kEnd) break;
      held_ = NameOf(row_) != NameOf(entity);
      if (held_) break;
      ItemsOf(entity).MergeFrom(ItemsOf(row_));
      absl::StrAppend(&text_, frame_.between, rows_->RowText());
    }
    return Step::kGot;
  }

  absl::string_view RowText() const override { return text_; }
  Frame RowFrame() const override { return frame_; }
  std::vector<std::string> Notes() const override { return rows_->Notes(); }
  std::map<std::string, Convention> Conventions() const override { return rows_->Conventions(); }

 private:
  using Name = std::tuple<std::string, std::string>;

  bool replaces() const { return op_ == v1::COLLECTION_OP_UNSPECIFIED; }

  Name NameOf(const v1::Entity& row) const {
    return {row.source().empty() ? options_.source : row.source(), row.id()};
  }

  v1::Collection& ItemsOf(v1::Entity& entity) const {
    return *(*entity.mutable_fields())[collection_.name()].mutable_collection();
  }

  absl::Status Restart(Input& input) {
    ASSIGN_OR_RETURN(rows_, OpenReader(input, model_, options_));
    frame_ = rows_->RowFrame();
    return absl::OkStatus();
  }

  // Makes `row_` an entity with one item.
  absl::StatusOr<Step> ReadRow() {
    row_.Clear();
    ASSIGN_OR_RETURN(const Step step, rows_->Next(row_));
    if (step != Step::kGot || row_.has_unreadable()) return step;
    if (const absl::Status made = MakeItem(); !made.ok()) {
      MarkUnreadable(row_, rows_->RowText(), made.message());
    }
    return step;
  }

  absl::Status MakeItem() {
    v1::Item item;
    if (row_.op() != v1::ENTITY_OP_UNSPECIFIED) {
      if (replaces()) return absl::InvalidArgumentError("the row has an _op of its own");
      ASSIGN_OR_RETURN(const auto op, ParseOp<v1::CollectionOp>(EnumName(row_.op())));
      item.set_op(op);
    }
    Values& members = *item.mutable_fields();
    members.swap(*row_.mutable_fields());
    if (const auto found = members.find(collection_.name()); found != members.end()) {
      const v1::Value whole = found->second;
      members.erase(found);
      if (!whole.has_group()) *item.mutable_value() = whole;
      for (const auto& [name, value] : whole.group().fields()) {
        if (!members.insert({name, value}).second) {
          return absl::InvalidArgumentError(absl::StrCat("the row has ", Quoted(name), " twice"));
        }
      }
    }
    if (item.has_value() && !members.empty()) {
      return absl::InvalidArgumentError("the row has both a plain value and members");
    }
    row_.clear_op();
    ItemsOf(row_).set_op(op_);
    *ItemsOf(row_).add_items() = std::move(item);
    return absl::OkStatus();
  }

  // A replace that missed one row of its entity would end that row's item.
  absl::Status CheckWholeEntities(absl::string_view file) {
    absl::flat_hash_set<size_t> seen;
    Name name;
    std::string time;
    size_t bytes = 0;
    const auto refuse = [&](const auto&... why) {
      return ErrorAt(file, row_.line(),
                     absl::StrCat("--op replace needs each entity whole, but ", why...));
    };
    while (true) {
      ASSIGN_OR_RETURN(const Step step, ReadRow());
      if (step == Step::kEnd) return absl::OkStatus();
      if (row_.has_unreadable()) return refuse(row_.unreadable().reason());
      if (row_.id().empty()) return refuse("this row has no id");
      if (NameOf(row_) != name) {
        name = NameOf(row_);
        time = row_.time().text();
        bytes = 0;
        if (!seen.insert(absl::Hash<Name>()(name)).second) {
          return refuse("the rows of ", Quoted(row_.id()), " are apart; sort the file by id");
        }
      }
      if (row_.time().text() != time) {
        return refuse("the rows of ", Quoted(row_.id()), " differ in _time; use --ignore _time");
      }
      bytes += rows_->RowText().size();
      if (bytes > limits::kRowBytes) return refuse(Quoted(row_.id()), " has too many rows");
    }
  }

  const v1::Field& collection_;
  const v1::CollectionOp op_;
  const v1::Model model_;
  const ReadOptions options_;
  std::unique_ptr<EntityReader> rows_;
  Frame frame_;
  v1::Entity row_;
  bool held_ = false;  // Whether `row_` is the first of the next entity.
  std::string text_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<EntityReader>> OpenChildReader(Input& input, const v1::Model& model,
                                                              const ReadOptions& options) {
  const std::optional<FieldPath> path = FindField(model, options.collection);
  if (!path || path->shape != v1::SHAPE_COLLECTION) {
    return absl::InvalidArgumentError(
        absl::StrCat(model.domain(), " has no collection ", Quoted(options.collection)));
  }
  auto reader =
      std::make_unique<ChildReader>(model, FieldNamed(model.fields(), path->field), options);
  RETURN_IF_ERROR(reader->Open(input));
  return reader;
}

}  // namespace ingot::formats
