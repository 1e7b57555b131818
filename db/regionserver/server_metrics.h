#pragma once

#include <cstdint>
#include <list>
#include <map>

#include "db/regionserver/server_state.h"
#include "stoa/metrics.h"

namespace stoa {

// Shows a region server's state among the process's metrics. It costs nothing
// until they are read.
class ServerMetrics {
 public:
  explicit ServerMetrics(const ServerState& state);

 private:
  int64_t CountRequests();

  const ServerState& state_;
  // A region takes its count along when it leaves, and the total must not fall.
  std::map<Tenure, int64_t> requests_seen_;
  int64_t requests_ = 0;
  std::list<metrics::CallbackGauge> gauges_;
};

}  // namespace stoa
