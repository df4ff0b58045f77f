// Works out how to read a file for which there is no model yet.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/formats/input.h"
#include "client/formats/read_options.h"
#include "ingot/v1/model.pb.h"

namespace ingot::formats {

struct Survey {
  // What OpenReader needs to give the rows under valid field names, with dates and numbers
  // respelled. The targets of `options` are those that a model must keep to read the file alike.
  v1::Model model;
  ReadOptions options;

  std::vector<std::string> fields;         // Each a field or `group.member`, in the file's order.
  std::vector<std::string> ambiguous;      // Those that a load would refuse as anything but text.
  std::vector<std::string> notes;          // What the file's sender may want to know.
  std::map<std::string, int64_t> rounded;  // By field, how many cells are like 4.47911E+11.
  bool has_ids = false;
  bool is_nested = false;  // Whether any row has a group or a collection, outside CSV.
};

// Reads all of `input`, spooling a pipe, and rewinds it. `given` is what the user said.
absl::StatusOr<Survey> SurveyFile(Input& input, const ReadOptions& given);

}  // namespace ingot::formats
