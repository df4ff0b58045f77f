#include "client/cli/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/status_macros.h"
#include "client/formats/characters.h"
#include "client/formats/names.h"

namespace ingot::cli {
namespace {

// The options that say which hub is meant.
constexpr std::array kHubOptions = {"--data", "--store", "--server"};

std::string VariableOf(absl::string_view option) {
  return "INGOT" + absl::AsciiStrToUpper(absl::StrReplaceAll(option.substr(1), {{"-", "_"}}));
}

// An Option's usage, taken apart.
struct Declared {
  std::string name;
  std::string value;  // Empty for a flag.
  const CLI::Option* parsed = nullptr;
  const CLI::App* setting_of = nullptr;  // The command, if the environment can give it.
};

Declared Declare(CLI::App& app, const Option& option) {
  absl::string_view usage = option.usage;
  const bool optional = absl::ConsumePrefix(&usage, "[") && absl::ConsumeSuffix(&usage, "]");
  const bool repeats = absl::ConsumeSuffix(&usage, "...");
  const std::pair<std::string, std::string> words = absl::StrSplit(usage, absl::MaxSplits(' ', 1));
  const auto& [name, value] = words;
  const bool positional = !absl::StartsWith(name, "--");
  const CLI::App* setting_of = option.is_setting ? &app : nullptr;
  const std::string help =
      option.is_setting ? absl::StrCat(option.help, " [", VariableOf(name), "]") : option.help;
  if (!positional && value.empty()) {
    return {name, "", app.add_flag(name)->description(help)->disable_flag_override(), setting_of};
  }
  CLI::Option* added = app.add_option(name)->description(help)->type_name(value);
  if (repeats) added->take_all();
  if (positional) added->required(!optional);
  if (positional && repeats) added->expected(1, -1)->allow_extra_args();
  return {name, positional ? name : value, added, setting_of};
}

bool IsGivenTooOften(const Declared& option) {
  return option.parsed->count() > 1 &&
         option.parsed->get_multi_option_policy() == CLI::MultiOptionPolicy::Throw;
}

// Empty if it is not set.
std::string FromEnvironment(const std::string& variable) {
  const char* value = std::getenv(variable.c_str());
  return value == nullptr ? "" : value;
}

absl::StatusOr<std::string> CheckValue(const Declared& option, const std::string& value) {
  if (value.empty()) return UsageError(absl::StrCat(option.name, " cannot be empty"));
  const bool is_path = option.value == "FILE" || option.value == "DIR" || option.value == "OUT" ||
                       option.value == "MODEL";
  if (!is_path && !formats::IsUtf8(value)) {
    return UsageError(absl::StrCat(option.name, " is not UTF-8",
                                   option.value == "URL" ? "" : ": " + formats::Quoted(value)));
  }
  const std::vector<std::string> choices = absl::StrSplit(option.value, '|');
  if (choices.size() < 2) return value;
  std::string choice = absl::AsciiStrToLower(value);
  if (std::find(choices.begin(), choices.end(), choice) != choices.end()) return choice;
  return UsageError(absl::StrCat(option.name, " takes one of ", absl::StrJoin(choices, ", "),
                                 ", not ", formats::Quoted(value)));
}

class Parser {
 public:
  explicit Parser(const std::vector<Command>& commands)
      : root_("Ingot, an open master-data hub: entities in, golden records out.", "ingot") {
    root_.set_version_flag("--version", "ingot " INGOT_VERSION);
    root_.footer("`ingot COMMAND --help` shows a command's options and examples.");
    root_.get_formatter()->column_width(32);
    root_.get_formatter()->label("SUBCOMMAND", "COMMAND");
    root_.get_formatter()->label("REQUIRED", "");
    root_.require_subcommand(0, 1);
    AddOptions(root_, CommonOptions());
    for (const Command& command : commands) AddCommand(command);
  }

  absl::StatusOr<Invocation> Parse(int argc, char** argv) {
    try {
      root_.parse(argc, argv);
    } catch (const CLI::CallForVersion& version) {
      return Invocation{.text = absl::StrCat(version.what(), "\n")};
    } catch (const CLI::CallForHelp&) {
      return Invocation{.text = Chosen().help(Path(Chosen().get_parent()))};
    } catch (const CLI::ArgumentMismatch& error) {
      const auto twice = std::ranges::find_if(declared_, IsGivenTooOften);
      return Misused(twice == declared_.end() ? error.what()
                                              : "give " + twice->name + " only once");
    } catch (const CLI::ParseError& error) {
      return Misused(error.what());
    }
    Invocation invocation = {.command = commands_[&Chosen()]};
    if (invocation.command == nullptr || invocation.command->run == nullptr) {
      return Misused("a command is needed");
    }
    for (const Declared& option : declared_) {
      for (const std::string& given : option.parsed->results()) {
        // CLI11 does not see one before the command and one after it as the same.
        if (option.setting_of != nullptr && invocation.arguments.Has(option.name)) {
          return Misused("give " + option.name + " only once");
        }
        ASSIGN_OR_RETURN(std::string value, CheckValue(option, given));
        invocation.arguments.Add(option.name, std::move(value));
      }
    }
    RETURN_IF_ERROR(AddEnvironment(invocation));
    return invocation;
  }

