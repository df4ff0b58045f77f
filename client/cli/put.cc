#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/field_words.h"
#include "client/cli/write_options.h"
#include "client/cli/write_result.h"
#include "client/formats/characters.h"

namespace ingot::cli {
namespace {

using formats::Quoted;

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

  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  RETURN_IF_ERROR(ReadFieldWords(words, model, entity));
  if (absl::StrCat(entity.source(), ":", entity.id()) != ref) {
    return UsageError(absl::StrCat("the input names another entity than ", Quoted(ref)));
  }
  return entity;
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
  return PrintResult(context, entity, response.results(0));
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
