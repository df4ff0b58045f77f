#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/print_model.h"
#include "client/cli/row_options.h"
#include "client/formats/characters.h"
#include "client/formats/json_writer.h"
#include "client/formats/model_yaml.h"
#include "client/formats/record_csv.h"
#include "client/formats/record_text.h"
#include "client/formats/record_writer.h"

namespace ingot::cli {
namespace {

// The path of each output that is wanted, by its option.
using OutputPaths = std::map<std::string, std::string>;

OutputPaths WantedOutputs(const Arguments& args) {
  OutputPaths paths;
  for (const char* option : {"--links", "--out", "--model"}) {
    if (args.Has(option)) paths[option] = args.Get(option);
  }
  if (!args.Has("--links")) paths.try_emplace("--out", "-");
  return paths;
}

// Outputs are opened late, so one that cannot be must show before the work, and before another
// is emptied.
absl::Status CheckWritable(const std::string& path) {
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    errno = EISDIR;
  } else if (access(path.c_str(), W_OK) == 0 ||
             (errno == ENOENT && access(folder.c_str(), W_OK) == 0)) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      absl::StrCat("cannot write to ", path, ": ", std::strerror(errno)));
}

absl::Status CheckOutputPaths(const OutputPaths& paths, const RowFiles& rows) {
  std::set<std::filesystem::path> taken;
  for (const auto& [option, path] : paths) {
    for (const RowFiles::File& file : rows.files()) {
      if (path != "-" && file.input->IsSameFile(path)) {
        return UsageError(absl::StrCat(option, " would overwrite the input ", path));
      }
    }
    if (path.empty()) return UsageError(option + " needs a path");
    if (path != "-") RETURN_IF_ERROR(CheckWritable(path));
    std::error_code error;
    const auto real = std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
    if (!error && !taken.insert(real).second) {
      return UsageError("the links, the records and the model need a place each, but two go to " +
                        (path == "-" ? "standard output" : path));
    }
  }
  return absl::OkStatus();
}

std::string FormatByExtension(const std::string& path) {
  const std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  return extension == ".csv" || extension == ".xml" ? extension.substr(1) : "jsonl";
}

// Writes the hub's answers to the outputs.
class DedupeWriter {
 public:
  DedupeWriter(OutputPaths paths, RowFiles& rows) : paths_(std::move(paths)), rows_(rows) {}

  absl::Status Take(const v1::DedupeResponse& response) {
    if (response.has_summary()) RETURN_IF_ERROR(Start(response.summary()));
    if (std::string* links = TextOf("--links")) {
      for (const v1::RowLink& link : response.links()) {
        formats::AppendLinkCsv(*links, link.source(), link.id(), link.record());
      }
    }
    if (records_) {
      for (const v1::Record& record : response.records()) records_->Add(record);
    }
    for (const v1::RowProblem& problem : response.problems()) rows_.Report(problem);
    return Flush();
  }

  absl::Status End() {
    if (records_) records_->End();
    return Flush();
  }

  const v1::DedupeSummary& summary() const { return summary_; }

 private:
  // The outputs are emptied only now, so that a run that fails leaves them as they were.
  absl::Status Start(const v1::DedupeSummary& summary) {
    for (const auto& [option, path] : paths_) RETURN_IF_ERROR(outputs_[option].Open(path));
    summary_ = summary;
    if (std::string* links = TextOf("--links")) formats::AppendLinksHeader(*links);
    if (std::string* records = TextOf("--out")) {
      records_.emplace(*records, FormatByExtension(paths_.at("--out")), summary.model());
    }
    if (std::string* model = TextOf("--model")) {
      rows_.Complete(*summary_.mutable_model());
      *model = formats::WriteModelYaml(summary_.model());
    }
    return absl::OkStatus();
  }

  // Null if that output is not wanted.
  std::string* TextOf(const std::string& option) {
    const auto found = outputs_.find(option);
    return found == outputs_.end() ? nullptr : &found->second.text();
  }

  absl::Status Flush() {
    for (auto& [option, output] : outputs_) RETURN_IF_ERROR(output.Flush());
    return absl::OkStatus();
  }

  const OutputPaths paths_;
  RowFiles& rows_;
  std::map<std::string, Output> outputs_;
  std::optional<formats::RecordWriter> records_;
  v1::DedupeSummary summary_;
};

void SayDedupeJson(const v1::DedupeSummary& summary, const RowFiles& rows) {
  std::string line;
  formats::JsonWriter json(line);
  json.Open('{').Key("rows").Number(summary.rows()).Key("records").Number(summary.records());
  json.Key("doubtful_pairs").Number(summary.doubtful_pairs());
  json.Key("problems").Number(rows.problems());
  json.Key("note").TextOrNull(summary.model().match().learned().note()).Close('}');
  Say(line);
}

void SayDedupeText(const v1::DedupeSummary& summary, const RowFiles& rows) {
  using formats::Count;
  for (const RowFiles::File& file : rows.files()) {
    if (!file.lacks_ids) continue;
    Say(file.input->name() +
        ": rows that have no id go by their numbers. If a column holds ids, name it with --id.");
  }
  SayNote(summary.model());
  std::string line = absl::StrCat("Grouped ", Count(summary.rows(), "row", "rows"), " into ",
                                  Count(summary.records(), "record", "records"), ".");
  if (summary.doubtful_pairs() > 0) {
    absl::StrAppend(&line, " Left ",
                    Count(summary.doubtful_pairs(), "doubtful pair", "doubtful pairs"), " apart.");
  }
  if (rows.problems() > 0) {
    absl::StrAppend(&line, " The values of ", Count(rows.problems(), "row", "rows"),
                    " could not be read.");
  }
  Say(line);
}

absl::StatusOr<Exit> Dedupe(Context& context) {
  ASSIGN_OR_RETURN(RowFiles rows, OpenRowFiles(context.args));
  const OutputPaths paths = WantedOutputs(context.args);
  RETURN_IF_ERROR(CheckOutputPaths(paths, rows));
  ASSIGN_OR_RETURN(const client::Connection hub, context.HubThatStoresNothing());
  DedupeWriter writer(paths, rows);

  v1::DedupeRequest request;
  request.set_links(paths.contains("--links"));
  request.set_records(paths.contains("--out"));
  const auto stream = hub.Open<v1::DedupeRequest>();
  RETURN_IF_ERROR(SendRows(rows, *stream, request, RowFiles::Purpose::kDedupe));
  RETURN_IF_ERROR(stream->ForEach<v1::DedupeResponse>(
      [&](const v1::DedupeResponse& response) { return writer.Take(response); }));
  RETURN_IF_ERROR(writer.End());
  (context.json() ? SayDedupeJson : SayDedupeText)(writer.summary(), rows);
  return Exit::kDone;
}

}  // namespace

Command DedupeCommand() {
  return {
      .name = "dedupe",
      .summary = "Find the duplicates in some files, with no model and no hub",
      .options = WithRowOptions({
          {"--links OUT", "Write each row's record, as CSV of source,id,record"},
          {"--out OUT", "Write the golden records: JSON Lines, or a .csv or .xml file"},
          {"--model OUT", "Write the model that was learned"},
      }),
      .examples = {"ingot dedupe customers.csv --out clean.csv --links links.csv",
                   "ingot dedupe crm.csv erp.csv --one-per-record > golden.jsonl"},
      .run = Dedupe,
  };
}

}  // namespace ingot::cli
