// A steward's decisions over one record or two.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/commands.h"
#include "client/cli/decision.h"
#include "client/cli/field_words.h"
#include "client/cli/write_result.h"
#include "client/formats/entity_parts.h"
#include "client/formats/values.h"

namespace ingot::cli {
namespace {

template <typename Request>
Request RequestAbout(const std::string& ref) {
  Request request;
  request.set_ref(ref);
  return request;
}

// Reads FIELD or FIELD:KEY. Commas part only a key of several values.
absl::StatusOr<v1::Release> ReadRelease(absl::string_view word, const v1::Model& model) {
  const size_t colon = word.find(':');
  const auto path = formats::FindOrGainField(model, word.substr(0, colon));
  if (!path.ok()) return UsageError(path.status().message());
  v1::Release release;
  release.set_field(path->Name());
  if (colon == absl::string_view::npos) return release;
  if (path->shape != v1::SHAPE_COLLECTION) {
    return UsageError(absl::StrCat(formats::Quoted(path->Name()), " has no items, and so no key"));
  }
  const int commas = std::max(formats::FieldNamed(model.fields(), path->field).key_size() - 1, 0);
  for (const absl::string_view part :
       absl::StrSplit(word.substr(colon + 1), absl::MaxSplits(',', commas))) {
    release.add_key(std::string(formats::Trim(part)));
  }
  return release;
}

absl::StatusOr<Exit> Edit(Context& context) {
  const Arguments& args = context.args;
  if (!args.Has("VALUE") && !args.Has("--release")) {
    return UsageError("give field=value words, one JSON object, or --release FIELD");
  }
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  v1::Entity values;
  RETURN_IF_ERROR(ReadFieldWords(args.All("VALUE"), model, values));
  if (!values.id().empty() || !values.source().empty() || values.has_time() ||
      values.op() != v1::ENTITY_OP_UNSPECIFIED || !values.record().empty()) {
    return UsageError("an edit sets fields only; `ingot rekey` changes an entity's id");
  }
  auto request = RequestAbout<v1::EditRequest>(args.Get("REF"));
  *request.mutable_fields() = values.fields();
  for (const std::string& word : args.All("--release")) {
    ASSIGN_OR_RETURN(*request.add_release(), ReadRelease(word, model));
  }
  ASSIGN_OR_RETURN(const auto response, Decide<v1::EditResponse>(context, request));
  return PrintDecided(context, absl::StrCat("Edited ", request.ref()), {&response.record()});
}

absl::StatusOr<Exit> Merge(Context& context) {
  auto request = RequestAbout<v1::MergeRequest>(context.args.Get("REF"));
  request.set_other_ref(context.args.Get("OTHER_REF"));
  ASSIGN_OR_RETURN(const auto response, Decide<v1::MergeResponse>(context, request));
  return PrintDecided(context,
                      absl::StrCat("Merged ", request.other_ref(), " into ", request.ref()),
                      {&response.record()});
}

absl::StatusOr<Exit> Unmerge(Context& context) {
  const auto request = RequestAbout<v1::UnmergeRequest>(context.args.Get("REF"));
  ASSIGN_OR_RETURN(const auto response, Decide<v1::UnmergeResponse>(context, request));
  return PrintDecided(
      context, absl::StrCat("Unmerged ", response.other().id(), " from ", response.record().id()),
      {&response.record(), &response.other()});
}

absl::StatusOr<Exit> Unlink(Context& context) {
  const auto request = RequestAbout<v1::UnlinkRequest>(context.args.Get("ENTITY"));
  ASSIGN_OR_RETURN(const auto response, Decide<v1::UnlinkResponse>(context, request));
  return PrintDecided(context,
                      absl::StrCat("Unlinked ", request.ref(), " from ", response.record().id()),
                      {&response.record(), &response.other()});
}

absl::StatusOr<Exit> End(Context& context) {
  auto request = RequestAbout<v1::EndRecordRequest>(context.args.Get("REF"));
  request.set_force(context.args.Has("--force"));
  ASSIGN_OR_RETURN(const auto response, Decide<v1::EndRecordResponse>(context, request));
  return PrintDecided(context, absl::StrCat("Ended ", request.ref()), {&response.record()});
}

absl::StatusOr<Exit> Restore(Context& context) {
  const auto request = RequestAbout<v1::RestoreRecordRequest>(context.args.Get("REF"));
  ASSIGN_OR_RETURN(const auto response, Decide<v1::RestoreRecordResponse>(context, request));
  if (!response.clashes().empty()) {
    Say(absl::StrCat("The record matches ", absl::StrJoin(response.clashes(), ", "), "."));
    if (!context.args.Has("--dry-run")) Say(ReviewHint(context.args.Get("DOMAIN")));
  }
  if (response.record().state() != v1::RECORD_STATE_ACTIVE) {
    Say("The record has no entity left, so it stays end-dated until one is sent again.");
  }
  return PrintDecided(context, absl::StrCat("Restored ", request.ref()), {&response.record()});
}

absl::StatusOr<Exit> Rekey(Context& context) {
  auto request = RequestAbout<v1::RekeyRequest>(context.args.Get("ENTITY"));
  request.set_new_id(context.args.Get("NEW_ID"));
  const std::string source = request.ref().substr(0, request.ref().find(':') + 1);
  if (!source.empty() && request.new_id().starts_with(source)) {
    Say("NEW_ID is taken as it stands: the source's name at its start becomes part of the id.");
  }
  ASSIGN_OR_RETURN(const auto response, Decide<v1::RekeyResponse>(context, request));
  return PrintDecided(context, absl::StrCat("Gave ", request.ref(), " the id ", request.new_id()),
                      {&response.record()});
}

}  // namespace

Command EditCommand() {
  return {
      .name = "edit",
      .summary = "Set values that outrank the sources, or release them",
      .options = WithDecisionOptions({
          {"DOMAIN", "The domain"},
          {"REF", "A record id, or source:id"},
          {"[VALUE...]", "field=value, field= (a blank), field+=item, field-=item, or JSON"},
          {"--release FIELD[:KEY]...", "Take back the edit of a field, or of one item"},
      }),
      .examples = {"ingot edit customer crm:1 name='James Hale' email= --reason 'by phone'",
                   "ingot edit customer crm:1 nicknames+=Jay nicknames-=Jimmy",
                   "ingot edit customer crm:1 --release name --release nicknames:Jay"},
      .run = Edit,
  };
}

Command MergeCommand() {
  return {
      .name = "merge",
      .summary = "Join two records, whatever the rules say",
      .options = WithDecisionOptions({{"DOMAIN", "The domain"},
                                      {"REF", "The record that keeps its id"},
                                      {"OTHER_REF", "The record whose id will lead to it"}}),
      .examples = {"ingot merge customer crm:1 erp:A7 --reason 'same tax id'"},
      .run = Merge,
  };
}

Command UnmergeCommand() {
  return {
      .name = "unmerge",
      .summary = "Undo a record's latest merge",
      .options =
          WithDecisionOptions({{"DOMAIN", "The domain"}, {"REF", "A record id, or source:id"}}),
      .examples = {"ingot unmerge customer crm:1 --reason 'father and son'"},
      .run = Unmerge,
  };
}

Command UnlinkCommand() {
  return {
      .name = "unlink",
      .summary = "Move one entity to a record of its own",
      .options = WithDecisionOptions({{"DOMAIN", "The domain"}, {"ENTITY", "source:id"}}),
      .examples = {"ingot unlink customer erp:A7 --reason 'a shared mailbox'"},
      .run = Unlink,
  };
}

Command EndCommand() {
  return {
      .name = "end",
      .summary = "End-date a record",
      .options = WithDecisionOptions({{"DOMAIN", "The domain"},
                                      {"REF", "A record id, or source:id"},
                                      {"--force", "End it even if other records refer to it"}}),
      .examples = {"ingot end customer crm:1 --reason 'account closed'"},
      .run = End,
  };
}

Command RestoreCommand() {
  return {
      .name = "restore",
      .summary = "Make a record that a steward ended active again",
      .options =
          WithDecisionOptions({{"DOMAIN", "The domain"}, {"REF", "A record id, or source:id"}}),
      .examples = {"ingot restore customer crm:1"},
      .run = Restore,
  };
}

Command RekeyCommand() {
  return {
      .name = "rekey",
      .summary = "Give an entity the new id that its source has given it",
      .options = WithDecisionOptions({{"DOMAIN", "The domain"},
                                      {"ENTITY", "source:id"},
                                      {"NEW_ID", "The new id alone, without the source"}}),
      .examples = {"ingot rekey customer erp:A7 B-1007"},
      .run = Rekey,
  };
}

}  // namespace ingot::cli
