#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/file_options.h"
#include "client/cli/loader.h"
#include "client/cli/write_options.h"
#include "client/formats/characters.h"

namespace ingot::cli {
namespace {

// The source of entities that name none: --source, or the model's only one.
absl::StatusOr<std::string> DefaultSource(const Arguments& args, const v1::Model& model) {
  std::vector<std::string> known;
  for (const v1::Source& source : model.sources()) known.push_back(source.name());
  std::string source = args.Get("--source", known.size() == 1 ? known.front() : "");
  if (source.empty() || std::find(known.begin(), known.end(), source) != known.end()) return source;
  return absl::InvalidArgumentError(absl::StrCat(model.domain(), " has no source ",
                                                 formats::Quoted(source), "; its sources are ",
                                                 absl::StrJoin(known, ", ")));
}

absl::Status OpenResults(const std::string& path, const std::vector<OpenFile>& files,
                         Output& results) {
  for (const OpenFile& file : files) {
    if (path != "-" && file.input->IsSameFile(path)) {
      return UsageError(absl::StrCat("--results would overwrite the input ", path));
    }
  }
  return results.Open(path);
}

absl::Status Summarise(Context& context, const LoadReport& report, absl::Duration took,
                       bool complete) {
  for (const std::string& remark : report.Remarks()) Say(remark);
  const std::string summary = context.json() ? report.Json(took, complete) : report.Text(took);
  if (context.args.Get("--results") == "-") {
    Say(formats::Trim(summary));
  } else {
    context.out.text() = summary;
  }
  return context.out.Flush();
}

absl::StatusOr<Exit> Load(Context& context) {
  const Arguments& args = context.args;
  const absl::Time start = absl::Now();
  ASSIGN_OR_RETURN(v1::IncorporateRequest settings, WriteRequest(args));
  ASSIGN_OR_RETURN(const formats::ReadOptions options, ParseFileOptions(args));
  ASSIGN_OR_RETURN(const client::Connection hub, context.Hub());
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  ASSIGN_OR_RETURN(*settings.mutable_source(), DefaultSource(args, model));
  ASSIGN_OR_RETURN(const auto files, OpenFiles(args.All("FILE"), model, options));
  Output results;
  if (args.Has("--results")) RETURN_IF_ERROR(OpenResults(args.Get("--results"), files, results));

  LoadReport report(settings.dry_run());
  const absl::Status loaded =
      LoadFiles(hub, settings, files, report, args.Has("--results") ? &results : nullptr);
  if (loaded.ok() || report.entities() > 0) {
    RETURN_IF_ERROR(Summarise(context, report, absl::Now() - start, loaded.ok()));
  }
  if (!loaded.ok()) {
    return absl::Status(loaded.code(), absl::StrCat(loaded.message(), "\n", report.Reach()));
  }
  return report.any_quarantined() ? Exit::kQuarantined : Exit::kDone;
}

}  // namespace

Command LoadCommand() {
  return {
      .name = "load",
      .summary = "Load entities from CSV or JSON files",
      .options = WithFileOptions({
          {"DOMAIN", "The domain"},
          {"FILE...", "Files, in order; - is standard input"},
          {"--source NAME", "The source of rows that have no _source"},
          ModeOption(),
          {"--time TIME", "The time of rows that have no _time (RFC 3339)"},
          {"--dry-run", "Predict the outcomes and store nothing"},
          {"--results OUT", "Write a JSON line per entity, as each is acknowledged"},
      }),
      .examples = {"ingot load customer crm.csv --source crm --id 'Customer No'",
                   "zcat feed.jsonl.gz | ingot load customer - --results outcomes.jsonl"},
      .run = Load,
  };
}

}  // namespace ingot::cli
