#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/write_options.h"
#include "client/formats/cell.h"
#include "client/formats/record_json.h"

namespace ingot::cli {
namespace {

using formats::Quoted;

absl::Status ReadWords(const std::vector<std::string>& words, const v1::Model& model,
                       v1::Entity& entity) {
  formats::JsonParser json;
  std::set<std::string> given;
  for (const absl::string_view word : words) {
    const size_t equals = word.find('=');
    if (equals == absl::string_view::npos) {
      return absl::InvalidArgumentError(absl::StrCat(Quoted(word), " is not field=value"));
    }
    ASSIGN_OR_RETURN(const auto path, formats::FindOrGainField(model, word.substr(0, equals)));
    const bool again =
        path.member.empty() ? entity.fields().contains(path.field) : given.contains(path.field);
    if (again || !given.insert(path.Name()).second) {
      return absl::InvalidArgumentError(absl::StrCat(Quoted(path.Name()), " is given twice"));
    }
    RETURN_IF_ERROR(formats::ReadCell(formats::Trim(word.substr(equals + 1)), path, json, entity));
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Entity> ReadEntity(Context& context) {
  const std::string ref = context.args.Get("ENTITY");
  const size_t colon = ref.find(':');
  if (colon == std::string::npos || colon == 0 || colon + 1 == ref.size()) {
    return UsageError(absl::StrCat(Quoted(ref), " is not source:id, such as crm:1"));
  }
  const std::vector<std::string> words = context.args.All("VALUE");
  const bool deletes = context.args.Has("--delete");
  if (deletes != words.empty()) {
    return UsageError("give field=value words, one JSON object, or --delete");
  }
  v1::Entity entity;
  entity.set_source(ref.substr(0, colon));
  entity.set_id(ref.substr(colon + 1));
  if (deletes) entity.set_op(v1::ENTITY_OP_DELETE);

  absl::Status read;
  if (words.size() == 1 && absl::StartsWith(formats::Trim(words.front()), "{")) {
    read = formats::JsonParser().ParseEntity(words.front(), entity);
  } else {
    ASSIGN_OR_RETURN(const v1::Model model, context.Model());
    read = ReadWords(words, model, entity);
  }
  if (!read.ok()) return UsageError(read.message());
  if (absl::StrCat(entity.source(), ":", entity.id()) != ref) {
    return UsageError(absl::StrCat("the JSON object names another entity than ", Quoted(ref)));
  }
  return entity;
}

std::string ResultText(absl::string_view ref, const v1::EntityResult& result, bool dry_run) {
  std::string line =
      absl::StrCat(ref, dry_run ? " would be " : " ", formats::EnumName(result.outcome()));
  if (result.has_problem()) {
    absl::StrAppend(&line, " as ", formats::EnumName(result.problem().cause()), ": ",
                    result.problem().message());
  } else if (!result.record().empty()) {
    absl::StrAppend(&line, ": record ", result.record(), ", version ", result.version());
  }
  return formats::Printable(line) + "\n";
}

absl::StatusOr<Exit> Put(Context& context) {
  ASSIGN_OR_RETURN(v1::IncorporateRequest request, WriteRequest(context.args));
  ASSIGN_OR_RETURN(const auto expected, context.args.Integer("--expected-version", 0));
  request.set_request_id(context.args.Get("--request-id"));
  v1::Entity& entity = *request.add_entities();
  ASSIGN_OR_RETURN(entity, ReadEntity(context));
  if (expected) entity.set_expected_version(*expected);

  ASSIGN_OR_RETURN(const auto response, context.Call<v1::IncorporateResponse>(request));
  if (response.results_size() != 1) return absl::InternalError("the hub gave no result");
  const v1::EntityResult& result = response.results(0);
  if (context.json()) {
    formats::AppendResultJson(context.out.text(), entity.source(), entity.id(), result);
  } else {
    context.out.text() = ResultText(context.args.Get("ENTITY"), result, request.dry_run());
    RETURN_IF_ERROR(context.out.Flush());
    if (!result.notice().empty()) Say(formats::Printable(result.notice()));
  }
  if (result.outcome() == v1::OUTCOME_CONFLICT) return Exit::kFailed;
  return result.outcome() == v1::OUTCOME_QUARANTINED ? Exit::kQuarantined : Exit::kDone;
}

}  // namespace

Command PutCommand() {
  return {
      .name = "put",
      .summary = "Write one entity",
      .options = {{"DOMAIN", "The domain"},
                  {"ENTITY", "source:id"},
                  {"[VALUE...]", "field=value words (field= withdraws), or one JSON object"},
                  ModeOption(),
                  {"--time TIME", "When the source made the change (RFC 3339)"},
                  {"--delete", "Withdraw the entity"},
                  {"--expected-version N", "Write only if the record is at this version (0: none)"},
                  {"--request-id ID", "Make a retry safe: the same write takes effect once"},
                  {"--dry-run", "Predict the outcome and store nothing"}},
      .examples =
          {"ingot put customer crm:1 name='Jim Hale' address.city=Leeds 'nicknames=Jim|Jimmy'",
           R"(ingot put customer crm:1 '{"nicknames": {"op": "UPSERT", "items": ["Jay"]}}')",
           "ingot put customer crm:1 --delete"},
      .run = Put,
  };
}

}  // namespace ingot::cli
