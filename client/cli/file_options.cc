#include "client/cli/file_options.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "client/formats/characters.h"

namespace ingot::cli {
namespace {

using formats::Convention;
using Conventions = std::map<std::string, Convention>;

Conventions DateOrders() {
  return {{"dmy", Convention::kDayFirst}, {"mdy", Convention::kMonthFirst}};
}

Conventions DecimalMarks() {
  return {{"point", Convention::kDecimalPoint}, {"comma", Convention::kDecimalComma}};
}

std::string ColumnKey(absl::string_view name) { return LooseName(formats::Trim(name)); }

// COLUMN=VALUE as its two parts. With no `=` the column is empty.
std::pair<std::string, std::string> SplitColumn(absl::string_view word) {
  const size_t equals = word.rfind('=');
  if (equals == absl::string_view::npos) return {"", std::string(word)};
  return {ColumnKey(word.substr(0, equals)), std::string(formats::Trim(word.substr(equals + 1)))};
}

absl::StatusOr<Conventions> ParseConventions(const Arguments& args, const std::string& option,
                                             const Conventions& choices) {
  Conventions by_column;
  for (const std::string& word : args.All(option)) {
    const auto [column, choice] = SplitColumn(word);
    const auto found = choices.find(LooseName(choice));
    if (found == choices.end()) {
      return UsageError(absl::StrCat(option, " takes ", choices.begin()->first, " or ",
                                     choices.rbegin()->first, ", not ", formats::Quoted(choice)));
    }
    by_column[column] = found->second;
  }
  return by_column;
}

absl::StatusOr<std::map<std::string, std::string>> ParseTargets(const Arguments& args) {
  std::map<std::string, std::string> targets;
  for (const std::string& column : args.All("--ignore")) targets[ColumnKey(column)] = "";
  for (const std::string& word : args.All("--map")) {
    const auto [column, field] = SplitColumn(word);
    if (column.empty() || field.empty()) {
      return UsageError(absl::StrCat("--map takes COLUMN=FIELD, not ", formats::Quoted(word)));
    }
    if (!targets.emplace(column, field).second) {
      return UsageError(
          absl::StrCat("--map and --ignore name ", formats::Quoted(column), " twice"));
    }
  }
  return targets;
}

}  // namespace

std::vector<Option> WithFileOptions(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{"--format csv|tsv|json|jsonl|xml", "If the extension and the first character do not tell"},
       {"--encoding NAME", "Such as windows-1252 or utf-16 (default: UTF-8)"},
       {"--header-line N", "The line of a CSV file's header, or 0 if it has none"},
       {"--multiline", "A quoted CSV cell may hold lines that look like rows"},
       {"--id COLUMN", "The column that holds the source's ids (default: id)"},
       {"--map COLUMN=FIELD...", "Read a column as a field of another name; may repeat"},
       {"--ignore COLUMN...", "Leave a column out; may repeat"},
       {"--blank keep|clear", "What a blank CSV cell does to a stored value (default: keep)"},
       {"--dates [COLUMN=]ORDER...", "dmy or mdy: how CSV writes 03/04/2021"},
       {"--decimal [COLUMN=]MARK...", "point or comma: how CSV writes fractions"},
       {"--timezone ZONE", "The zone of CSV times that have none, such as Europe/Berlin"}});
  return options;
}

absl::Status CheckPaths(const std::vector<std::string>& paths) {
  if (std::count(paths.begin(), paths.end(), "-") > 1) {
    return UsageError("standard input can be read only once");
  }
  return absl::OkStatus();
}

absl::StatusOr<formats::ReadOptions> ParseFileOptions(const Arguments& args) {
  formats::ReadOptions options;
  if (const std::string format = args.Get("--format"); !format.empty()) {
    options.format = format == "xml"              ? formats::Format::kXml
                     : format.starts_with("json") ? formats::Format::kJson
                                                  : formats::Format::kCsv;
  }
  options.encoding = args.Get("--encoding");
  ASSIGN_OR_RETURN(options.header_line, args.Integer("--header-line", 0));
  options.multiline = args.Has("--multiline");
  options.id_column = ColumnKey(args.Get("--id", "id"));
  options.blank_clears = args.Get("--blank") == "clear";
  ASSIGN_OR_RETURN(options.targets, ParseTargets(args));
  ASSIGN_OR_RETURN(options.dates, ParseConventions(args, "--dates", DateOrders()));
  ASSIGN_OR_RETURN(options.decimals, ParseConventions(args, "--decimal", DecimalMarks()));
  if (args.Has("--timezone") &&
      !absl::LoadTimeZone(args.Get("--timezone"), &options.zone.emplace())) {
    return UsageError(absl::StrCat("--timezone ", formats::Quoted(args.Get("--timezone")),
                                   " is unknown; try a name such as UTC or Europe/Berlin"));
  }
  return options;
}

std::string ShellWord(const std::string& word) {
  const auto is_plain = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_-./=:", c);
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", R"('\'')"}}), "'");
}

std::string RepeatOptions(const Arguments& args, const std::vector<std::string>& options) {
  std::string words;
  for (const std::string& option : options) {
    for (const std::string& value : args.All(option)) {
      absl::StrAppend(&words, " ", option, " ", ShellWord(value));
    }
  }
  return words;
}

std::string RepeatSpellingOptions(const Arguments& args) {
  return RepeatOptions(args, {"--format", "--encoding", "--dates", "--decimal", "--timezone"}) +
         (args.Has("--multiline") ? " --multiline" : "");
}

std::string ConventionOption(const std::string& column, Convention convention) {
  for (const auto& [option, choices] :
       {std::pair("--dates", DateOrders()), std::pair("--decimal", DecimalMarks())}) {
    for (const auto& [word, each] : choices) {
      if (each == convention)
        return absl::StrCat(" ", option, " ", ShellWord(absl::StrCat(column, "=", word)));
    }
  }
  return "";
}

}  // namespace ingot::cli
