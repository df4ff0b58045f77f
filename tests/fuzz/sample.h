// What the fuzz targets share: a model with every kind of field, and a hub that has it.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "ingot/v1/hub_service.pb.h"
#include "server/hub/domains.h"
#include "server/hub/hub.h"
#include "server/model/schema.h"

namespace ingot::fuzz {

inline constexpr char kDomain[] = "person";

// Each ends the process with `what` unless it holds.
[[noreturn]] void Fail(absl::string_view what);
void Require(bool holds, absl::string_view what);
void Require(const absl::Status& status);

// An error reaches a terminal or a gRPC status, so it must say something, in UTF-8.
void RequireClear(const absl::Status& error);

const Schema& SampleSchema();

// In memory, with a fixed clock and secret.
class SampleHub {
 public:
  SampleHub();

  Hub& hub() { return hub_; }

  // Loads each line that is an entity in JSON, from crm unless it names a source.
  void Load(absl::string_view lines, v1::WriteMode mode = v1::WRITE_MODE_MERGE);

  // `verify` must find nothing.
  void RequireSound();

 private:
  const std::unique_ptr<storage::Catalog> catalog_;
  const std::unique_ptr<Domains> domains_;
  Hub hub_;
};

}  // namespace ingot::fuzz
