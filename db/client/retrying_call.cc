#include "db/client/retrying_call.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/base/clock.h"
#include "db/base/cork.h"
#include "db/client/callback_scope.h"

namespace stoa {

void RetryingCall::Start(absl::Status refusal) {
  if (mode_ == Mode::kAsync) table_.client.BeginAsyncCall();
  if (!refusal.ok()) [[unlikely]] {
    reply.status = std::move(refusal);
    Conclude();
    return;
  }
  if (CallIds* const ids = table_.client.call_ids();
      ids != nullptr && IsWrite()) {
    std::get<WriteRequest>(request).id = ids->Open(ticket_);
  }
  sender_waits = mode_ == Mode::kBlocking;
  Attempt();
}

void RetryingCall::Attempt() {
  const RouteList* const routes = table_.router.Current();
  locating_ = routes == nullptr || routes->version == routes_failed_;
  if (locating_) [[unlikely]] {
    // If meta is down, the old routes deserve another try.
    routes_failed_ = 0;
    SendTo(table_.router);
    return;
  }
  routes_used_ = routes->version;
  const Route& route = Aim(*routes);
  region = route.region;
  SendTo(*route.server);
}

void RetryingCall::OnReply() {
  if (reply.outcome != Outcome::kAnswered) [[unlikely]] {
    BackOff();
  } else if (locating_ && reply.status.ok()) [[unlikely]] {
    Retry();
  } else {
    Conclude();
  }
}

void RetryingCall::BackOff() {
  may_have_run_ |= reply.outcome == Outcome::kLost;
  if (may_have_run_ && IsWrite() && ticket_.number == 0) {
    Conclude();  // With no CallId, a second attempt could apply it twice.
    return;
  }
  busy_ = reply.outcome == Outcome::kBusy;
  setback_ = reply.status;
  if (!busy_ && !locating_) routes_failed_ = routes_used_;
  OnSetback(reply.outcome);
  const absl::Duration pause =
      backoff_.Next(busy_ ? Backoff::kLongestWhenBusy : Backoff::kLongest);
  table_.client.timer().At(std::min(Uptime() + pause, deadline()),
                           [this] { Retry(); });
}

void RetryingCall::Retry() {
  reply = {};
  sender_waits = false;  // This is no longer the sender's thread.
  if (Uptime() < deadline() && Wanted()) {
    Attempt();
  } else {
    reply.status = TimeoutStatus();
    Conclude();
  }
}

void RetryingCall::OnTimeout() {
  Reply result;
  if (locating_) {
    result.status = TimeoutStatus();
  } else {
    may_have_run_ = true;
    result.status = absl::DeadlineExceededError(
        absl::StrCat("table ", table_.router.table(),
                     ": the server did not answer in time"));
  }
  Report(result);
}

absl::Status RetryingCall::TimeoutStatus() const {
  return {busy_ ? absl::StatusCode::kResourceExhausted
                : absl::StatusCode::kUnavailable,
          absl::StrCat("table ", table_.router.table(),
                       busy_ ? ": the server stayed overloaded: "
                             : ": no server took the call in time: ",
                       setback_.ok() ? "the meta server has not answered"
                                     : setback_.message())};
}

void RetryingCall::Conclude() {
  const auto report = [this] {
    Report(reply);
    delete this;
  };
  if (mode_ == Mode::kBlocking) {
    report();
  } else {
    // A callback may start a call that is answered at once, and so on for ever.
    Cork::Defer(report);
  }
}

void RetryingCall::Report(Reply& result) {
  Client& client = table_.client;
  if (ticket_.number != 0) client.call_ids()->Close(ticket_);
  // That a later attempt failed says nothing of the one that was lost.
  if (may_have_run_ && !result.status.ok() && IsWrite()) [[unlikely]] {
    result.status = absl::DeadlineExceededError(absl::StrCat(
        "the outcome of the write is unknown: ", result.status.message()));
  }
  if (mode_ == Mode::kBlocking) {
    Deliver(result);
    return;
  }
  {
    const CallbackScope scope;
    Deliver(result);
  }
  client.EndAsyncCall();
}

}  // namespace stoa
