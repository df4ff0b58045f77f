// What differs between two models of a domain.
#pragma once

#include <string>
#include <vector>

#include "server/model/schema.h"

namespace ingot {

struct ModelDifference {
  std::vector<std::string> lines;  // For people. Empty if the models are the same.
  // Whether stored values, records or the index may have to change.
  bool touches_data = false;
};

ModelDifference CompareModels(const Schema& before, const Schema& after);

// The word for a type in a model file.
std::string TypeName(v1::FieldType type);

// A rule in a few words, such as "exact birth_date, jaro_winkler name >= 0.92".
std::string DescribeRule(const v1::Rule& rule);

}  // namespace ingot
