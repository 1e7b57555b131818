#include "db/client/row_call.h"

#include "db/base/clock.h"

namespace stoa {

void RowCall::StartUnlessLate(absl::Status refusal) {
  if (refusal.ok() && Uptime() >= deadline()) {
    refusal = absl::UnavailableError(
        "not sent: the timeout passed while earlier calls were in flight");
  }
  Start(std::move(refusal));
}

const Route& RowCall::Aim(const RouteList& routes) {
  const auto* const get = std::get_if<GetRequest>(&request);
  return routes.Holding(get != nullptr
                            ? get->row
                            : std::get<WriteRequest>(request).rows[0].row());
}

absl::StatusOr<std::optional<Row>> ToRow(Reply& reply) {
  if (!reply.status.ok()) return reply.status;
  if (reply.cells.empty()) return std::nullopt;
  return Row(std::move(reply.cells));
}

absl::StatusOr<WriteResult> ToWriteResult(Reply& reply) {
  if (!reply.status.ok()) return reply.status;
  return WriteResult{reply.applied, Row(std::move(reply.cells))};
}

absl::Status ToApplyStatus(const Reply& reply) {
  if (!reply.status.ok() || reply.applied) return reply.status;
  return absl::AbortedError(
      "a condition of the mutation does not hold; nothing was changed");
}

}  // namespace stoa
