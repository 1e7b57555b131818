#include "db/client/meta_link.h"

#include <variant>

#include "db/base/retries.h"

namespace stoa {
namespace {

// Long enough for meta's owner to be replaced.
constexpr absl::Duration kPatience = absl::Seconds(15);

}  // namespace

void MetaLink::Submit(Call& call) {
  Request request = call.request;
  Ticket ticket;
  auto* const write = std::get_if<WriteRequest>(&request);
  if (write != nullptr) write->id = ids_.Open(ticket);
  const auto* const scan = std::get_if<ScanRequest>(&request);

  Retries retries(kPatience, Backoff::kLongestWhenBusy);
  bool may_have_run = false;
  do {
    call.reply = CallAndWait(find_(), call.region, request);
    if (call.reply.outcome == Outcome::kAnswered) break;
    if (scan != nullptr && !scan->plan) {
      call.reply.outcome = Outcome::kNotServing;  // The scan must start again.
      break;
    }
    may_have_run |= call.reply.outcome == Outcome::kLost;
    if (may_have_run) call.reply.outcome = Outcome::kLost;
  } while (retrying_ && retries.Pause());
  if (write != nullptr) ids_.Close(ticket);
  call.Finish();
}

}  // namespace stoa
