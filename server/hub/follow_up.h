// Writes that a commit has made due.
#pragma once

#include <string>
#include <utility>

#include "base/status_macros.h"
#include "server/hub/hub.h"

namespace ingot {

// As Hub::Write, but done even if the caller has gone.
inline absl::Status FollowUp(Hub& hub, const std::string& domain, Domain::Work work) {
  ASSIGN_OR_RETURN(Domain * found, hub.Find(domain));
  Caller patient = hub.caller();
  patient.check_waiting = nullptr;
  return found->Write(patient, std::move(work));
}

}  // namespace ingot
