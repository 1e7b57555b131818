#include "db/regionserver/call_runner.h"

#include <optional>
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "db/regionserver/replica/replicas.h"

namespace stoa {
namespace {

constexpr int kMaxPooledCalls = 16'384;

absl::Status LeaseLapsed() {
  return absl::UnavailableError("the server has lost touch with ZooKeeper");
}

}  // namespace

void CallRunner::Submit(Call& call) {
  if (!Run(call, call.sender_waits)) RunInPool(call);
}

void CallRunner::Stop() {
  {
    const MutexLock lock(mu_);
    stopped_ = true;
  }
  for (ThreadPool* pool : {&row_pool_, &scan_pool_, &meta_pool_})
    pool->Shutdown();
}

bool CallRunner::Run(Call& call, bool may_block) {
  if (ReplicaOf(call.region) != 0 && replicas_ != nullptr) [[unlikely]] {
    return replicas_->Run(call, may_block);
  }
  const Step step = Dispatch(call, may_block);
  if (step == Step::kReplied) call.Finish();
  return step != Step::kWouldBlock;
}

CallRunner::Step CallRunner::Dispatch(Call& call, bool may_block) {
  const std::shared_ptr<HostedRegion> hosted =
      server_.regions.Find(call.region);
  if (hosted == nullptr) [[unlikely]]
    return NotServing(call);
  if (!call.IsPermitted(hosted->table())) [[unlikely]] {
    return Step::kReplied;
  }
  if (!hosted->serving()) [[unlikely]] {
    absl::Status failure = hosted->failure();
    // These two come from its commit to meta, and say nothing of this call.
    const bool may_pass =
        server_.in_cluster &&
        (absl::IsAborted(failure) || absl::IsDeadlineExceeded(failure));
    return failure.ok() || may_pass
               ? NotServing(call)
               : Refuse(call, Outcome::kAnswered, std::move(failure));
  }
  hosted->CountRequest();
  if (std::holds_alternative<GetRequest>(call.request)) {
    return Get(call, *hosted, may_block);
  }
  if (std::holds_alternative<WriteRequest>(call.request)) {
    return Write(call, *hosted, may_block);
  }
  return Scan(call, hosted, may_block);
}

CallRunner::Step CallRunner::Get(Call& call, HostedRegion& hosted,
                                 bool may_block) {
  const auto& request = std::get<GetRequest>(call.request);
  if (!hosted.identity().range.Contains(request.row)) return NotServing(call);
  absl::Status status =
      hosted.region().Get(request, may_block, call.reply.cells);
  return status.ok() ? Answer(call) : Fail(call, hosted, std::move(status));
}

CallRunner::Step CallRunner::Write(Call& call, HostedRegion& hosted,
                                   bool may_block) {
  using Start = RegionWriter::Start;
  const auto& request = std::get<WriteRequest>(call.request);
  for (const RowMutation& row : request.rows) {
    if (!hosted.identity().range.Contains(row.row())) return NotServing(call);
  }
  if (!server_.HoldsLease()) [[unlikely]] {
    return Refuse(call, Outcome::kNotServing, LeaseLapsed());
  }
  Wal& wal = *hosted.lane().wal;
  if (absl::Status health = wal.health(); !health.ok()) {
    return Refuse(call, Outcome::kAnswered, std::move(health));
  }
  const absl::StatusOr<Admission::Cost> cost =
      call.region == kMetaRegion ? Admission::Cost()
                                 : admission_.Admit(hosted, request);
  if (!cost.ok()) return Refuse(call, Outcome::kBusy, cost.status());

  const absl::StatusOr<Start> start = hosted.region().writer().Write(
      request, may_block, [this, &call](WriteAnswer answer) {
        FinishWrite(call, std::move(answer));
      });
  if (!start.ok()) return Fail(call, hosted, start.status());
  switch (*start) {
    case Start::kQueued:
      break;
    case Start::kWouldBlock:
      return Step::kWouldBlock;
    case Start::kClosed:
      return NotServing(call);
    case Start::kNoRoom:
      return Refuse(call, Outcome::kBusy,
                    absl::ResourceExhaustedError(
                        "an older write of this client is still unanswered"));
  }
  admission_.Charge(*cost);
  maintenance_.NoteWrite(hosted);
  if (may_block) {
    wal.Commit(/*may_block=*/true);
  } else {
    wal.CommitSoon();
  }
  return Step::kLogging;
}

void CallRunner::FinishWrite(Call& call, WriteAnswer answer) const {
  call.reply.status = std::move(answer.status);
  call.reply.applied = answer.applied;
  call.reply.cells = std::move(answer.values);
  // A sync proves that the log is not fenced, but not every answer needs one.
  if (!server_.HoldsLease()) [[unlikely]] {
    call.reply = {Outcome::kLost, LeaseLapsed()};
  } else if (server_.in_cluster && !call.reply.status.ok() &&
             absl::IsDeadlineExceeded(call.reply.status)) [[unlikely]] {
    call.reply.outcome = Outcome::kLost;
  }
  call.Finish();
}

CallRunner::Step CallRunner::Scan(Call& call,
                                  const std::shared_ptr<HostedRegion>& hosted,
                                  bool may_block) {
  const auto& request = std::get<ScanRequest>(call.request);
  if (request.plan) {
    const KeyRange& range = request.plan->range;
    if (range.Intersect(hosted->identity().range) != range)
      return NotServing(call);
    return ReadPage(call, {hosted, hosted->region().NewScanner(*request.plan)},
                    may_block);
  }
  if (!request.close && !may_block) return Step::kWouldBlock;
  std::optional<OpenScanner> open = server_.scanners.Take(call);
  if (request.close) return Step::kReplied;
  // A busy scanner is hardly ever parked when the maintenance looks.
  if (!open || open->region != hosted || open->next_page != request.page ||
      open->MustYieldMemory()) {
    return Refuse(call, Outcome::kNotServing,
                  absl::UnavailableError("the server has dropped the scanner"));
  }
  return ReadPage(call, *std::move(open), may_block);
}

CallRunner::Step CallRunner::ReadPage(Call& call, OpenScanner open,
                                      bool may_block) {
  const std::shared_ptr<HostedRegion> hosted = open.region;
  open.shortages = hosted->lane().shortages;
  absl::Status status = server_.scanners.ReadPage(
      std::move(open), server_.tuning, may_block, call);
  return status.ok() ? Answer(call) : Fail(call, *hosted, std::move(status));
}

void CallRunner::RunInPool(Call& call) {
  const bool meta = call.region == kMetaRegion;
  ThreadPool& pool = meta ? meta_pool_
                     : std::holds_alternative<ScanRequest>(call.request)
                         ? scan_pool_
                         : row_pool_;
  {
    const MutexLock lock(mu_);
    if (stopped_) {
      NotServing(call);
    } else if (!meta && pooled_calls_ >= kMaxPooledCalls) {
      Refuse(call, Outcome::kBusy,
             absl::ResourceExhaustedError("too many calls are waiting"));
    } else {
      ++pooled_calls_;
      pool.Run([this, &call] {
        --pooled_calls_;
        Run(call, /*may_block=*/true);
      });
      return;
    }
  }
  call.Finish();
}

CallRunner::Step CallRunner::Answer(Call& call) const {
  if (server_.HoldsLease()) [[likely]] {
    return Step::kReplied;
  }
  return Refuse(call, Outcome::kNotServing, LeaseLapsed());
}

CallRunner::Step CallRunner::Refuse(Call& call, Outcome outcome,
                                    absl::Status why) const {
  if (server_.in_cluster && absl::IsUnavailable(why)) {
    outcome = Outcome::kNotServing;
  }
  call.reply = {outcome, std::move(why)};
  return Step::kReplied;
}

CallRunner::Step CallRunner::NotServing(Call& call) const {
  return Refuse(call, Outcome::kNotServing,
                absl::UnavailableError(absl::StrCat(
                    "region ", call.region, " is not being served here")));
}

CallRunner::Step CallRunner::Fail(Call& call, const HostedRegion& hosted,
                                  absl::Status status) const {
  if (IsWouldBlock(status)) {
    call.reply = {};
    return Step::kWouldBlock;
  }
  // Once a region has closed, its files may go at any time.
  if (!hosted.serving() || !server_.HoldsLease()) return NotServing(call);
  return Refuse(call, Outcome::kAnswered, std::move(status));
}

}  // namespace stoa
