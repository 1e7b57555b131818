#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "stoa/database.h"

namespace stoa::apps::sink {

// The tables of one data set. A cheap handle, safe to use from many threads.
struct Store {
  Table rows;     // The app's own, with a further family for the marks.
  Table sources;  // A row for each file and topic partition.
  Table rejects;  // A row for each record that was set aside.
  // Random, and so different in each data set and after each reset.
  std::string id;
};

}  // namespace stoa::apps::sink
