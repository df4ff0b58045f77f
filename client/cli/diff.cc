#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/formats/characters.h"
#include "client/formats/names.h"
#include "client/formats/record_json.h"
#include "client/formats/record_text.h"
#include "ingot/v1/query_service.pb.h"

namespace ingot::cli {
namespace {

absl::StatusOr<v1::VersionChoice> VersionChoiceOf(const Arguments& args, const std::string& name) {
  v1::VersionChoice choice;
  if (!args.Has(name)) return choice;
  const std::string text = args.Get(name);
  int64_t number = 0;
  if (absl::SimpleAtoi(absl::StripPrefix(text, "@"), &number) && number >= 0) {
    absl::StartsWith(text, "@") ? choice.set_sequence(number) : choice.set_version(number);
  } else if (const auto time = args.Time(name); time.ok()) {
    *choice.mutable_as_of() = formats::ToTimestamp(**time);
  } else {
    return UsageError(absl::StrCat(name, " takes a version, @ and a sequence, or a time such as ",
                                   "2024-03-01T09:00:00Z, not ", formats::Quoted(text)));
  }
  return choice;
}

absl::StatusOr<Exit> DiffVersions(Context& context) {
  v1::DiffRecordRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_ref(context.args.Get("REF"));
  ASSIGN_OR_RETURN(*request.mutable_earlier(), VersionChoiceOf(context.args, "--from"));
  ASSIGN_OR_RETURN(*request.mutable_later(), VersionChoiceOf(context.args, "--to"));
  ASSIGN_OR_RETURN(const auto response, context.Call<v1::DiffRecordResponse>(request));
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  const v1::Change& change = response.change();
  std::string& out = context.out.text();
  if (context.json()) {
    formats::JsonWriter json(out);
    json.Open('{').Key("record").Text(response.record());
    json.Key("from").Number(response.earlier_version()).Key("to").Number(change.version());
    json.Key("kind").Text(formats::EnumName(change.kind()));
    formats::WriteDifference(json, change, model);
    json.EndLine();
    return Exit::kDone;
  }
  const std::vector<std::string> parts = formats::DifferenceParts(change, model);
  const bool same = parts.empty() && change.kind() == v1::CHANGE_KIND_UPDATED;
  absl::StrAppend(&out, "Record ", formats::Printable(response.record()), ", version ",
                  response.earlier_version(), " to ", change.version(), ": ",
                  same ? "no difference" : formats::EnumWord(change.kind()), "\n");
  for (const std::string& part : parts) absl::StrAppend(&out, "  ", formats::Printable(part), "\n");
  return Exit::kDone;
}

}  // namespace

Command DiffCommand() {
  return {
      .name = "diff",
      .summary = "Show what differs between two versions of a record",
      .options = {{"DOMAIN", "The domain"},
                  {"REF", "A record id, or source:id"},
                  {"--from WHEN", "A version, @SEQUENCE or time (default: the one before --to)"},
                  {"--to WHEN", "The same (default: the current version)"}},
      .examples = {"ingot diff customer crm:1", "ingot diff customer crm:1 --from 1 --to 3"},
      .run = DiffVersions,
  };
}

}  // namespace ingot::cli
