#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/read_choices.h"
#include "client/formats/record_json.h"
#include "client/formats/record_text.h"

namespace ingot::cli {
namespace {

absl::StatusOr<Exit> Get(Context& context) {
  ASSIGN_OR_RETURN(const auto version, context.args.Integer("--version", 1));
  v1::GetRecordRequest request;
  RETURN_IF_ERROR(SetMoment(context.args, request));
  if (version && request.at_case() != v1::GetRecordRequest::AT_NOT_SET) {
    return UsageError(absl::StrCat("give --version or ",
                                   request.has_as_of() ? "--as-of" : "--sequence", ", not both"));
  }
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_ref(context.args.Get("REF"));
  request.set_ended(context.args.Has("--ended"));
  if (version) request.set_version(*version);
  ASSIGN_OR_RETURN(const auto response, context.Call<v1::GetRecordResponse>(request));
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  if (context.json()) {
    formats::AppendRecordJson(context.out.text(), response.record(), model);
  } else {
    context.out.text() = formats::RecordText(response.record(), model);
  }
  if (const int64_t more = response.record().ended_left_out(); more > 0) {
    Say(formats::Count(more, "older end-dated item is", "older end-dated items are") +
        " left out; `ingot history` shows them all.");
  }
  return Exit::kDone;
}

}  // namespace

Command GetCommand() {
  return {
      .name = "get",
      .summary = "Show one golden record, as it is or as it was",
      .options = {{"DOMAIN", "The domain"},
                  {"REF", "A record id, or source:id"},
                  {"--version N", "As it was at this version"},
                  AsOfOption(),
                  SequenceOption(),
                  {"--ended", "Add the end-dated items, and when each current one began"}},
      .examples = {"ingot get customer crm:1", "ingot get customer crm:1 --version 2 --json"},
      .run = Get,
  };
}

}  // namespace ingot::cli
