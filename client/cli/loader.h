// Loads files into a hub.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/load_report.h"
#include "client/cli/output.h"
#include "client/cli/rejects.h"
#include "client/connection/connection.h"
#include "client/formats/entity_reader.h"
#include "ingot/v1/hub_service.pb.h"

namespace ingot::cli {

struct OpenFile {
  std::unique_ptr<formats::Input> input;
  std::unique_ptr<formats::EntityReader> reader;
};

// Opens and checks them all, so that a fault in the last stops the load before any write.
// `model` and `options` must outlive the files.
absl::StatusOr<std::vector<OpenFile>> OpenFiles(const std::vector<std::string>& paths,
                                                const v1::Model& model,
                                                const formats::ReadOptions& options);

struct LoadPlan {
  v1::IncorporateRequest settings;  // What every batch says besides its entities.
  std::optional<v1::FullLoad> full;
  Output* results = nullptr;
  Rejects* rejects = nullptr;
};

// Sends every entity and then, if all went well, sweeps a full load. As batches are acknowledged it
// adds them to `report` and to the plan's files. At SIGINT or SIGTERM it stops reading, waits for
// what it has sent, and fails; a second signal ends the program at once.
absl::Status LoadFiles(const client::Connection& hub, const LoadPlan& plan,
                       const std::vector<OpenFile>& files, LoadReport& report);

}  // namespace ingot::cli
