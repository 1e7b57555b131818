#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "db/base/mutex.h"
#include "db/base/thread_pool.h"
#include "db/client/locator.h"

namespace stoa {

// A table's regions as meta named them at one moment. Only a hint: a server
// refuses what is not its own.
struct RouteList {
  const Route& Holding(absl::string_view row) const;
  // The route of the last keys before `stop`, which is empty for the very last.
  const Route& Before(absl::string_view stop) const;

  uint64_t version = 0;  // Unique in the process, and never 0.
  std::vector<Route> routes;
};

// Caches the routes of whichever table has a certain name. Thread-safe.
class Router final : public DataService {
 public:
  Router(std::string table, Locator& locator, ThreadPool& pool);

  const std::string& table() const { return table_; }

  // Null until the table has been located. Valid until this thread next asks
  // any Router. Writes to no shared memory unless the routes have changed.
  const RouteList* Current() ABSL_LOCKS_EXCLUDED(mu_);

  void Install(std::vector<Route> routes) ABSL_LOCKS_EXCLUDED(mu_);

  // Runs no request. Holds the call while the table is located again, once for
  // all that wait, and replies with how that went: kNotSent if meta did not
  // answer.
  void Submit(Call& call) override ABSL_LOCKS_EXCLUDED(mu_);

  // Locates the table again in the background, unless that was tried lately.
  void RenewIfOlderThan(absl::Duration age) ABSL_LOCKS_EXCLUDED(mu_);

 private:
  struct Renewal;

  void Relocate() ABSL_LOCKS_EXCLUDED(mu_);

  const std::string table_;
  Locator& locator_;
  ThreadPool& pool_;
  const size_t thread_cache_slot_;
  std::atomic<uint64_t> version_ = 0;  // That of `routes_`.
  // When the rest after the last renewal ends, in nanoseconds of Uptime; the
  // highest number during one.
  std::atomic<int64_t> renewed_at_ = 0;

  Mutex mu_;
  std::shared_ptr<const RouteList> routes_ ABSL_GUARDED_BY(mu_);
  // Relocate is queued or running if, and only if, any call waits.
  std::vector<Call*> waiting_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
