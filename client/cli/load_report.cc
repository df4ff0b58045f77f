#include "client/cli/load_report.h"

#include <cstddef>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "client/cli/write_result.h"
#include "client/formats/characters.h"
#include "client/formats/json_writer.h"
#include "client/formats/names.h"
#include "client/formats/record_text.h"

namespace ingot::cli {
namespace {

using formats::Count;
using formats::EnumName;
using formats::Grouped;

constexpr size_t kProblemsShown = 10;
constexpr size_t kNoticesShown = 5;
constexpr size_t kIdBytesShown = 60;

std::string Remark(absl::string_view file, const Sent& sent, absl::string_view kind,
                   absl::string_view message) {
  const std::string ref =
      sent.id.empty() ? ""
                      : absl::StrCat(" (", sent.source, ":", Shorten(sent.id, kIdBytesShown), ")");
  const std::string place =
      sent.line == 0 ? "Missing from the input" : absl::StrCat(file, ", line ", sent.line);
  return formats::Printable(absl::StrCat(place, ref, ": ", kind, ": ", message));
}

template <typename Enum>
void WriteCounts(formats::JsonWriter& json, const std::map<Enum, int64_t>& counts) {
  json.Open('{');
  for (const auto& [value, count] : counts) json.Key(EnumName(value)).Number(count);
  json.Close('}');
}

}  // namespace

void LoadReport::Add(absl::string_view file, const Sent& sent, const v1::EntityResult& result) {
  ++outcomes_[result.outcome()];
  if (sent.line == 0) {
    ++missing_;
  } else {
    ++entities_;
    last_file_ = file;
    last_line_ = sent.line;
  }
  if (result.outcome() == v1::OUTCOME_QUARANTINED) {
    const v1::Problem& problem = result.problem();
    ++causes_[problem.cause()];
    if (problems_.size() < kProblemsShown) {
      problems_.push_back(Remark(file, sent, EnumName(problem.cause()), problem.message()));
    }
  }
  if (!result.notice().empty()) {
    ++notice_count_;
    any_review_ |= FilesReview(result);
    if (notices_.size() < kNoticesShown) {
      notices_.push_back(Remark(file, sent, EnumName(result.outcome()), result.notice()));
    }
  }
}

std::string LoadReport::Text(absl::Duration took) const {
  std::string text = absl::StrFormat(
      "%s %s%s in %.1f s%s\n", dry_run_ ? "Tried" : "Loaded",
      Count(entities_, "entity", "entities"),
      missing_ == 0 ? "" : absl::StrCat(" and found ", Grouped(missing_), " missing"),
      absl::ToDoubleSeconds(took), dry_run_ ? " (a dry run: nothing is stored)" : "");
  const size_t width = Grouped(entities_ + missing_).size();
  const auto add_line = [&](int64_t count, absl::string_view what) {
    absl::StrAppendFormat(&text, "  %*s %s\n", width, Grouped(count), what);
  };
  std::vector<std::string> causes;
  causes.reserve(causes_.size());
  for (const auto& [cause, count] : causes_) {
    causes.push_back(absl::StrCat(Grouped(count), " ", EnumName(cause)));
  }
  for (const auto& [outcome, count] : outcomes_) {
    add_line(count, outcome == v1::OUTCOME_QUARANTINED
                        ? absl::StrCat("quarantined (", absl::StrJoin(causes, ", "), ")")
                        : formats::EnumWord(outcome));
  }
  if (notice_count_ > 0) add_line(notice_count_, "with a notice");
  return text;
}

std::string LoadReport::Json(absl::Duration took, bool complete) const {
  std::string text;
  formats::JsonWriter json(text);
  json.Open('{').Key("entities").Number(entities_).Key("missing").Number(missing_);
  WriteCounts(json.Key("outcomes"), outcomes_);
  WriteCounts(json.Key("causes"), causes_);
  json.Key("notices").Number(notice_count_);
  json.Key("dry_run").Boolean(dry_run_).Key("complete").Boolean(complete);
  json.Key("milliseconds").Number(absl::ToInt64Milliseconds(took)).EndLine();
  return text;
}

std::vector<std::string> LoadReport::Remarks() const {
  std::vector<std::string> lines;
  const auto add = [&](const std::vector<std::string>& shown, int64_t all) {
    lines.insert(lines.end(), shown.begin(), shown.end());
    if (const int64_t more = all - std::ssize(shown); more > 0) {
      lines.push_back(
          absl::StrCat("… and ", Grouped(more), " more; --results FILE lists them all"));
    }
  };
  if (any_quarantined()) add(problems_, outcomes_.at(v1::OUTCOME_QUARANTINED));
  add(notices_, notice_count_);
  if (dry_run_) return lines;
  if (any_quarantined())
    lines.emplace_back(absl::StrCat("`ingot quarantine list ", domain_, "` shows what waits."));
  if (any_review_) lines.push_back(ReviewHint(domain_));
  return lines;
}

std::string LoadReport::Reach() const {
  if (entities_ == 0) return "No entity was acknowledged.";
  return absl::StrCat("The hub acknowledged ", Count(entities_, "entity", "entities"), ", up to ",
                      last_file_, ", line ", last_line_, ".",
                      dry_run_ ? "" : " It is safe to run the load again.");
}

}  // namespace ingot::cli
