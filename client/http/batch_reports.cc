#include "client/http/batch_reports.h"

#include <random>
#include <utility>

#include "absl/strings/str_format.h"
#include "base/limits.h"

namespace ingot::http {

std::string BatchReports::Add(std::string domain, std::string report) {
  std::random_device random;
  // Boomi's are numbers, so this is one that fits 64 bits.
  std::string id = absl::StrFormat("1%09u%09u", random() % 1'000'000'000, random() % 1'000'000'000);
  const absl::MutexLock lock(&mutex_);
  newest_first_.push_front({id, std::move(domain), std::move(report)});
  if (newest_first_.size() > limits::kBatchReports) newest_first_.pop_back();
  return id;
}

std::optional<std::string> BatchReports::Find(const std::string& domain,
                                              const std::string& id) const {
  const absl::MutexLock lock(&mutex_);
  for (const Entry& entry : newest_first_) {
    if (entry.id == id && entry.domain == domain) return entry.report;
  }
  return std::nullopt;
}

}  // namespace ingot::http
