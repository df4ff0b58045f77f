#include "client/cli/command.h"

#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "client/formats/characters.h"

namespace ingot::cli {
namespace {

constexpr absl::string_view kUsageMark = "ingot.cli/usage";

}  // namespace

absl::Status UsageError(absl::string_view message) {
  absl::Status status = absl::InvalidArgumentError(message);
  status.SetPayload(kUsageMark, absl::Cord());
  return status;
}

bool IsUsageError(const absl::Status& status) { return status.GetPayload(kUsageMark).has_value(); }

std::string Arguments::Get(const std::string& name, const std::string& otherwise) const {
  return Has(name) ? values_.at(name).back() : otherwise;
}

std::vector<std::string> Arguments::All(const std::string& name) const {
  return Has(name) ? values_.at(name) : std::vector<std::string>();
}

absl::StatusOr<std::optional<int64_t>> Arguments::Integer(const std::string& name,
                                                          int64_t least) const {
  if (!Has(name)) return std::nullopt;
  if (int64_t number = 0; absl::SimpleAtoi(Get(name), &number) && number >= least) return number;
  return UsageError(absl::StrCat(name, " takes a whole number from ", least, " up, not ",
                                 formats::Quoted(Get(name))));
}

absl::StatusOr<std::optional<absl::Time>> Arguments::Time(const std::string& name) const {
  if (!Has(name)) return std::nullopt;
  absl::Time time;
  if (absl::ParseTime(absl::RFC3339_full, Get(name), &time, nullptr)) {
    const auto year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
    if (year >= 1 && year <= 9999) return time;
  }
  return UsageError(absl::StrCat(name, " takes a time with its zone, such as ",
                                 "2024-03-01T09:00:00Z, not ", formats::Quoted(Get(name))));
}

}  // namespace ingot::cli