 private:
  // The command line wins, and one that names a hub sets aside the environment's.
  absl::Status AddEnvironment(Invocation& invocation) const {
    Arguments& arguments = invocation.arguments;
    const bool names_hub =
        std::ranges::any_of(kHubOptions, [&](const char* name) { return arguments.Has(name); });
    for (const Declared& option : declared_) {
      if (option.setting_of != &Chosen() || arguments.Has(option.name)) continue;
      if (names_hub && std::ranges::count(kHubOptions, option.name) > 0) continue;
      if (option.name == "--server" && invocation.command->name == "serve") continue;
      const std::string variable = VariableOf(option.name);
      const std::string given = FromEnvironment(variable);
      if (given.empty()) continue;
      // To pick one could be to act as an admin for someone who meant to be a reader.
      if (option.name == "--token-file" && !FromEnvironment("INGOT_TOKEN").empty()) {
        return UsageError("set INGOT_TOKEN or INGOT_TOKEN_FILE, not both");
      }
      const bool is_flag = option.value.empty();
      ASSIGN_OR_RETURN(std::string value,
                       CheckValue({variable, is_flag ? "0|1" : option.value}, given));
      if (!is_flag || value == "1") arguments.Add(option.name, std::move(value));
    }
    return absl::OkStatus();
  }

  void AddOptions(CLI::App& app, const std::vector<Option>& options) {
    for (const Option& option : options) declared_.push_back(Declare(app, option));
  }

  void AddCommand(const Command& command) {
    const std::vector<std::string> words = absl::StrSplit(command.name, ' ');
    CLI::App& parent = words.size() == 1 ? root_ : *root_.get_subcommand(words.front());
    CLI::App& app = *parent.add_subcommand(words.back(), command.summary);
    app.group(words.size() == 1 ? command.heading : "Commands");
    app.footer(command.examples.empty()
                   ? ""
                   : absl::StrCat("Examples:\n  ", absl::StrJoin(command.examples, "\n  ")));
    AddOptions(app, command.options);
    AddOptions(app, CommonOptions());
    commands_[&app] = &command;
  }

  // The innermost command that was named, or the program itself.
  const CLI::App& Chosen() const {
    const CLI::App* app = &root_;
    while (!app->get_subcommands().empty()) app = app->get_subcommands().front();
    return *app;
  }

  // "ingot quarantine" for that command.
  static std::string Path(const CLI::App* app) {
    if (app == nullptr) return "";
    const std::string before = Path(app->get_parent());
    return absl::StrCat(before, before.empty() ? "" : " ", app->get_name());
  }

  absl::Status Misused(std::string message) const {
    const CLI::App& app = Chosen();
    std::vector<std::string> known;
    for (const CLI::App* sub : app.get_subcommands(nullptr)) known.push_back(sub->get_name());
    const bool wants_command = !known.empty();
    std::vector<std::string> left = root_.remaining(true);
    // A parent that also runs by itself takes a misspelt sub-command for its argument.
    for (const CLI::Option* option : app.get_options()) {
      if (!wants_command || left.empty() || !option->get_positional() || option->empty()) continue;
      if (!absl::StartsWith(left.front(), "-")) left.front() = option->results().front();
    }
    for (const CLI::Option* option : app.get_options()) known.push_back(option->get_name());
    if (!left.empty()) {
      // A URL that has gone astray may hold a password.
      const std::string word = left.front().substr(0, left.front().find("://"));
      message = absl::StrCat(absl::StartsWith(word, "-") ? "unknown option "
                             : wants_command             ? "unknown command "
                                                         : "unexpected argument ",
                             formats::Quoted(word), formats::DidYouMean(word, known));
    }
    return UsageError(absl::StrCat(message, "; see `", Path(&app), " --help`"));
  }

  CLI::App root_;
  std::vector<Declared> declared_;
  std::map<const CLI::App*, const Command*> commands_;
};

}  // namespace

std::vector<Option> CommonOptions() {
  return {
      {"--data DIR", "Run the hub in this process, on this folder (default: ./ingot-data)", true},
      {"--store URL", "Run the hub in this process, on a PostgreSQL that others may share", true},
      {"--server HOST:PORT", "Call a running hub. Several nodes go with commas between", true},
      {"--at-least SEQUENCE", "Let a node answer a read from this sequence or any later one"},
      {"--token-file FILE", "The token to call it with, if it is not in INGOT_TOKEN", true},
      {"--tls DIR", "Use TLS, with the certificates in this folder", true},
      {"--json", "Print JSON, a line per result"}};
}

absl::StatusOr<Invocation> ParseCommandLine(int argc, char** argv,
                                            const std::vector<Command>& commands) {
  return Parser(commands).Parse(argc, argv);
}

}  // namespace ingot::cli
