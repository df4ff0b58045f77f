#include "absl/strings/str_format.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/formats/json_writer.h"
#include "client/formats/record_text.h"
#include "ingot/v1/query_service.pb.h"

namespace ingot::cli {
namespace {

using formats::Grouped;
using NamedCounts = google::protobuf::RepeatedPtrField<v1::NamedCount>;

void WriteNamedCounts(formats::JsonWriter& json, const NamedCounts& counts) {
  json.Open('{');
  for (const v1::NamedCount& count : counts) json.Key(count.name()).Number(count.records());
  json.Close('}');
}

void AppendStatsJson(std::string& out, const v1::GetStatsResponse& stats) {
  formats::JsonWriter json(out);
  json.Open('{').Key("sequence").Number(stats.sequence());
  json.Key("records").Number(stats.records());
  json.Key("ended_records").Number(stats.ended_records());
  json.Key("merged_records").Number(stats.merged_records());
  json.Key("entities").Number(stats.entities());
  json.Key("duplicates").Number(stats.duplicates());
  json.Key("records_with_duplicates").Number(stats.records_with_duplicates());
  json.Key("quarantined").Number(stats.quarantined());
  json.Key("reviews").Number(stats.reviews());
  json.Key("sources").Open('{');
  for (const v1::SourceStats& source : stats.sources()) {
    json.Key(source.name()).Open('{').Key("entities").Number(source.entities());
    json.Key("records").Number(source.records()).Close('}');
  }
  WriteNamedCounts(json.Close('}').Key("fields"), stats.fields());
  WriteNamedCounts(json.Key("tags"), stats.tags());
  json.Key("overlaps").Open('[');
  for (const v1::SourceOverlap& overlap : stats.overlaps()) {
    json.Open('{').Key("first").Text(overlap.first()).Key("second").Text(overlap.second());
    json.Key("records").Number(overlap.records()).Close('}');
  }
  json.Close(']').EndLine();
}

std::string SharesText(const std::string& heading, const NamedCounts& counts, int64_t records) {
  if (counts.empty()) return "";
  formats::Table rows = {{heading, "Records", "Share"}};
  for (const v1::NamedCount& count : counts) {
    // Rounded down, so that 100% means all.
    const int64_t thousandths = records == 0 ? 0 : count.records() * 1000 / records;
    rows.push_back({count.name(), Grouped(count.records()),
                    absl::StrFormat("%d.%d%%", thousandths / 10, thousandths % 10)});
  }
  return "\n" + formats::TableText(rows);
}

std::string StatsText(const v1::GetStatsResponse& stats) {
  const formats::Table totals = {
      {"Records",
       absl::StrCat(Grouped(stats.records()), " active, ", Grouped(stats.ended_records()),
                    " ended, ", Grouped(stats.merged_records()), " merged")},
      {"Entities", Grouped(stats.entities())},
      {"Duplicates found",
       absl::StrCat(Grouped(stats.duplicates()), ", in ",
                    formats::Count(stats.records_with_duplicates(), "record", "records"))},
      {"In quarantine", Grouped(stats.quarantined())},
      {"To review", Grouped(stats.reviews())},
      {"Sequence", absl::StrCat(stats.sequence())}};
  formats::Table sources = {{"Source", "Entities", "Records"}};
  for (const v1::SourceStats& source : stats.sources()) {
    sources.push_back({source.name(), Grouped(source.entities()), Grouped(source.records())});
  }
  for (const v1::SourceOverlap& overlap : stats.overlaps()) {
    sources.push_back(
        {overlap.first() + " and " + overlap.second(), "", Grouped(overlap.records())});
  }
  return absl::StrCat(formats::TableText(totals), "\n", formats::TableText(sources),
                      SharesText("Field", stats.fields(), stats.records()),
                      SharesText("Tag", stats.tags(), stats.records()));
}

absl::StatusOr<Exit> Stats(Context& context) {
  v1::GetStatsRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  ASSIGN_OR_RETURN(const auto stats, context.Call<v1::GetStatsResponse>(request));
  if (context.json()) {
    AppendStatsJson(context.out.text(), stats);
  } else {
    context.out.text() = StatsText(stats);
  }
  return Exit::kDone;
}

}  // namespace

Command StatsCommand() {
  return {
      .name = "stats",
      .summary = "Count records, links, duplicates, queues and filled fields",
      .options = {{"DOMAIN", "The domain"}},
      .examples = {"ingot stats customer"},
      .run = Stats,
  };
}

}  // namespace ingot::cli
