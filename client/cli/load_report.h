// Adds up the results of a load.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "client/files/batch_sender.h"
#include "ingot/v1/entity.pb.h"

namespace ingot::cli {

using files::Sent;

class LoadReport {
 public:
  LoadReport(std::string domain, bool dry_run) : domain_(std::move(domain)), dry_run_(dry_run) {}

  // `file` must outlive the report.
  void Add(absl::string_view file, const Sent& sent, const v1::EntityResult& result);

  int64_t entities() const { return entities_; }
  bool any_quarantined() const { return !causes_.empty(); }

  // The counts by outcome and cause.
  std::string Text(absl::Duration took) const;
  std::string Json(absl::Duration took, bool complete) const;

  // The first few problems and notices, a line for each, and the commands that go on from there.
  std::vector<std::string> Remarks() const;

  // How far a load that stopped had got.
  std::string Reach() const;

 private:
  std::string domain_;
  const bool dry_run_;
  int64_t entities_ = 0;
  int64_t missing_ = 0;
  int64_t notice_count_ = 0;
  bool any_review_ = false;
  std::map<v1::Outcome, int64_t> outcomes_;
  std::map<v1::Cause, int64_t> causes_;
  std::vector<std::string> problems_;
  std::vector<std::string> notices_;
  absl::string_view last_file_;
  int64_t last_line_ = 0;
};

}  // namespace ingot::cli
