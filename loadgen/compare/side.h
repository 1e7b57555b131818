#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "apps/subprocess.h"
#include "loadgen/workload/driver.h"

namespace stoa::loadgen {

// One side of a comparison: a driver process, and perhaps the server that it
// calls. They are stopped between requests, so that the other side has the
// whole machine, and so that no background work gets done on the other side's
// time.
class Side {
 public:
  Side() = default;
  // Ends the processes and removes the folder.
  ~Side();
  Side(const Side&) = delete;
  Side& operator=(const Side&) = delete;

  // Call first. Makes a new folder inside `parent`.
  absl::Status MakeFolder(const std::filesystem::path& parent);
  std::string folder() const { return folder_; }

  absl::StatusOr<apps::Subprocess::Addresses> StartServer(
      std::vector<std::string> command);
  // Adds --requests to the command.
  absl::Status StartDriver(std::vector<std::string> command);

  // Returns the driver's answer. A stop signal makes any wait CANCELLED.
  absl::StatusOr<double> Ask(const Request& request);

  // What the server's process has written to files so far; 0 if unknown.
  int64_t StoredBytes() const;

 private:
  void SignalAll(int signal) const;

  std::filesystem::path folder_;
  std::fstream requests_;
  std::optional<apps::Subprocess> server_;
  std::optional<apps::Subprocess> driver_;
};

}  // namespace stoa::loadgen
