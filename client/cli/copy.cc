#include "client/cli/copy.h"

#include <memory>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/formats/json_writer.h"
#include "ingot/v1/upkeep_service.pb.h"

namespace ingot::cli {
namespace {

void PrintCopied(Context& context, const v1::CopiedStore& store) {
  if (context.json()) {
    formats::JsonWriter json(context.out.text());
    json.Open('{').Key("domain").Text(store.name()).Key("sequence").Number(store.sequence());
    json.EndLine();
  } else {
    absl::StrAppend(&context.out.text(), store.name(), ": copied at sequence ", store.sequence(),
                    "\n");
  }
}

absl::StatusOr<Exit> Backup(Context& context) {
  RETURN_IF_ERROR(CopyHub(context, {.data_folder = context.args.Get("DIR"), .for_copy = true}));
  return Exit::kDone;
}

}  // namespace

absl::Status CopyHub(Context& context, const HubOptions& target,
                     const std::function<absl::Status()>& last_check) {
  ASSIGN_OR_RETURN(const client::Connection source, context.Hub());
  ASSIGN_OR_RETURN(const LocalHub local, context.StartLocalHub(target));
  const std::unique_ptr<client::Stream> into =
      client::Connection(local.channel).Open<v1::ImportStoresRequest>();

  bool is_taking = true;
  const auto pass_on = [&](const v1::ExportStoresResponse& exported) -> absl::Status {
    if (exported.part().has_end() && last_check) RETURN_IF_ERROR(last_check());
    v1::ImportStoresRequest request;
    *request.mutable_part() = exported.part();
    is_taking = into->Send(request);
    return is_taking ? absl::OkStatus() : absl::CancelledError();
  };
  const absl::Status sent =
      source.ForEach<v1::ExportStoresResponse>(v1::ExportStoresRequest(), pass_on);
  if (is_taking) {
    RETURN_IF_ERROR(sent);
    into->CloseSend();
  }
  // If the target stopped taking parts, its answer says why.
  return into->ForEach<v1::ImportStoresResponse>([&](const v1::ImportStoresResponse& response) {
    for (const v1::CopiedStore& store : response.stores()) PrintCopied(context, store);
    return absl::OkStatus();
  });
}

Command BackupCommand() {
  return {
      .name = "backup",
      .summary = "Copy the whole hub, as it is at one moment, into a new data folder",
      .options = {{"DIR", "A folder that is missing or empty. --data DIR then opens the copy"}},
      .examples = {"ingot backup copy", "ingot --server 127.0.0.1:7744 backup copy"},
      .run = Backup,
  };
}

}  // namespace ingot::cli
