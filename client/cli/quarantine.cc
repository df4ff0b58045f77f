// The commands over writes that were not taken in.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "client/cli/commands.h"
#include "client/cli/decision.h"
#include "client/cli/field_words.h"
#include "client/cli/listing.h"
#include "client/cli/write_result.h"
#include "client/formats/characters.h"
#include "client/formats/explanation_json.h"
#include "client/formats/names.h"
#include "client/formats/record_json.h"
#include "ingot/v1/queue_service.pb.h"

namespace ingot::cli {
namespace {

using formats::EnumName;
using formats::JsonWriter;

std::vector<Option> WithFilterOptions(std::vector<Option> options) {
  options.insert(options.end(), {{"--cause CAUSE", "Entries with this cause"},
                                 {"--source NAME", "Entries of this source"},
                                 {"--id ID", "Entries with this id"},
                                 {"--field NAME", "Entries whose problem is in this field"}});
  return options;
}

absl::StatusOr<v1::QuarantineFilter> ReadFilter(const Arguments& args) {
  v1::QuarantineFilter filter;
  filter.set_source(args.Get("--source"));
  filter.set_id(args.Get("--id"));
  filter.set_field(args.Get("--field"));
  if (!args.Has("--cause")) return filter;
  const auto cause = formats::ParseEnum<v1::Cause>(LooseName(args.Get("--cause")));
  if (!cause) {
    return UsageError(
        absl::StrCat("--cause takes one of ",
                     absl::AsciiStrToUpper(absl::StrJoin(formats::EnumWords<v1::Cause>(), ", ")),
                     ", not ", formats::Quoted(args.Get("--cause"))));
  }
  filter.set_cause(*cause);
  return filter;
}

// A row that could not be read may have neither a source nor an id.
std::string EntityCell(const v1::Entity& entity) {
  const auto known = [](const std::string& text) { return text.empty() ? "?" : text; };
  return absl::StrCat(known(entity.source()), ":", known(entity.id()));
}

void WriteEntry(JsonWriter json, const v1::QuarantineEntry& entry, const v1::Model& model) {
  formats::WriteQuarantined(json.Open('{'), entry, model);
  json.EndLine();
}

absl::StatusOr<Exit> ListEntries(Context& context) {
  if (!context.args.Has("DOMAIN")) {
    return UsageError("a domain or a command is needed; see `ingot quarantine --help`");
  }
  v1::ListQuarantineRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  ASSIGN_OR_RETURN(*request.mutable_filter(), ReadFilter(context.args));
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  Listing listing(context, {"ENTRY", "ENTITY", "CAUSE", "PROBLEM"});
  const auto print = [&](const v1::ListQuarantineResponse& page) {
    for (const v1::QuarantineEntry& entry : page.entries()) {
      if (context.json()) {
        WriteEntry(JsonWriter(context.out.text()), entry, model);
      } else {
        listing.Add({absl::StrCat(entry.number()), EntityCell(entry.entity()),
                     std::string(EnumName(entry.problem().cause())), entry.problem().message()});
      }
    }
    listing.EndPage();
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(context.PrintPages<v1::ListQuarantineResponse>(request, print));
  listing.SayIfEmpty(request.filter().ByteSizeLong() == 0 ? "Nothing is in quarantine."
                                                          : "No entry fits.");
  return Exit::kDone;
}

absl::StatusOr<v1::QuarantineEntry> FetchEntry(Context& context) {
  ASSIGN_OR_RETURN(const auto number, context.args.Integer("ENTRY", 1));
  v1::GetQuarantineRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_number(*number);
  ASSIGN_OR_RETURN(const auto response, context.Call<v1::GetQuarantineResponse>(request));
  return response.entry();
}

std::string EntryText(const v1::QuarantineEntry& entry, const v1::Model& model) {
  const v1::Entity& entity = entry.entity();
  formats::Table rows = {{"Entry", absl::StrCat(entry.number())},
                         {"Entity", EntityCell(entity)},
                         {"Cause", std::string(EnumName(entry.problem().cause()))},
                         {"Problem", entry.problem().message()},
                         {"Arrived", formats::ToTheSecond(entry.arrival_time())}};
  const auto add = [&](const char* label, const std::string& text) {
    if (!text.empty()) rows.push_back({label, text});
  };
  add("From", entry.origin());
  if (entity.line() != 0) add("Line", absl::StrCat(entity.line()));
  if (entry.mode() > v1::WRITE_MODE_MERGE) add("Mode", formats::EnumWord(entry.mode()));
  if (entity.op() > v1::ENTITY_OP_UPSERT) add("Op", formats::EnumWord(entity.op()));
  add("Dated", formats::ScalarText(entity.time()));
  add("Candidates", absl::StrJoin(entry.problem().candidates(), ", "));
  add("Row", entity.unreadable().text());
  return absl::StrCat(formats::TableText(rows), entity.fields().empty() ? "" : "Values\n",
                      formats::FieldsText(entity.fields(), model));
}

// The commands that suit an entry's cause.
std::string WaysOut(const std::string& domain, const v1::QuarantineEntry& entry) {
  std::vector<std::string> lines = {"Ways out:"};
  const auto add = [&](absl::string_view action, absl::string_view rest = "") {
    lines.push_back(formats::Printable(
        absl::StrCat("  ingot quarantine ", action, " ", domain, " ", entry.number(), rest)));
  };
  const v1::Problem& problem = entry.problem();
  switch (problem.cause()) {
    case v1::CAUSE_MULTIPLE_MATCHES:
    case v1::CAUSE_POSSIBLE_DUPLICATE:
      for (const std::string& candidate : problem.candidates()) add("link", " " + candidate);
      add("create");
      break;
    case v1::CAUSE_RECORD_END_DATED:
    case v1::CAUSE_REQUIRES_APPROVAL:
      add("resubmit");
      break;
    default:
      add("resubmit", " [FIELD=VALUE...] [--remove FIELD]");
  }
  add("reject");
  return absl::StrJoin(lines, "\n");
}

absl::StatusOr<Exit> ShowEntry(Context& context) {
  ASSIGN_OR_RETURN(const v1::QuarantineEntry entry, FetchEntry(context));
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  if (context.json()) {
    WriteEntry(JsonWriter(context.out.text()), entry, model);
    return Exit::kDone;
  }
  context.out.text() = EntryText(entry, model);
  RETURN_IF_ERROR(context.out.Flush());
  Say(WaysOut(model.domain(), entry));
  return Exit::kDone;
}

// Tells a fix from an entry's number or a ref, whose id may hold a `=`.
bool IsFix(absl::string_view word) {
  return absl::StartsWith(word, "{") || word.find('=') < word.find(':');
}

// Reads the words after the entry's number, or with --cause all of them: a ref, then fixes.
absl::StatusOr<v1::Resolution> ReadResolution(Context& context, v1::QuarantineAction action) {
  const Arguments& args = context.args;
  std::vector<std::string> words = args.All("FIX");
  if (args.Has("REF")) words.insert(words.begin(), args.Get("REF"));
  if (args.Has("--cause") && args.Has("ENTRY")) words.insert(words.begin(), args.Get("ENTRY"));
  v1::Resolution resolution;
  resolution.set_action(action);
  if (action == v1::QUARANTINE_ACTION_LINK && !words.empty() && !IsFix(words.front())) {
    resolution.set_ref(words.front());
    words.erase(words.begin());
  }
  for (const std::string& field : args.All("--remove")) resolution.add_remove(field);

  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  v1::Entity fixes;
  RETURN_IF_ERROR(ReadFieldWords(words, model, fixes));
  if (fixes.op() != v1::ENTITY_OP_UNSPECIFIED) {
    return UsageError("_op cannot be fixed; reject the entry and send the write again");
  }
  formats::Values& set = *resolution.mutable_set() = fixes.fields();
  if (!fixes.id().empty()) set["id"].set_text(fixes.id());
  if (!fixes.source().empty()) set["_source"].set_text(fixes.source());
  if (!fixes.record().empty()) set["_record"].set_text(fixes.record());
  if (fixes.has_time()) set["_time"] = fixes.time();
  return resolution;
}

absl::StatusOr<Exit> ResolveOne(Context& context, const v1::Resolution& resolution) {
  ASSIGN_OR_RETURN(v1::QuarantineEntry entry, FetchEntry(context));
  v1::ResolveQuarantineRequest request;
  request.set_number(entry.number());
  *request.mutable_resolution() = resolution;
  ASSIGN_OR_RETURN(const auto response, Decide<v1::ResolveQuarantineResponse>(context, request));
  v1::Entity& entity = *entry.mutable_entity();
  if (response.has_result()) {
    const formats::Values& set = resolution.set();
    if (set.contains("id")) entity.set_id(set.at("id").text());
    if (set.contains("_source")) entity.set_source(set.at("_source").text());
    return PrintResult(context, entity, response.result());
  }
  if (context.json()) {
    JsonWriter json(context.out.text());
    json.Open('{').Key("source").TextOrNull(entity.source()).Key("id").TextOrNull(entity.id());
    json.Key("outcome").Text("REJECTED").Key("entry").Number(entry.number()).EndLine();
  } else {
    context.out.text() = DecidedText(
        context, absl::StrCat("Rejected entry ", entry.number(), ", of ", EntityCell(entity)));
  }
  return Exit::kDone;
}

absl::StatusOr<Exit> ResolveMany(Context& context, const v1::QuarantineFilter& filter,
                                 const v1::Resolution& resolution) {
  v1::BulkResolveQuarantineRequest request;
  *request.mutable_filter() = filter;
  *request.mutable_resolution() = resolution;
  ASSIGN_OR_RETURN(const auto done, Decide<v1::BulkResolveQuarantineResponse>(context, request));
  if (context.json()) {
    JsonWriter json(context.out.text());
    json.Open('{').Key("resolved").Number(done.resolved());
    json.Key("remaining").Number(done.remaining()).EndLine();
  } else {
    const bool rejects = resolution.action() == v1::QUARANTINE_ACTION_REJECT;
    std::string line = absl::StrCat(rejects ? "Rejected " : "Resolved ",
                                    formats::Count(done.resolved(), "entry", "entries"));
    if (done.remaining() > 0) {
      absl::StrAppend(&line, "; ", formats::Count(done.remaining(), "stays", "stay"),
                      " in quarantine");
    }
    context.out.text() = DecidedText(context, line);
  }
  return done.remaining() > 0 ? Exit::kQuarantined : Exit::kDone;
}

template <v1::QuarantineAction kAction>
absl::StatusOr<Exit> ResolveEntries(Context& context) {
  const Arguments& args = context.args;
  ASSIGN_OR_RETURN(const v1::QuarantineFilter filter, ReadFilter(args));
  const bool many = args.Has("--cause");
  // A number beside --cause must never widen to all entries of that cause.
  const bool stray = formats::IsDigits(args.Get("ENTRY")) ||
                     (kAction == v1::QUARANTINE_ACTION_REJECT && args.Has("ENTRY"));
  if (many ? stray : !args.Has("ENTRY") || filter.ByteSizeLong() > 0) {
    return UsageError("give an entry's number, or else --cause with any other filters");
  }
  ASSIGN_OR_RETURN(const v1::Resolution resolution, ReadResolution(context, kAction));
  return many ? ResolveMany(context, filter, resolution) : ResolveOne(context, resolution);
}

// The options of an action, with `own` after the entry.
std::vector<Option> ActionOptions(std::vector<Option> own) {
  own.insert(own.begin(), {{"DOMAIN", "The domain"},
                           {"[ENTRY]", "The entry's number; or give --cause to act on many"}});
  return WithDecisionOptions(WithFilterOptions(std::move(own)));
}

}  // namespace

std::vector<Command> QuarantineCommands() {
  const Option fix = {"[FIX...]", "field=value words or JSON; id, _source and _time count too"};
  const Option remove = {"--remove FIELD...", "Leave this field or group.member out"};
  return {
      {.name = "quarantine",
       .summary = "List, fix and resolve the writes that were not taken in",
       .options = WithFilterOptions({{"[DOMAIN]", "With no command, lists this domain's entries"}}),
       .examples = {"ingot quarantine customer", "ingot quarantine show customer 7"},
       .run = ListEntries},
      {.name = "quarantine list",
       .summary = "List the open entries, oldest first",
       .options = WithFilterOptions({{"DOMAIN", "The domain"}}),
       .examples = {"ingot quarantine list customer --cause FIELD_FORMAT_ERROR --source crm"},
       .run = ListEntries},
      {.name = "quarantine show",
       .summary = "Show one entry as it was sent, with its ways out",
       .options = {{"DOMAIN", "The domain"}, {"ENTRY", "The entry's number"}},
       .examples = {"ingot quarantine show customer 7"},
       .run = ShowEntry},
      {.name = "quarantine resubmit",
       .summary = "Approve a write and send it again, with any fixes",
       .options = ActionOptions({fix, remove}),
       .examples = {"ingot quarantine resubmit customer 7 birth_date=1980-02-01 --remove fax",
                    "ingot quarantine resubmit customer --cause REQUIRES_APPROVAL --source web"},
       .run = ResolveEntries<v1::QUARANTINE_ACTION_RESUBMIT>},
      {.name = "quarantine link",
       .summary = "Link the entity to a record, without matching",
       .options =
           ActionOptions({{"[REF]", "The record (default: the only candidate)"}, fix, remove}),
       .examples = {"ingot quarantine link customer 7 crm:1",
                    "ingot quarantine link customer --cause POSSIBLE_DUPLICATE"},
       .run = ResolveEntries<v1::QUARANTINE_ACTION_LINK>},
      {.name = "quarantine create",
       .summary = "Give the entity a record of its own, whatever it matches",
       .options = ActionOptions({fix, remove}),
       .examples = {"ingot quarantine create customer 7 --reason 'a namesake'"},
       .run = ResolveEntries<v1::QUARANTINE_ACTION_CREATE>},
      {.name = "quarantine reject",
       .summary = "Throw the write away",
       .options = ActionOptions({}),
       .examples = {"ingot quarantine reject customer 7",
                    "ingot quarantine reject customer --cause PARSE_FAILURE --dry-run"},
       .run = ResolveEntries<v1::QUARANTINE_ACTION_REJECT>},
  };
}

}  // namespace ingot::cli
