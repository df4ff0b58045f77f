// The rows of one Suggest or Dedupe call, in memory.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "ingot/v1/learning_service.pb.h"
#include "server/dedupe/outline.h"
#include "server/learn/table.h"
#include "server/learn/train.h"

namespace ingot {

struct Suggestion {
  v1::Model model;
  learn::Population population;  // The rows, numbered by their places.
};

class RowSet {
 public:
  // With `keep_entities`, entity() gives each row back as it was sent.
  absl::Status Add(const v1::Rows& rows, bool keep_entities);

  // Learns from the rows, and lets go of the table that it learned from.
  absl::StatusOr<Suggestion> Suggest(const learn::Runner& runner);

  size_t size() const { return names_.size(); }
  const std::string& source(size_t row) const { return sources_[names_[row].first]; }
  const std::string& id(size_t row) const { return names_[row].second; }
  const std::string& entity(size_t row) const { return entities_[row]; }  // Serialised.

  // Each set of several rows that share their source and id.
  std::vector<std::vector<learn::Number>> Repeats() const;

 private:
  absl::Status AddRow(const v1::Entity& entity);
  // Gives the table the columns that the outline has gained.
  absl::Status Widen();
  // Makes the table anew, without the values of the fields that turned out to have members.
  void BlankOutGroups();

  std::string domain_;
  bool one_per_record_ = false;
  bool started_ = false;
  size_t bytes_ = 0;

  Outline outline_;
  learn::Table table_{{}};
  std::vector<std::string> cells_;
  std::vector<std::string> sources_;
  absl::flat_hash_map<std::string, uint32_t> source_places_;
  std::vector<std::pair<uint32_t, std::string>> names_;  // A place in sources_, and an id.
  std::vector<std::string> entities_;
};

}  // namespace ingot
