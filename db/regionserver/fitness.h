#pragma once

#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "db/base/shared_status.h"
#include "db/regionserver/server_state.h"

namespace stoa {

// Judges whether a server should leave its regions to others.
class Fitness {
 public:
  Fitness(ServerState& server, std::string server_name)
      : server_(server), server_name_(std::move(server_name)) {}

  // As RegionServer::CheckFitToServe. For one thread.
  absl::Status Check();
  // What Check has found so far. An error is final. Thread-safe.
  absl::Status verdict() const { return verdict_.Get(); }

 private:
  absl::Status CheckLogs();
  absl::Status CheckNotFenced();

  ServerState& server_;
  const std::string server_name_;
  SharedStatus verdict_;
  std::optional<absl::Duration> logs_failing_since_;  // An Uptime.
  absl::Duration next_fence_check_;
};

}  // namespace stoa
