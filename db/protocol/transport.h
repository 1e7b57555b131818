#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/protocol/data_service.h"
#include "db/protocol/region_host.h"
#include "stoa/admin.h"

namespace stoa {

// How a client reaches the servers of one database. Thread-safe. What it
// returns lasts as long as it does, and destroying it finishes every call in
// flight.
class Transport {
 public:
  virtual ~Transport() = default;

  // The server that holds the meta region, as far as is known.
  virtual DataService& MetaServer() = 0;
  // The server that meta names by `address`. Never blocks: a server that cannot
  // be reached shows in the outcome of calls.
  virtual DataService& Server(absl::string_view address) = 0;
  virtual Admin& admin() = 0;

  // False if no call can end as kLost and be worth sending again, as within one
  // process. Writes then need no CallId.
  virtual bool CanLoseReplies() const = 0;

  // As in Database. May block.
  virtual absl::StatusOr<bool> RequiresLogin() { return false; }
};

// Also reaches what region servers offer to masters. Calls to a server end
// when the coordinator loses it.
class ClusterTransport : public Transport {
 public:
  virtual RegionHost& Host(absl::string_view address) = 0;
};

}  // namespace stoa
