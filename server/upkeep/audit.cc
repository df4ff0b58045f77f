#include "server/upkeep/audit.h"

#include "absl/strings/str_cat.h"

namespace ingot {
namespace {

constexpr int64_t kFindingsKept = 100;

}  // namespace

void Findings::Add(absl::string_view subject, absl::string_view problem) {
  report_.set_finding_count(report_.finding_count() + 1);
  if (report_.finding_count() > kFindingsKept) return;
  v1::Finding& finding = *report_.add_findings();
  finding.set_subject(std::string(subject));
  finding.set_problem(std::string(problem));
}

absl::Status Findings::AddDamage(absl::string_view subject, const absl::Status& status) {
  if (!absl::IsDataLoss(status)) return status;
  Add(subject, status.message());
  return absl::OkStatus();
}

void Findings::Count(absl::string_view what, int64_t stored, int64_t counted) {
  if (stored == counted) return;
  Add("counters", absl::StrCat("they give ", stored, " ", what, ", and there are ", counted));
}

}  // namespace ingot
