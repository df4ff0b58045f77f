// Shell completion. The script is the same for every version: it asks the program for the words.
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/cli/command_line.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"

namespace ingot::cli {
namespace {

// Where the program offers nothing, `-o default` has the shell offer files.
constexpr char kBashScript[] = R"sh(_ingot() {
  local before="${COMP_WORDS[*]:0:COMP_CWORD}" typed=${COMP_WORDS[COMP_CWORD]}
  local program=${COMP_WORDS[0]/#\~/$HOME}
  mapfile -t COMPREPLY < <("$program" completion --line "$before $typed" 2>/dev/null)
}
complete -o default -F _ingot ingot
)sh";

constexpr char kZshPreamble[] = "autoload -U +X bashcompinit && bashcompinit\n";

std::vector<std::string> WordsAfter(const std::vector<std::string>& before,
                                    absl::string_view typed) {
  const std::vector<Command> commands = AllCommands();
  std::vector<Option> options = CommonOptions();
  std::string chosen;  // The command so far, with a space after each word.
  for (const std::string& word : before) {
    for (const Command& command : commands) {
      if (command.name != chosen + word) continue;
      chosen = command.name + " ";
      options.insert(options.end(), command.options.begin(), command.options.end());
    }
  }
  std::vector<std::string> words;
  for (const Option& option : options) {
    const std::pair<std::string, std::string> usage = absl::StrSplit(option.usage, ' ');
    if (usage.first == before.back() && !usage.second.empty()) {
      if (!absl::StrContains(usage.second, '|')) return {};
      return absl::StrSplit(absl::StripSuffix(usage.second, "..."), '|');
    }
    if (absl::StartsWith(typed, "-")) words.push_back(usage.first);
  }
  for (const Command& command : commands) {
    absl::string_view rest = command.name;
    if (absl::ConsumePrefix(&rest, chosen) && !absl::StrContains(rest, ' '))
      words.emplace_back(rest);
  }
  return words;
}

absl::StatusOr<Exit> Completion(Context& context) {
  if (!context.args.Has("--line")) {
    const bool is_zsh = context.args.Get("--shell") == "zsh";
    context.out.text() = absl::StrCat(is_zsh ? kZshPreamble : "", kBashScript);
    return Exit::kDone;
  }
  std::vector<std::string> before = absl::StrSplit(context.args.Get("--line"), ' ');
  if (before.size() < 2) return Exit::kDone;
  const std::string typed = std::move(before.back());
  before.pop_back();
  for (const std::string& word : WordsAfter(before, typed)) {
    if (absl::StartsWith(word, typed)) absl::StrAppend(&context.out.text(), word, "\n");
  }
  return Exit::kDone;
}

}  // namespace

Command CompletionCommand() {
  return {
      .name = "completion",
      .summary = "Print the script that lets a shell complete commands and options",
      .options = {{"--shell bash|zsh", "The shell (default: bash)"},
                  {"--line TEXT", "Print the words that can end this command line instead"}},
      .examples = {"source <(ingot completion)", "source <(ingot completion --shell zsh)"},
      .run = Completion,
  };
}

}  // namespace ingot::cli
