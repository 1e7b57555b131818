#include "tests/simulation/machine.h"

#include <utility>

#include "db/client/connect.h"
#include "stoa/status.h"

namespace stoa::simulation {

absl::Status Machine::Start(const Settings& settings) {
  settings_ = settings;
  STOA_ASSIGN_OR_RETURN(node_,
                        LocalNode::Start({.fs = disk_.Mount(),
                                          .clock = &clock_,
                                          .memory_bytes = settings.memory_bytes,
                                          .tuning = settings.tuning}));
  link_ = std::make_shared<Link>(node_, settings.loss_period);
  database_ = Connect(link_);
  return absl::OkStatus();
}

absl::Status Machine::Stop() {
  if (!running()) return absl::OkStatus();
  absl::Status status = std::exchange(node_, nullptr)->Stop();
  tables_.clear();
  link_.reset();
  database_.reset();
  return status;
}

absl::Status Machine::OpenTable(const std::string& name) {
  if (tables_.contains(name)) return absl::OkStatus();
  STOA_ASSIGN_OR_RETURN(Table table, database_->OpenTable(name));
  tables_.emplace(name, std::move(table));
  return absl::OkStatus();
}

}  // namespace stoa::simulation
