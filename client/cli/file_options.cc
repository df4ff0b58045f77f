#include "client/cli/file_options.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "client/formats/option_words.h"

namespace ingot::cli {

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
  formats::OptionWords words = {.id = args.Get("--id", "id"),
                                .ignore = args.All("--ignore"),
                                .map = args.All("--map"),
                                .dates = args.All("--dates"),
                                .decimal = args.All("--decimal")};
  if (args.Has("--timezone")) words.timezone = args.Get("--timezone");
  absl::StatusOr<formats::ReadOptions> parsed = formats::ParseOptionWords(words);
  if (!parsed.ok()) return UsageError(parsed.status().message());
  formats::ReadOptions options = *std::move(parsed);
  if (const std::string format = args.Get("--format"); !format.empty()) {
    options.format = format == "xml"              ? formats::Format::kXml
                     : format.starts_with("json") ? formats::Format::kJson
                                                  : formats::Format::kCsv;
  }
  options.encoding = args.Get("--encoding");
  ASSIGN_OR_RETURN(options.header_line, args.Integer("--header-line", 0));
  options.multiline = args.Has("--multiline");
  options.blank_clears = args.Get("--blank") == "clear";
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

std::string ConventionOption(const std::string& column, formats::Convention convention) {
  const auto [option, word] = formats::WordsFor(convention);
  return absl::StrCat(" ", option, " ", ShellWord(absl::StrCat(column, "=", word)));
}

}  // namespace ingot::cli
