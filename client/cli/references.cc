// The commands that follow references between records.
#include <algorithm>
#include <limits>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/cli/listing.h"
#include "client/formats/characters.h"
#include "client/formats/record_json.h"
#include "client/formats/record_text.h"
#include "ingot/v1/steward_service.pb.h"

namespace ingot::cli {
namespace {

absl::StatusOr<Exit> Referrers(Context& context) {
  v1::ListReferrersRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_ref(context.args.Get("REF"));
  std::map<std::string, v1::Model> models;
  Listing listing(context, {"DOMAIN", "FIELD", "RECORD"});
  const auto print = [&](const v1::ListReferrersResponse& page) -> absl::Status {
    for (const v1::Referrer& referrer : page.referrers()) {
      v1::Model& model = models[referrer.domain()];
      if (model.domain().empty()) {
        ASSIGN_OR_RETURN(model, context.Model(referrer.domain()));
      }
      if (!context.json()) {
        listing.Add({referrer.domain(), absl::StrJoin(referrer.fields(), ", "),
                     formats::RecordCell(referrer.record(), model)});
        continue;
      }
      formats::JsonWriter json(context.out.text());
      json.Open('{').Key("domain").Text(referrer.domain()).Key("fields").Texts(referrer.fields());
      formats::WriteRecord(json.Key("record"), referrer.record(), model);
      json.EndLine();
    }
    listing.EndPage();
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(context.PrintPages<v1::ListReferrersResponse>(request, print));
  listing.SayIfEmpty("No active record refers to it.");
  return Exit::kDone;
}

// A node's place in the tree.
struct Branch {
  const v1::HierarchyNode* node = nullptr;
  const v1::HierarchyNode* from = nullptr;  // Null for the start.
  bool cycle = false;                       // Whether its record is also on the way to it.
  bool last = true;                         // Whether no sibling follows.
};

std::vector<Branch> BranchesOf(const v1::WalkHierarchyResponse& walk) {
  std::vector<Branch> branches;
  std::vector<size_t> path;  // The branches from the start to the latest.
  for (const v1::HierarchyNode& node : walk.nodes()) {
    const auto depth = static_cast<size_t>(node.depth());
    if (depth < path.size()) branches[path[depth]].last = false;
    path.resize(std::min(depth, path.size()));
    const auto same = [&](size_t i) {
      return branches[i].node->record().id() == node.record().id();
    };
    branches.push_back({.node = &node,
                        .from = path.empty() ? nullptr : branches[path.back()].node,
                        .cycle = node.seen() && std::ranges::any_of(path, same)});
    path.push_back(branches.size() - 1);
  }
  return branches;
}

std::string TreeText(const std::vector<Branch>& branches, const v1::Model& model) {
  std::string text;
  std::vector<absl::string_view> rails;  // What each level above draws to the left.
  for (const Branch& branch : branches) {
    if (branch.from != nullptr) {
      rails.resize(branch.node->depth() - 1);
      // Indenting a long chain in full would take quadratic space.
      constexpr size_t kMostRails = 30;
      const std::string deep =
          rails.size() > kMostRails ? absl::StrCat("(", rails.size() + 1, ") ") : "";
      absl::StrAppend(&text, absl::StrJoin(absl::MakeSpan(rails).subspan(0, kMostRails), ""), deep,
                      branch.last ? "└─ " : "├─ ");
      rails.emplace_back(branch.last ? "   " : "│  ");
    }
    text += formats::Printable(formats::RecordCell(branch.node->record(), model));
    if (branch.node->seen()) text += branch.cycle ? "  [cycle]" : "  [shown above]";
    text += '\n';
  }
  return text;
}

void WriteBranch(formats::JsonWriter json, const Branch& branch, const v1::Model& model) {
  json.Open('{').Key("depth").Number(branch.node->depth());
  json.Key("from").TextOrNull(branch.from == nullptr ? "" : branch.from->record().id());
  json.Key("seen").Boolean(branch.node->seen()).Key("cycle").Boolean(branch.cycle);
  formats::WriteRecord(json.Key("record"), branch.node->record(), model);
  json.EndLine();
}

absl::StatusOr<Exit> Hierarchy(Context& context) {
  ASSIGN_OR_RETURN(const auto depth, context.args.Integer("--depth", 1));
  ASSIGN_OR_RETURN(const v1::Model model, context.Model());
  v1::WalkHierarchyRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_ref(context.args.Get("REF"));
  request.set_field(context.args.Get("--field"));
  request.set_down(context.args.Has("--down"));
  request.set_max_depth(std::min<int64_t>(depth.value_or(0), std::numeric_limits<int32_t>::max()));
  ASSIGN_OR_RETURN(const auto walk, context.Call<v1::WalkHierarchyResponse>(request));
  const std::vector<Branch> branches = BranchesOf(walk);
  if (context.json()) {
    for (const Branch& branch : branches) {
      WriteBranch(formats::JsonWriter(context.out.text()), branch, model);
    }
  } else {
    context.out.text() = TreeText(branches, model);
  }
  if (walk.truncated()) Say("The walk is cut short; lower --depth, or start further on.");
  return Exit::kDone;
}

}  // namespace

Command ReferrersCommand() {
  return {
      .name = "referrers",
      .summary = "List the records, in any domain, that refer to a record",
      .options = {{"DOMAIN", "The record's domain"}, {"REF", "A record id, or source:id"}},
      .examples = {"ingot referrers customer crm:1"},
      .run = Referrers,
  };
}

Command HierarchyCommand() {
  return {
      .name = "hierarchy",
      .summary = "Show a record's ancestors or descendants as a tree",
      .options = {{"DOMAIN", "The domain"},
                  {"REF", "The record to start from"},
                  {"--down", "Walk to the descendants instead of the ancestors"},
                  {"--field NAME", "The reference to follow, if the model has several"},
                  {"--depth N", "Take at most this many steps"}},
      .examples = {"ingot hierarchy customer crm:1",
                   "ingot hierarchy customer crm:1 --down --field parent --depth 2"},
      .run = Hierarchy,
  };
}

}  // namespace ingot::cli
