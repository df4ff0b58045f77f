#include "client/cli/read_choices.h"

#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "client/formats/characters.h"
#include "client/formats/field_choice.h"

namespace ingot::cli {

Option AsOfOption() { return {"--as-of TIME", "As of this commit time (RFC 3339)"}; }

Option SequenceOption() { return {"--sequence N", "As of this sequence of the domain"}; }

Option FieldsOption() {
  return {"--fields NAMES...", "Only these fields, in this order, as in name,address.city"};
}

absl::StatusOr<v1::Model> ChosenModel(const Arguments& args, const v1::Model& model) {
  std::vector<std::string> names;
  for (const std::string& list : args.All("--fields")) {
    for (const absl::string_view name : absl::StrSplit(list, ',')) {
      names.emplace_back(formats::Trim(name));
    }
  }
  return names.empty() ? model : formats::ChooseFields(model, names);
}

}  // namespace ingot::cli
