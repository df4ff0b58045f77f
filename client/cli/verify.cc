#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/context.h"
#include "client/formats/json_writer.h"
#include "client/formats/record_text.h"
#include "ingot/v1/upkeep_service.pb.h"

namespace ingot::cli {
namespace {

void AppendStoreReportJson(std::string& out, const v1::StoreReport& report) {
  formats::JsonWriter json(out);
  json.Open('{').Key("domain").Text(report.domain()).Key("sequence").Number(report.sequence());
  json.Key("records").Number(report.records()).Key("versions").Number(report.versions());
  json.Key("finding_count").Number(report.finding_count()).Key("findings").Open('[');
  for (const v1::Finding& finding : report.findings()) {
    json.Open('{').Key("subject").Text(finding.subject());
    json.Key("problem").Text(finding.problem()).Close('}');
  }
  json.Close(']').EndLine();
}

void AppendStoreReportText(std::string& out, const v1::StoreReport& report) {
  using formats::Count;
  const int64_t count = report.finding_count();
  absl::StrAppend(&out, report.domain(), ": ",
                  count == 0 ? "sound" : Count(count, "finding", "findings"));
  if (report.records() > 0) {
    absl::StrAppend(&out, " (", Count(report.records(), "record", "records"), ", ",
                    Count(report.versions(), "version", "versions"), ")");
  }
  out += '\n';
  for (const v1::Finding& finding : report.findings()) {
    absl::StrAppend(&out, "  ", finding.subject(), ": ", finding.problem(), "\n");
  }
  if (count > report.findings_size()) {
    absl::StrAppend(&out, "  and ", formats::Grouped(count - report.findings_size()), " more\n");
  }
}

absl::StatusOr<Exit> Verify(Context& context) {
  v1::VerifyRequest request;
  request.set_domain(context.args.Get("DOMAIN"));
  ASSIGN_OR_RETURN(const auto response, context.Call<v1::VerifyResponse>(request));
  if (response.reports().empty()) Say("The hub has no domains.");
  Exit exit = Exit::kDone;
  for (const v1::StoreReport& report : response.reports()) {
    (context.json() ? AppendStoreReportJson : AppendStoreReportText)(context.out.text(), report);
    if (report.finding_count() > 0) exit = Exit::kFailed;
  }
  return exit;
}

}  // namespace

Command VerifyCommand() {
  return {
      .name = "verify",
      .summary = "Check all stored data, and exit with 1 if anything is wrong",
      .options = {{"[DOMAIN]", "The domain. With none, all of them"}},
      .examples = {"ingot verify", "ingot --data copy verify customer"},
      .run = Verify,
  };
}

}  // namespace ingot::cli
