#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/formats/record_json.h"
#include "client/formats/record_text.h"

namespace ingot::cli {
namespace {

absl::StatusOr<Exit> History(Context& context) {
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  v1::GetHistoryRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_ref(context.args.Get("REF"));
  const auto print = [&](const v1::GetHistoryResponse& response) {
    for (const v1::Change& change : response.changes()) {
      if (context.json()) {
        formats::AppendChangeJson(context.out.text(), response.record(), change, model);
      } else {
        context.out.text() += formats::ChangeText(change, model);
      }
    }
  };
  RETURN_IF_ERROR(context.PrintEach<v1::GetHistoryResponse>(request, print));
  return Exit::kDone;
}

}  // namespace

Command HistoryCommand() {
  return {
      .name = "history",
      .summary = "Show who changed what in a record, and when",
      .options = {{"DOMAIN", "The domain"}, {"REF", "A record id, or source:id"}},
      .examples = {"ingot history customer crm:1"},
      .run = History,
  };
}

}  // namespace ingot::cli
