#include "stoa/table.h"

#include <type_traits>
#include <utility>

#include "db/base/clock.h"
#include "db/base/cork.h"
#include "db/base/latch.h"
#include "db/client/callback_scope.h"
#include "db/client/request_checks.h"
#include "db/client/row_call.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// Waits for a call, and returns what `decode` makes of its reply.
template <auto decode, typename... RequestParts>
std::invoke_result_t<decltype(decode), Reply&> CallBlocking(
    const Destination& table, const CallOptions& options,
    RequestParts&&... parts) {
  STOA_RETURN_IF_ERROR(CheckMayBlock());
  std::optional<std::invoke_result_t<decltype(decode), Reply&>> result;
  Latch delivered;
  auto* const call = new RowCallWith(
      table, Mode::kBlocking, Uptime() + options.timeout, [&](Reply& reply) {
        result.emplace(decode(reply));
        delivered.CountDown();
      });
  SetRequest(*call, std::forward<RequestParts>(parts)...);
  call->Start();
  Cork::Release();
  delivered.Wait();
  return *std::move(result);
}

template <auto decode, typename T, typename... RequestParts>
void CallAsync(const Destination& table, const CallOptions& options,
               absl::Status refusal, Callback<T>&& done,
               RequestParts&&... parts) {
  auto* const call = new RowCallWith(
      table, Mode::kAsync, Uptime() + options.timeout,
      [done = std::move(done)](Reply& reply) mutable { done(decode(reply)); });
  SetRequest(*call, std::forward<RequestParts>(parts)...);
  call->Start(std::move(refusal));
}

template <auto decode>
std::invoke_result_t<decltype(decode), Reply&> Write(
    const Destination& table, RowMutation&& mutation,
    const CallOptions& options) {
  STOA_RETURN_IF_ERROR(CheckWrite(mutation, options));
  return CallBlocking<decode>(table, options, std::move(mutation),
                              options.durability);
}

absl::StatusOr<int64_t> ToCounter(const Reply& reply) {
  STOA_RETURN_IF_ERROR(reply.status);
  const CellBlock cells(reply.cells);
  const std::optional<int64_t> value =
      cells.empty() ? std::nullopt : DecodeInt64((*cells.begin()).value());
  if (!value) return absl::InternalError("the server's reply has no counter");
  return *value;
}

absl::StatusOr<bool> ToExistence(const Reply& reply) {
  STOA_RETURN_IF_ERROR(reply.status);
  return !reply.cells.empty();
}

}  // namespace

Table::Table(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

const std::string& Table::name() const { return impl_->router.table(); }

absl::Status Table::Apply(RowMutation mutation, CallOptions options) const {
  return Write<ToApplyStatus>(*impl_, std::move(mutation), options);
}

absl::StatusOr<WriteResult> Table::Mutate(RowMutation mutation,
                                          CallOptions options) const {
  return Write<ToWriteResult>(*impl_, std::move(mutation), options);
}

absl::StatusOr<int64_t> Table::Increment(std::string row, std::string family,
                                         std::string qualifier, int64_t amount,
                                         CallOptions options) const {
  return Write<ToCounter>(
      *impl_,
      RowMutation(std::move(row))
          .Increment(std::move(family), std::move(qualifier), amount),
      options);
}

absl::StatusOr<std::optional<Row>> Table::Get(std::string row, CellSpec cells,
                                              CallOptions options) const {
  STOA_RETURN_IF_ERROR(CheckGet(row, cells, options));
  return CallBlocking<ToRow>(*impl_, options, std::move(row), std::move(cells));
}

absl::StatusOr<bool> Table::Exists(std::string row, CellSpec cells,
                                   CallOptions options) const {
  STOA_RETURN_IF_ERROR(CheckGet(row, cells, options));
  return CallBlocking<ToExistence>(*impl_, options, std::move(row),
                                   std::move(cells), /*exists_only=*/true);
}

void Table::MutateAsync(RowMutation mutation, Callback<WriteResult> done,
                        CallOptions options) const {
  absl::Status refusal = CheckWrite(mutation, options);
  CallAsync<ToWriteResult, WriteResult>(*impl_, options, std::move(refusal),
                                        std::move(done), std::move(mutation),
                                        options.durability);
}

void Table::GetAsync(std::string row, CellSpec cells,
                     Callback<std::optional<Row>> done,
                     CallOptions options) const {
  absl::Status refusal = CheckGet(row, cells, options);
  CallAsync<ToRow, std::optional<Row>>(*impl_, options, std::move(refusal),
                                       std::move(done), std::move(row),
                                       std::move(cells));
}

}  // namespace stoa
