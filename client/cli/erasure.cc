// The commands that remove data for good, and the one that tells what is held.
#include <unistd.h>

#include <iostream>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "base/limits.h"
#include "client/cli/commands.h"
#include "client/cli/decision.h"
#include "client/formats/characters.h"
#include "client/formats/dossier_json.h"
#include "client/formats/input.h"
#include "client/formats/json_writer.h"
#include "client/formats/values.h"
#include "ingot/v1/erasure_service.pb.h"

namespace ingot::cli {
namespace {

using RefList = google::protobuf::RepeatedPtrField<std::string>;

// The words of `argument`, and the lines of --from.
absl::Status ReadRefs(const Arguments& args, const std::string& argument, RefList& refs) {
  for (const std::string& ref : args.All(argument)) *refs.Add() = ref;
  if (args.Has("--from")) {
    ASSIGN_OR_RETURN(const auto input, formats::Input::Open(args.Get("--from"), "UTF-8"));
    while (std::cmp_less_equal(refs.size(), limits::kErasedPerCall)) {
      ASSIGN_OR_RETURN(const formats::Input::Line line, input->PeekLine());
      if (line.step == formats::Step::kEnd) break;
      if (line.step == formats::Step::kWait) continue;
      const absl::string_view ref = absl::StripSuffix(absl::StripSuffix(line.text, "\n"), "\r");
      if (!formats::Trim(ref).empty()) *refs.Add() = std::string(ref);
      input->SkipLine(line);
    }
  }
  if (!refs.empty() && std::cmp_less_equal(refs.size(), limits::kErasedPerCall)) {
    return absl::OkStatus();
  }
  return UsageError(absl::StrCat("give from 1 to ", limits::kErasedPerCall, " of ", argument,
                                 ", as words or as the lines of --from FILE"));
}

absl::Status ReadWhatToErase(const Arguments& args, v1::EraseRequest& request) {
  for (const std::string& text : args.All("--entry")) {
    int64_t number = 0;
    if (!absl::SimpleAtoi(text, &number)) {
      return UsageError("--entry takes a quarantine entry's number, not " + formats::Quoted(text));
    }
    request.add_quarantine_entries(number);
  }
  const bool only_entries = args.Has("--entry") && !args.Has("REF") && !args.Has("--from");
  return only_entries ? absl::OkStatus() : ReadRefs(args, "REF", *request.mutable_refs());
}

template <typename Range>
void AppendListed(std::string& out, absl::string_view label, const Range& range) {
  if (range.empty()) return;
  absl::StrAppend(&out, label, ": ", formats::Printable(absl::StrJoin(range, " ")), "\n");
}

std::string ErasedText(const v1::EraseResponse& erased, absl::string_view verb) {
  std::string out;
  for (const v1::ErasedRecord& record : erased.records()) {
    absl::StrAppend(&out, verb, " ", record.record(), ": ",
                    formats::Printable(absl::StrJoin(record.entities(), " ")), "\n");
    AppendListed(out, "  merged into it", record.merged_records());
  }
  AppendListed(out, absl::StrCat(verb, ", with no record"), erased.other_entities());
  AppendListed(out, absl::StrCat(verb, " quarantine entries"), erased.quarantine_entries());
  AppendListed(out, absl::StrCat(verb, " traces in"), erased.former_records());
  AppendListed(out, "Erased before", erased.already_erased());
  AppendListed(out, "Not in the hub, so only to be blocked", erased.missing_entities());
  for (const v1::DoubtfulEntry& entry : erased.doubtful_entries()) {
    const std::string by_number = absl::StrCat("--entry ", entry.number());
    absl::StrAppend(&out, "Not erased: quarantine entry ", entry.number(),
                    " may be another person's. If it is theirs, erase ",
                    entry.entity().empty() ? by_number : formats::Printable(entry.entity()), "\n");
  }
  return out;
}

void WriteErased(formats::JsonWriter json, const v1::EraseResponse& erased) {
  json.Open('{').Key("records").Open('[');
  for (const v1::ErasedRecord& record : erased.records()) {
    json.Open('{').Key("record").Text(record.record()).Key("entities").Texts(record.entities());
    json.Key("merged_records").Texts(record.merged_records()).Close('}');
  }
  json.Close(']').Key("other_entities").Texts(erased.other_entities());
  json.Key("quarantine_entries").Open('[');
  for (const int64_t entry : erased.quarantine_entries()) json.Number(entry);
  json.Close(']').Key("former_records").Texts(erased.former_records());
  json.Key("missing_entities").Texts(erased.missing_entities());
  json.Key("doubtful_entries").Open('[');
  for (const v1::DoubtfulEntry& entry : erased.doubtful_entries()) {
    json.Open('{').Key("entry").Number(entry.number());
    json.Key("entity").TextOrNull(entry.entity()).Close('}');
  }
  json.Close(']').Key("already_erased").Texts(erased.already_erased()).EndLine();
}

absl::Status ConfirmErasure(const v1::EraseResponse& preview) {
  Say(ErasedText(preview, "Would erase") + "This cannot be undone. Type `yes` to go on:");
  std::string answer;
  std::getline(std::cin, answer);
  if (absl::StripAsciiWhitespace(answer) == "yes") return absl::OkStatus();
  return absl::CancelledError("nothing was erased");
}

absl::StatusOr<Exit> Erase(Context& context) {
  const Arguments& args = context.args;
  const bool is_dry = args.Has("--dry-run");
  const bool asks = !is_dry && !args.Has("--yes");
  if (asks && (isatty(STDIN_FILENO) == 0 || args.Get("--from") == "-")) {
    return UsageError("erasing cannot be undone: add --yes, or see what would go with --dry-run");
  }
  v1::EraseRequest request;
  request.set_domain(args.Get("DOMAIN"));
  request.set_allow_missing(args.Has("--allow-missing"));
  RETURN_IF_ERROR(ReadWhatToErase(args, request));
  ASSIGN_OR_RETURN(*request.mutable_decision(), ReadDecision(context));

  // The ids must not be lost with the answer, so they are asked for first.
  request.mutable_decision()->set_dry_run(true);
  ASSIGN_OR_RETURN(const auto preview, context.Call<v1::EraseResponse>(request));
  if (asks) RETURN_IF_ERROR(ConfirmErasure(preview));
  request.mutable_decision()->set_dry_run(false);
  const auto erased = is_dry ? preview : context.Call<v1::EraseResponse>(request);
  if (!erased.ok()) {
    Say(ErasedText(preview, "Was to erase") + "Keep these ids: the hub may no longer have them.");
    return erased.status();
  }
  if (context.json()) {
    WriteErased(formats::JsonWriter(context.out.text()), *erased);
  } else {
    context.out.text() += ErasedText(*erased, is_dry ? "Would erase" : "Erased");
  }
  return Exit::kDone;
}

absl::StatusOr<Exit> Unblock(Context& context) {
  v1::UnblockRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_dry_run(context.args.Has("--dry-run"));
  RETURN_IF_ERROR(ReadRefs(context.args, "ENTITY", *request.mutable_entities()));
  ASSIGN_OR_RETURN(const auto response, context.Call<v1::UnblockResponse>(request));
  std::string& out = context.out.text();
  for (const v1::LiftedBlock& block : response.lifted()) {
    const std::string time = formats::TimeText(block.erase_time());
    if (context.json()) {
      formats::JsonWriter json(out);
      json.Open('{').Key("entity").Text(block.entity()).Key("erased").Text(time);
      json.Key("by").Text(block.actor()).EndLine();
    } else {
      out += DecidedText(context, absl::StrCat("Unblocked ", block.entity(), ", which ",
                                               block.actor(), " erased at ", time));
    }
  }
  if (response.not_blocked().empty()) return Exit::kDone;
  return absl::NotFoundError("not blocked: " + absl::StrJoin(response.not_blocked(), " "));
}

absl::StatusOr<Exit> Dossier(Context& context) {
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  v1::GetDossierRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_ref(context.args.Get("REF"));
  const auto print = [&](const v1::GetDossierResponse& page) {
    for (const v1::DossierPart& part : page.parts()) {
      formats::AppendDossierJson(context.out.text(), part, model);
    }
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(context.PrintPages<v1::GetDossierResponse>(request, print));
  return Exit::kDone;
}

absl::StatusOr<Exit> Prune(Context& context) {
  v1::PruneRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_dry_run(context.args.Has("--dry-run"));
  ASSIGN_OR_RETURN(const auto pruned, context.Call<v1::PruneResponse>(request));
  if (context.json()) {
    formats::JsonWriter json(context.out.text());
    json.Open('{').Key("versions").Number(pruned.versions());
    json.Key("ended_records").Number(pruned.ended_records());
    json.Key("quarantine_entries").Number(pruned.quarantine_entries());
    json.Key("pruned_through").Number(pruned.pruned_through()).EndLine();
  } else {
    context.out.text() += DecidedText(
        context, absl::StrCat("Pruned versions: ", pruned.versions(),
                              ", end-dated records: ", pruned.ended_records(),
                              ", quarantine entries: ", pruned.quarantine_entries(),
                              "; the feed starts after sequence ", pruned.pruned_through()));
  }
  return Exit::kDone;
}

}  // namespace

std::vector<Command> ErasureCommands() {
  const Option from = {"--from FILE", "Read more of them from a file, one to a line"};
  return {
      {
          .name = "dossier",
          .summary = "Export all that is held on one record, as JSON lines",
          .options = {{"DOMAIN", "The domain"}, {"REF", "A record id, or source:id"}},
          .examples = {"ingot dossier customer crm:1 > dossier.jsonl"},
          .run = Dossier,
      },
      {
          .name = "erase",
          .summary = "Remove records for good, and keep their entities from coming again",
          .options = WithDecisionOptions({
              {"DOMAIN", "The domain"},
              {"[REF...]", "Record ids, or source:id for an entity's whole record"},
              from,
              {"--entry NUMBER...", "Erase this quarantine entry too; may repeat"},
              {"--yes", "Do not ask; needed off a terminal"},
              {"--allow-missing", "Also block a source:id that the hub does not know"},
          }),
          .examples = {"ingot erase customer crm:1 --dry-run",
                       "ingot erase customer --from requests.txt --reason 'ticket 4711' --yes"},
          .run = Erase,
      },
      {
          .name = "unblock",
          .summary = "Let erased entities come again",
          .options = {{"DOMAIN", "The domain"},
                      {"[ENTITY...]", "source:id"},
                      from,
                      {"--dry-run", "Tell which are blocked, and lift nothing"}},
          .examples = {"ingot unblock customer crm:1"},
          .run = Unblock,
      },
      {
          .name = "prune",
          .summary = "Remove what is older than the model's `keep`",
          .options = {{"DOMAIN", "The domain"}, {"--dry-run", "Count it, and remove nothing"}},
          .examples = {"ingot prune customer --dry-run"},
          .run = Prune,
      },
  };
}

}  // namespace ingot::cli
