#pragma once

#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "db/client/retrying_call.h"

// Calls that read or write one row. `done` is called with the final Reply&.
namespace stoa {

class RowCall : public RetryingCall {
 public:
  // The caller of a batch has one deadline for all of it, which may pass before
  // an item's turn comes.
  void StartUnlessLate(absl::Status refusal);

 protected:
  using RetryingCall::RetryingCall;

 private:
  const Route& Aim(const RouteList& routes) final;
};

// Holds `done` in the call's own allocation.
template <typename Done>
class RowCallWith final : public RowCall {
 public:
  RowCallWith(const Destination& table, Mode mode, absl::Duration deadline,
              Done done)
      : RowCall(table, mode, deadline), done_(std::move(done)) {}

 private:
  void Deliver(Reply& result) override {
    Done done = std::move(done_);
    done(result);
  }

  Done done_;
};

inline void SetRequest(Call& call, std::string&& row, CellSpec&& cells,
                       bool exists_only = false) {
  auto& get = std::get<GetRequest>(call.request);
  get.row = std::move(row);
  get.cells = std::move(cells);
  get.exists_only = exists_only;
}

inline void SetRequest(Call& call, RowMutation&& mutation,
                       Durability durability) {
  auto& write = call.request.emplace<WriteRequest>();
  write.rows.push_back(std::move(mutation));
  write.durability = durability;
}

// These take the cells out of the reply.
absl::StatusOr<std::optional<Row>> ToRow(Reply& reply);
absl::StatusOr<WriteResult> ToWriteResult(Reply& reply);
// As Table::Apply reports a write.
absl::Status ToApplyStatus(const Reply& reply);

}  // namespace stoa
