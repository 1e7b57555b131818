#pragma once

#include <cstdint>

#include "db/base/mutex.h"
#include "db/client/tickets.h"
#include "db/model/requests.h"

namespace stoa {

// Names one client's writes, so that servers can tell a retry. Thread-safe.
class CallIds {
 public:
  CallIds();

  CallId Open(Ticket& ticket) ABSL_LOCKS_EXCLUDED(mu_);
  // The write will not be sent again.
  void Close(Ticket& ticket) ABSL_LOCKS_EXCLUDED(mu_);

 private:
  const uint64_t client_;
  Mutex mu_;
  Tickets tickets_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
