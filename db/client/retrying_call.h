#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "db/base/backoff.h"
#include "db/client/client.h"
#include "db/client/tickets.h"
#include "db/client/timed_call.h"

namespace stoa {

// Who waits for a call.
enum class Mode : uint8_t {
  kBlocking,  // The thread that starts it, which keeps the client open.
  kAsync,     // Nobody. Its delivery counts as a callback.
};

// One operation with all of its attempts: finds the region, sends, backs off,
// and gives up with the status that stoa/table.h promises. Make one with `new`,
// fill in the request and start it; it deletes itself.
class RetryingCall : public TimedCall {
 public:
  // Delivers `refusal` without sending anything, unless that is OK.
  void Start(absl::Status refusal = absl::OkStatus());

 protected:
  RetryingCall(const Destination& table, Mode mode, absl::Duration deadline)
      : TimedCall(table.client.watchdog(), deadline),
        table_(table),
        mode_(mode) {}

  // Before each attempt: picks its route, and fits the request to it.
  virtual const Route& Aim(const RouteList& routes) = 0;
  // After an attempt that will be repeated.
  virtual void OnSetback(Outcome /*outcome*/) {}
  // False ends the retries.
  virtual bool Wanted() const { return true; }
  // Runs once, with the final status. It must let go of whatever the caller
  // gave it, because a call that timed out lives on.
  virtual void Deliver(Reply& result) = 0;

 private:
  void OnReply() final;
  void OnTimeout() final;

  void Attempt();
  void BackOff();
  void Retry();
  // Ends a call that no service holds, with `reply`.
  void Conclude();
  void Report(Reply& result);

  bool IsWrite() const { return std::holds_alternative<WriteRequest>(request); }
  absl::Status TimeoutStatus() const;

  const Destination table_;
  const Mode mode_;
  bool locating_ = false;       // The router has the call, not a server.
  bool may_have_run_ = false;   // Some attempt has an unknown outcome.
  bool busy_ = false;           // What `setback_` was.
  absl::Status setback_;        // Why the last attempt failed.
  uint64_t routes_used_ = 0;    // The RouteList::version of the last attempt.
  uint64_t routes_failed_ = 0;  // A version that is not worth another.
  Backoff backoff_;
  Ticket ticket_;  // Behind the CallId of a write.
};

}  // namespace stoa
