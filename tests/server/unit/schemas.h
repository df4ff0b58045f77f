// Schemas from the YAML of a model's settings.
#pragma once

#include <memory>
#include <string>

#include "base/status_macros.h"
#include "client/formats/model_yaml.h"
#include "server/model/evolution.h"
#include "server/model/schema.h"

namespace ingot {

// The version after `current`, if there is one. `settings` is all but the domain.
inline absl::StatusOr<std::unique_ptr<const Schema>> SchemaOf(const std::string& settings,
                                                              const Schema* current = nullptr) {
  ASSIGN_OR_RETURN(v1::Model model, formats::ReadModelYaml("{domain: d, " + settings + "}", ""));
  FieldNumber next = current == nullptr ? 1 : current->all().size() + 1;
  ASSIGN_OR_RETURN(model, Evolve(current ? current->model() : v1::Model(), model, next));
  return Schema::Compile(std::move(model));
}

}  // namespace ingot
