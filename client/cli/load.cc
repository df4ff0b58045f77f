#include <algorithm>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/file_options.h"
#include "client/cli/loader.h"
#include "client/cli/write_options.h"
#include "client/files/default_source.h"
#include "client/formats/characters.h"
#include "client/formats/names.h"
#include "client/formats/values.h"

namespace ingot::cli {
namespace {

constexpr int kMaxDeletePercent = 20;

absl::StatusOr<std::optional<v1::FullLoad>> FullTerms(const Arguments& args, absl::Time start) {
  if (!args.Has("--full")) {
    if (args.Has("--force") || args.Has("--max-delete")) {
      return UsageError("--force and --max-delete are for a --full load");
    }
    return std::nullopt;
  }
  if (args.Get("--mode") == "insert-only" || args.Has("--collection")) {
    return UsageError("--full deletes entities, so it cannot go with insert-only or --collection");
  }
  ASSIGN_OR_RETURN(const auto time, args.Time("--time"));
  ASSIGN_OR_RETURN(const auto percent, args.Integer("--max-delete", 0));
  v1::FullLoad terms;
  *terms.mutable_time() = formats::ToTimestamp(time.value_or(start));
  terms.set_max_delete_percent(
      args.Has("--force") ? 100 : std::min<int64_t>(percent.value_or(kMaxDeletePercent), 100));
  return terms;
}

absl::StatusOr<formats::ReadOptions> LoadReadOptions(const Arguments& args) {
  ASSIGN_OR_RETURN(formats::ReadOptions options, ParseFileOptions(args));
  if (args.Has("--full") && !args.Has("--blank")) options.blank_clears = true;
  options.collection = args.Get("--collection");
  options.collection_op = formats::ParseEnum<v1::CollectionOp>(args.Get("--op", "upsert"))
                              .value_or(v1::COLLECTION_OP_UNSPECIFIED);
  if (options.collection.empty()) {
    if (args.Has("--op")) return UsageError("--op is for the items of a --collection");
  } else if (args.Get("--mode") == "replace") {
    return UsageError("--mode replace would withdraw all other fields; did you mean --op replace?");
  } else if (args.Get("--op") == "replace" && args.All("FILE").size() > 1) {
    return UsageError("--op replace takes one file, which must hold all items of its entities");
  }
  return options;
}

absl::Status CheckOutputs(const Arguments& args, const std::vector<OpenFile>& files) {
  for (const char* option : {"--results", "--rejects"}) {
    const std::string path = args.Get(option, "-");
    for (const OpenFile& file : files) {
      if (path != "-" && file.input->IsSameFile(path)) {
        return UsageError(absl::StrCat(option, " would overwrite the input ", path));
      }
    }
  }
  if (!args.Has("--rejects")) return absl::OkStatus();
  if (args.Get("--rejects") == args.Get("--results")) {
    return UsageError("--results and --rejects need a file each");
  }
  for (const OpenFile& file : files) {
    if (file.reader->RowFrame() == files.front().reader->RowFrame()) continue;
    return UsageError(absl::StrCat("--rejects has one format and header, but ", file.input->name(),
                                   " differs from ", files.front().input->name(),
                                   "; load them one at a time"));
  }
  return absl::OkStatus();
}

// The rejects alone may not settle a column as all the rows did, so the command spells that out.
absl::StatusOr<std::string> CommandForRejects(const Arguments& args,
                                              const std::vector<OpenFile>& files) {
  std::string command = absl::StrCat(
      "ingot load ", ShellWord(args.Get("DOMAIN")), " ", ShellWord(args.Get("--rejects")),
      RepeatOptions(args, {"--data", "--server", "--source", "--mode", "--time", "--collection",
                           "--op", "--id", "--map", "--ignore", "--blank"}),
      RepeatSpellingOptions(args));
  if (args.Has("--store")) command += " --store \"$INGOT_STORE\"";  // It may hold a password.
  if (args.Has("--full") && !args.Has("--blank")) command += " --blank clear";
  if (args.Has("--header-line")) {
    command +=
        files.front().reader->RowFrame().head.empty() ? " --header-line 0" : " --header-line 1";
  }
  std::map<std::string, formats::Convention> settled;
  for (const OpenFile& file : files) {
    for (const auto& [column, convention] : file.reader->Conventions()) {
      const auto [earlier, fresh] = settled.emplace(column, convention);
      if (fresh) command += ConventionOption(column, convention);
      if (earlier->second == convention) continue;
      return UsageError(absl::StrCat("--rejects has one spelling for each column, but ",
                                     file.input->name(), " writes ", formats::Quoted(column),
                                     " unlike the files before it; load them one at a time"));
    }
  }
  return command;
}

absl::Status Summarise(Context& context, const LoadReport& report, absl::Duration took,
                       bool complete) {
  for (const std::string& remark : report.Remarks()) Say(remark);
  const std::string summary = context.json() ? report.Json(took, complete) : report.Text(took);
  if (context.args.Get("--results") == "-" || context.args.Get("--rejects") == "-") {
    Say(formats::Trim(summary));
  } else {
    context.out.text() = summary;
  }
  return context.out.Flush();
}

absl::StatusOr<Exit> Load(Context& context) {
  const Arguments& args = context.args;
  const absl::Time start = absl::Now();
  LoadPlan plan;
  ASSIGN_OR_RETURN(plan.settings, WriteRequest(args));
  ASSIGN_OR_RETURN(plan.full, FullTerms(args, start));
  ASSIGN_OR_RETURN(formats::ReadOptions options, LoadReadOptions(args));
  ASSIGN_OR_RETURN(const client::Connection hub, context.Hub());
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  ASSIGN_OR_RETURN(options.source, files::DefaultSource(args.Get("--source"), model));
  plan.settings.set_source(options.source);
  ASSIGN_OR_RETURN(const auto files, OpenFiles(args.All("FILE"), model, options));

  RETURN_IF_ERROR(CheckOutputs(args, files));
  std::string reload;
  if (args.Has("--rejects")) {
    ASSIGN_OR_RETURN(reload, CommandForRejects(args, files));
  }
  Output results;
  if (args.Has("--results")) {
    RETURN_IF_ERROR(results.Open(args.Get("--results")));
    plan.results = &results;
  }
  Rejects rejects;
  if (args.Has("--rejects")) {
    RETURN_IF_ERROR(
        rejects.Open(args.Get("--rejects"), files.front().reader->RowFrame(), options.encoding));
    plan.rejects = &rejects;
  }

  LoadReport report(plan.settings.domain(), plan.settings.dry_run());
  const absl::Status loaded = LoadFiles(hub, plan, files, report);
  if (loaded.ok() || report.entities() > 0) {
    RETURN_IF_ERROR(Summarise(context, report, absl::Now() - start, loaded.ok()));
  }
  if (!reload.empty() && report.any_quarantined()) {
    Say("Mend the rejects, then read them as they were read here:\n  " + reload);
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
      .summary = "Load entities from CSV, JSON or XML files",
      .options = WithFileOptions({
          {"DOMAIN", "The domain"},
          {"FILE...", "Files, in order; - is standard input"},
          {"--source NAME", "The source of rows that have no _source"},
          ModeOption(),
          {"--time TIME", "The time of rows that have no _time (RFC 3339)"},
          {"--full", "The files hold all that the source has: delete its other entities"},
          {"--max-delete PERCENT",
           absl::StrCat("The most of a source that --full may delete (default: ", kMaxDeletePercent,
                        ")")},
          {"--force", "Let --full delete any share"},
          {"--collection FIELD", "Read each row as an item of this collection"},
          {"--op upsert|delete|replace", "What those items do (default: upsert)"},
          {"--dry-run", "Predict the outcomes and store nothing"},
          {"--results OUT", "Write a JSON line per entity, as each is acknowledged"},
          {"--rejects FILE", "Write the quarantined rows, to be mended and loaded again"},
      }),
      .examples = {"ingot load customer crm.csv --source crm --id 'Customer No'",
                   "ingot load customer nightly.csv --source erp --full --rejects bad.csv",
                   "ingot load customer phones.csv --source crm --collection phones --op replace",
                   "zcat feed.jsonl.gz | ingot load customer - --results outcomes.jsonl"},
      .run = Load,
  };
}

}  // namespace ingot::cli
