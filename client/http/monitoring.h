// The routes that probes and Prometheus call.
#pragma once

#include <vector>

#include "client/http/routes.h"

namespace ingot::http {

std::vector<Route> MonitoringRoutes();

}  // namespace ingot::http
