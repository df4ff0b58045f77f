#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/formats/json_writer.h"
#include "client/formats/record_text.h"
#include "ingot/v1/cluster_service.pb.h"

namespace ingot::cli {
namespace {

using Positions = google::protobuf::RepeatedPtrField<v1::DomainPosition>;

struct NodeLine {
  std::string address;
  std::string state;
  bool answered = false;
  const Positions* domains = nullptr;
};

void AppendNodeJson(std::string& out, const NodeLine& line) {
  formats::JsonWriter json(out);
  json.Open('{').Key("node").Text(line.address).Key("state").Text(line.state);
  json.Key("domains").Open('{');
  for (const v1::DomainPosition& each : *line.domains)
    json.Key(each.domain()).Number(each.sequence());
  json.Close('}').EndLine();
}

std::vector<std::string> NodeRow(const NodeLine& line) {
  const auto name = [](std::string* out, const v1::DomainPosition& each) {
    absl::StrAppend(out, each.domain(), " at ", each.sequence());
  };
  return {absl::StrCat(line.address.empty() ? "-" : line.address, line.answered ? " (this)" : ""),
          line.state, absl::StrJoin(*line.domains, ", ", name)};
}

absl::StatusOr<Exit> ShowNodes(Context& context) {
  ASSIGN_OR_RETURN(const auto status, context.Call<v1::GetStatusResponse>(v1::GetStatusRequest()));
  std::vector<NodeLine> lines;
  for (const v1::Node& node : status.nodes()) {
    lines.push_back({node.address(), node.up() ? "up" : "down", node.answered(), &node.domains()});
  }
  if (!status.unowned().empty()) lines.push_back({"", "unowned", false, &status.unowned()});
  formats::Table rows = {{"NODE", "STATE", "DOMAINS"}};
  for (const NodeLine& line : lines) {
    context.json() ? AppendNodeJson(context.out.text(), line) : rows.push_back(NodeRow(line));
  }
  if (!context.json()) context.out.text() = formats::TableText(rows);
  return Exit::kDone;
}

}  // namespace

Command StatusCommand() {
  return {
      .name = "status",
      .summary = "Show the hub's nodes, and the domains that each writes to",
      .examples = {"ingot status --server hub-1:7744,hub-2:7744"},
      .run = ShowNodes,
  };
}

}  // namespace ingot::cli
