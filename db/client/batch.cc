#include <cstddef>
#include <utility>
#include <vector>

#include "db/base/clock.h"
#include "db/base/cork.h"
#include "db/client/call_window.h"
#include "db/client/callback_scope.h"
#include "db/client/request_checks.h"
#include "db/client/row_call.h"
#include "db/client/write_queue.h"
#include "stoa/table.h"

namespace stoa {
namespace {

using GetResult = absl::StatusOr<std::optional<Row>>;

constexpr int kGetsInFlight = 1024;

class BatchedGet final : public RowCall {
 public:
  BatchedGet(const Destination& table, absl::Duration deadline,
             CallWindow& window, GetResult& result)
      : RowCall(table, Mode::kAsync, deadline),
        window_(window),
        result_(result) {
    window_.Enter(slot_);
  }

 private:
  void Deliver(Reply& result) override {
    result_ = ToRow(result);
    window_.Leave(slot_);
  }

  CallWindow& window_;
  CallWindow::Slot slot_;
  GetResult& result_;
};

}  // namespace

std::vector<absl::StatusOr<WriteResult>> Table::MutateBatch(
    std::vector<RowMutation> mutations, CallOptions options) const {
  std::vector<absl::StatusOr<WriteResult>> results(mutations.size(),
                                                   WriteResult());
  if (const absl::Status status = CheckMayBlock(); !status.ok()) {
    results.assign(results.size(), status);
    return results;
  }
  const absl::Duration deadline = Uptime() + options.timeout;
  WriteQueue queue(*impl_, {.call = options},
                   [&](size_t index, absl::string_view /*row*/, Reply& reply) {
                     results[index] = ToWriteResult(reply);
                   });
  const Cork cork;
  for (size_t i = 0; i < mutations.size(); ++i) {
    queue.Add(std::move(mutations[i]), deadline, i);
  }
  queue.Drain();
  return results;
}

std::vector<GetResult> Table::GetBatch(std::vector<std::string> rows,
                                       const CellSpec& cells,
                                       CallOptions options) const {
  std::vector<GetResult> results(rows.size(), std::nullopt);
  if (const absl::Status status = CheckMayBlock(); !status.ok()) {
    results.assign(results.size(), status);
    return results;
  }
  const absl::Duration deadline = Uptime() + options.timeout;
  CallWindow window(kGetsInFlight);
  const Cork cork;
  for (size_t i = 0; i < rows.size(); ++i) {
    absl::Status refusal = CheckGet(rows[i], cells, options);
    auto* const call = new BatchedGet(*impl_, deadline, window, results[i]);
    SetRequest(*call, std::move(rows[i]), CellSpec(cells));
    call->StartUnlessLate(std::move(refusal));
  }
  window.Drain();
  return results;
}

}  // namespace stoa
