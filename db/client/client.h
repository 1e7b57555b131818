#pragma once

#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/base/latch.h"
#include "db/base/mutex.h"
#include "db/base/thread_pool.h"
#include "db/client/call_ids.h"
#include "db/client/locator.h"
#include "db/client/router.h"
#include "db/client/timed_call.h"
#include "db/client/timer.h"
#include "db/protocol/transport.h"
#include "stoa/table.h"

namespace stoa {

// What the calls to one database share. Handles own it; calls do not, and it
// waits for them instead. Thread-safe.
class Client {
 public:
  explicit Client(std::shared_ptr<Transport> transport);
  // Waits until every asynchronous call has delivered its result.
  ~Client();

  // Checks that the table exists. The router lasts as long as the client.
  absl::StatusOr<Router*> FindTable(absl::string_view name)
      ABSL_LOCKS_EXCLUDED(mu_);

  Timer& timer() { return timer_; }
  Watchdog& watchdog() { return watchdog_; }
  // Null if no write is ever sent twice.
  CallIds* call_ids() { return call_ids_.get(); }

  void BeginAsyncCall() { users_.CountUp(); }
  // The client may be gone when this returns.
  void EndAsyncCall() { users_.CountDown(); }

 private:
  const std::shared_ptr<Transport> transport_;
  const std::unique_ptr<CallIds> call_ids_;
  Locator locator_;
  ThreadPool pool_;  // Locates, retries and times out.
  Timer timer_;
  Watchdog watchdog_;
  Latch users_;  // One for the handles, and one for each asynchronous call.

  Mutex mu_;
  std::map<std::string, Router> routers_ ABSL_GUARDED_BY(mu_);
};

// What a call needs to reach a table. Keeps nothing alive.
struct Destination {
  Client& client;
  Router& router;
};

class Table::Impl : public Destination {
 public:
  Impl(std::shared_ptr<Client> client, Router& router)
      : Destination{*client, router}, keep_open_(std::move(client)) {}

 private:
  const std::shared_ptr<Client> keep_open_;
};

}  // namespace stoa
