#include "client/cli/print_model.h"

#include "client/formats/model_yaml.h"
#include "google/protobuf/util/json_util.h"

namespace ingot::cli {

absl::Status PrintModel(Context& context, const v1::Model& model) {
  std::string& out = context.out.text();
  if (!context.json()) {
    out = formats::WriteModelYaml(model);
    return context.out.Flush();
  }
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  const auto printed = google::protobuf::util::MessageToJsonString(model, &out, options);
  if (!printed.ok()) return absl::InternalError(printed.ToString());
  out += '\n';
  return context.out.Flush();
}

void SayNote(const v1::Model& model) {
  if (const std::string& note = model.match().learned().note(); !note.empty()) Say("Note: " + note);
}

}  // namespace ingot::cli
