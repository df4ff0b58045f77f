#include "client/cli/write_result.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "client/cli/context.h"
#include "client/formats/characters.h"
#include "client/formats/names.h"
#include "client/formats/record_json.h"

namespace ingot::cli {
namespace {

std::string ResultText(const v1::Entity& entity, const v1::EntityResult& result, bool dry_run) {
  std::string line = absl::StrCat(entity.source(), ":", entity.id(), dry_run ? " would be " : " ",
                                  formats::EnumName(result.outcome()));
  if (result.has_problem()) {
    absl::StrAppend(&line, " as ", formats::EnumName(result.problem().cause()), ": ",
                    result.problem().message());
  } else if (!result.record().empty()) {
    absl::StrAppend(&line, ": record ", result.record(), ", version ", result.version());
  }
  return formats::Printable(line) + "\n";
}

void SayWhatNext(const std::string& domain, const v1::EntityResult& result) {
  if (result.quarantine_entry() != 0) {
    Say(absl::StrCat("`ingot quarantine show ", domain, " ", result.quarantine_entry(),
                     "` shows the entry and its ways out."));
  }
  if (FilesReview(result)) Say(ReviewHint(domain));
}

}  // namespace

bool FilesReview(const v1::EntityResult& result) {
  return absl::StrContains(result.notice(), " review");
}

std::string ReviewHint(absl::string_view domain) {
  return absl::StrCat("`ingot review list ", domain, "` shows the records to review.");
}

absl::StatusOr<Exit> PrintResult(Context& context, const v1::Entity& entity,
                                 const v1::EntityResult& result) {
  if (context.json()) {
    formats::AppendResultJson(context.out.text(), entity.source(), entity.id(), result);
  } else {
    const bool dry_run = context.args.Has("--dry-run");
    context.out.text() = ResultText(entity, result, dry_run);
    RETURN_IF_ERROR(context.out.Flush());
    if (!result.notice().empty()) Say(formats::Printable(result.notice()));
    if (!dry_run) SayWhatNext(context.args.Get("DOMAIN"), result);
  }
  if (result.outcome() == v1::OUTCOME_CONFLICT) return Exit::kFailed;
  return result.outcome() == v1::OUTCOME_QUARANTINED ? Exit::kQuarantined : Exit::kDone;
}

}  // namespace ingot::cli
