#include "client/cli/field_words.h"

#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "client/cli/command.h"
#include "client/formats/cell.h"

namespace ingot::cli {
namespace {

using formats::FieldPath;
using formats::Quoted;

class WordReader {
 public:
  WordReader(const v1::Model& model, v1::Entity& entity) : model_(model), entity_(entity) {}

  absl::Status Read(const std::vector<std::string>& words) {
    if (words.size() == 1 && absl::StartsWith(formats::Trim(words.front()), "{")) {
      return json_.ParseEntity(words.front(), entity_);
    }
    for (const absl::string_view word : words) {
      const size_t equals = word.find('=');
      if (equals == absl::string_view::npos) {
        return UsageError(absl::StrCat(Quoted(word), " is not field=value"));
      }
      RETURN_IF_ERROR(ReadWord(word.substr(0, equals), formats::Trim(word.substr(equals + 1))));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status ReadWord(absl::string_view name, absl::string_view text) {
    const formats::Role role = formats::RoleOf(name);
    if (role != formats::Role::kField && role != formats::Role::kIgnored) {
      return formats::SetOwnPart(role, text, entity_);
    }
    if (absl::ConsumeSuffix(&name, "+")) return AddItems(name, v1::COLLECTION_OP_UPSERT, text);
    if (absl::ConsumeSuffix(&name, "-")) return AddItems(name, v1::COLLECTION_OP_DELETE, text);
    ASSIGN_OR_RETURN(const FieldPath path, formats::FindOrGainField(model_, name));
    const bool again =
        path.member.empty() ? entity_.fields().contains(path.field) : set_.contains(path.field);
    if (again || !set_.insert(path.Name()).second) return GivenTwice(path);
    return formats::ReadCell(text, path, json_, entity_);
  }

  absl::Status AddItems(absl::string_view name, v1::CollectionOp op, absl::string_view text) {
    ASSIGN_OR_RETURN(const FieldPath path, formats::FindOrGainField(model_, name));
    if (path.shape != v1::SHAPE_COLLECTION) {
      return UsageError(absl::StrCat(Quoted(path.Name()), " has no items; set it with ="));
    }
    if (set_.contains(path.field)) return GivenTwice(path);
    v1::Entity read;
    const std::string list =
        absl::StartsWith(text, "{") ? absl::StrCat("[", text, "]") : std::string(text);
    RETURN_IF_ERROR(formats::ReadCell(list, path, json_, read));
    const auto& items = formats::ValueAt(read, path).collection().items();
    if (items.empty()) return UsageError(absl::StrCat("name an item of ", Quoted(path.field)));
    v1::Collection& collection = *formats::ValueAt(entity_, path).mutable_collection();
    for (const v1::Item& item : items) (*collection.add_items() = item).set_op(op);
    return absl::OkStatus();
  }

  static absl::Status GivenTwice(const FieldPath& path) {
    return UsageError(absl::StrCat(Quoted(path.Name()), " is given twice"));
  }

  const v1::Model& model_;
  v1::Entity& entity_;
  formats::JsonParser json_;
  std::set<std::string> set_;  // The paths given with `=`.
};

}  // namespace

absl::Status ReadFieldWords(const std::vector<std::string>& words, const v1::Model& model,
                            v1::Entity& entity) {
  const absl::Status read = WordReader(model, entity).Read(words);
  return read.ok() ? read : UsageError(read.message());
}

}  // namespace ingot::cli
