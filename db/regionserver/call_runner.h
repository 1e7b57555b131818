#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "db/base/mutex.h"
#include "db/base/thread_pool.h"
#include "db/protocol/data_service.h"
#include "db/regionserver/admission.h"
#include "db/regionserver/maintenance.h"
#include "db/regionserver/server_state.h"

namespace stoa {

class Replicas;

// Runs the calls of a region server. Each is first tried on the thread that
// brings it, and only one that would have to wait goes to a pool. Thread-safe.
class CallRunner final : public DataService {
 public:
  // `replicas` is null outside a cluster.
  CallRunner(ServerState& server, Maintenance& maintenance, Replicas* replicas)
      : server_(server), maintenance_(maintenance), replicas_(replicas) {}

  void Submit(Call& call) override;

  // Finishes the calls that are in the pools, and takes no more into them.
  void Stop() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  enum class Step : uint8_t {
    kReplied,     // The reply is ready.
    kLogging,     // The log finishes the call, and may have done so.
    kWouldBlock,  // Nothing has happened.
  };

  // Returns false if the call would block.
  bool Run(Call& call, bool may_block);
  Step Dispatch(Call& call, bool may_block);
  Step Get(Call& call, HostedRegion& hosted, bool may_block);
  Step Write(Call& call, HostedRegion& hosted, bool may_block);
  void FinishWrite(Call& call, WriteAnswer answer) const;
  Step Scan(Call& call, const std::shared_ptr<HostedRegion>& hosted,
            bool may_block);
  Step ReadPage(Call& call, OpenScanner open, bool may_block);
  void RunInPool(Call& call) ABSL_LOCKS_EXCLUDED(mu_);

  // Ends a read that has succeeded.
  Step Answer(Call& call) const;
  Step Refuse(Call& call, Outcome outcome, absl::Status why) const;
  Step NotServing(Call& call) const;
  // Ends a call that has failed.
  Step Fail(Call& call, const HostedRegion& hosted, absl::Status status) const;

  ServerState& server_;
  Maintenance& maintenance_;
  Replicas* const replicas_;
  Admission admission_;

  Mutex mu_;
  bool stopped_ ABSL_GUARDED_BY(mu_) = false;
  std::atomic<int> pooled_calls_ = 0;
  // Apart, so that long scans hold up no get, and nothing holds up meta.
  ThreadPool row_pool_{"row-call", 8};
  ThreadPool scan_pool_{"scan-call", 8};
  ThreadPool meta_pool_{"meta-call", 2};
};

}  // namespace stoa
