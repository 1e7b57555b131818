#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "db/coord/coordinator.h"
#include "db/engine/tuning.h"
#include "db/fs/file_system.h"
#include "db/protocol/data_service.h"
#include "db/protocol/region_host.h"

namespace stoa {

// The master's ways to the rest of the database. They all outlive it.
struct Cluster {
  FileSystem& fs;
  Coordinator& coordinator;
  DataService& meta_server;
  std::function<RegionHost&(const ServerId&)> host;
  Tuning tuning;
  // As in RegionServer::Options. Empty if the one server is in this process.
  std::string database_id;

  bool is_one_process() const { return database_id.empty(); }

  // FAILED_PRECONDITION if a live server keeps its files elsewhere. Then meta
  // may be another database's too, and nothing may be judged by it.
  absl::Status CheckOneDatabase() const;

  // These two call them all at once, and return the first error.
  absl::Status OnEach(
      const std::vector<ServerId>& servers,
      absl::FunctionRef<absl::Status(RegionHost&, size_t)> work) const;
  absl::Status Reconcile(const std::vector<ServerId>& servers,
                         absl::string_view table) const;
  std::vector<ServerId> LiveIds() const;
};

absl::Status CheckOneDatabase(const Coordinator& coordinator,
                              const std::string& database_id);

}  // namespace stoa
