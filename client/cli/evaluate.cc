#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "client/cli/accuracy.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/formats/cell.h"
#include "client/formats/csv_table.h"
#include "client/formats/json_writer.h"
#include "client/formats/record_text.h"

namespace ingot::cli {
namespace {

constexpr int64_t kWorstShown = 5;
constexpr size_t kPartsBytes = 100;

struct Labels {
  std::string cluster;
  std::string record;
};
using Truth = absl::flat_hash_map<std::string, Labels>;  // By `source:id`.

absl::StatusOr<Truth> ReadTruth(const std::string& path) {
  ASSIGN_OR_RETURN(const auto input, formats::Input::Open(path, ""));
  ASSIGN_OR_RETURN(formats::CsvTable table, formats::CsvTable::Open(*input));
  if (table.header().size() != 3) {
    return absl::InvalidArgumentError(input->name() +
                                      " needs a header and three columns: source, id and cluster");
  }
  Truth truth;
  while (true) {
    ASSIGN_OR_RETURN(const formats::Row* row, table.Next());
    if (row == nullptr) return truth;
    if (!row->problem.empty()) return formats::ErrorAt(input->name(), row->line, row->problem);
    const std::string entity = absl::StrCat(row->cells[0], ":", formats::Unguarded(row->cells[1]));
    const auto known = truth.try_emplace(entity, Labels{std::string(row->cells[2])}).first;
    if (known->second.cluster != row->cells[2]) {
      return formats::ErrorAt(input->name(), row->line, entity + " is in two clusters");
    }
  }
}

// How the truth and the domain overlap.
struct Coverage {
  int64_t both = 0;
  int64_t unlabelled = 0;
  int64_t absent = 0;
};

absl::StatusOr<Coverage> FindRecords(Context& context, Truth& truth) {
  v1::ExportRecordsRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  request.set_links_only(true);
  Coverage coverage;
  const auto take = [&](const v1::ExportRecordsResponse& response) {
    for (const v1::Record& record : response.records()) {
      for (const std::string& link : record.links()) {
        const auto found = truth.find(link);
        ++(found == truth.end() ? coverage.unlabelled : coverage.both);
        if (found != truth.end()) found->second.record = record.id();
      }
    }
  };
  RETURN_IF_ERROR(context.PrintEach<v1::ExportRecordsResponse>(request, take));
  coverage.absent = std::ssize(truth) - coverage.both;
  if (coverage.both > 0) return coverage;
  return absl::InvalidArgumentError(
      absl::StrCat("no entity of ", request.domain(),
                   " is in the truth, whose columns must be source, id and cluster"));
}

void WriteMistakes(formats::JsonWriter& json, absl::string_view what,
                   const std::vector<Mistake>& mistakes) {
  json.Open('[');
  for (const Mistake& mistake : mistakes) {
    json.Open('{').Key(what).Text(mistake.name).Key("pairs").Number(mistake.pairs);
    json.Key("parts").Open('[');
    for (const auto& part : mistake.parts) json.Texts(part);
    json.Close(']').Close('}');
  }
  json.Close(']');
}

void WriteAccuracy(formats::JsonWriter json, const Accuracy& accuracy, const Coverage& coverage) {
  json.Open('{').Key("precision").Real(accuracy.precision()).Key("recall").Real(accuracy.recall());
  json.Key("f1").Real(accuracy.f1()).Key("true_pairs").Number(accuracy.true_pairs);
  json.Key("linked_pairs").Number(accuracy.linked_pairs);
  json.Key("right_pairs").Number(accuracy.right_pairs).Key("entities").Number(coverage.both);
  json.Key("unlabelled").Number(coverage.unlabelled).Key("absent").Number(coverage.absent);
  WriteMistakes(json.Key("false_merges"), "record", accuracy.false_merges);
  WriteMistakes(json.Key("misses"), "cluster", accuracy.misses);
  json.EndLine();
}

std::string MistakesText(absl::string_view title, formats::Table rows,
                         const std::vector<Mistake>& mistakes) {
  if (mistakes.empty()) return "";
  for (const Mistake& mistake : mistakes) {
    const std::string parts = absl::StrJoin(mistake.parts, " | ", [](std::string* out, auto& part) {
      *out += Shorten(absl::StrJoin(part, " "), kPartsBytes / 2);
    });
    rows.push_back({mistake.name, formats::Grouped(mistake.pairs), Shorten(parts, kPartsBytes)});
  }
  return absl::StrCat("\n", title, "\n", formats::TableText(rows, "  "));
}

std::string AccuracyText(const Accuracy& accuracy) {
  const auto of = [&](int64_t pairs, absl::string_view which) {
    return absl::StrCat(formats::Grouped(accuracy.right_pairs), " of ", formats::Grouped(pairs),
                        which);
  };
  const auto figure = [](double ratio) { return absl::StrFormat("%.4f", ratio); };
  return absl::StrCat(
      formats::TableText(
          {{"Precision", figure(accuracy.precision()),
            of(accuracy.linked_pairs, " linked pairs are right")},
           {"Recall", figure(accuracy.recall()), of(accuracy.true_pairs, " true pairs are linked")},
           {"F1", figure(accuracy.f1())}}),
      MistakesText("Worst false merges", {{"RECORD", "PAIRS", "ENTITIES, BY CLUSTER"}},
                   accuracy.false_merges),
      MistakesText("Worst misses", {{"CLUSTER", "PAIRS", "ENTITIES, BY RECORD"}}, accuracy.misses));
}

absl::StatusOr<Exit> Evaluate(Context& context) {
  ASSIGN_OR_RETURN(const auto worst, context.args.Integer("--worst", 0));
  ASSIGN_OR_RETURN(Truth truth, ReadTruth(context.args.Get("FILE")));
  ASSIGN_OR_RETURN(const Coverage coverage, FindRecords(context, truth));
  std::vector<Placed> placed;
  placed.reserve(truth.size());
  for (const auto& [entity, labels] : truth)
    placed.push_back({entity, labels.cluster, labels.record});
  const Accuracy accuracy = MeasureAccuracy(std::move(placed), worst.value_or(kWorstShown));
  if (context.json()) {
    WriteAccuracy(formats::JsonWriter(context.out.text()), accuracy, coverage);
    return Exit::kDone;
  }
  context.out.text() = AccuracyText(accuracy);
  RETURN_IF_ERROR(context.out.Flush());
  const auto remark = [](int64_t entities, absl::string_view what) {
    if (entities > 0) Say(absl::StrCat(what, formats::Count(entities, "entity", "entities"), "."));
  };
  remark(coverage.unlabelled, "Not in the truth, and so left out: ");
  remark(coverage.absent, "In no active record, and so counted as alone: ");
  return Exit::kDone;
}

}  // namespace

Command EvaluateCommand() {
  return {
      .name = "evaluate",
      .summary = "Measure a domain's links against the truth",
      .options = {{"DOMAIN", "The domain"},
                  {"FILE", "The truth: CSV of source, id and cluster, under a header"},
                  {"--worst N", absl::StrCat("How many mistakes of each kind to show (default: ",
                                             kWorstShown, ")")}},
      .examples = {"ingot evaluate customer truth.csv"},
      .run = Evaluate,
  };
}

}  // namespace ingot::cli
