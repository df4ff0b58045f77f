// `match.learned` in the model file. Its settings have the names of the Learned message's fields.
#pragma once

#include "client/formats/yaml_settings.h"
#include "ingot/v1/learned.pb.h"

namespace ingot::formats {

// Throws as the functions of yaml_settings.h do.
void ReadLearned(const yaml::Setting& settings, v1::Learned& learned);

// A map that reads back as the same message, with comments on what its numbers mean.
void WriteLearned(YAML::Emitter& out, const v1::Learned& learned);

}  // namespace ingot::formats
