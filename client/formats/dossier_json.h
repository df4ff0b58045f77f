// What is held on a record, as JSON.
#pragma once

#include <string>

#include "ingot/v1/erasure_service.pb.h"
#include "ingot/v1/model.pb.h"

namespace ingot::formats {

// Adds one line: an object whose `part` says what the rest is.
void AppendDossierJson(std::string& out, const v1::DossierPart& part, const v1::Model& model);

}  // namespace ingot::formats
