#include "db/regionserver/replica/secondary.h"

#include <utility>
#include <variant>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "db/base/clock.h"
#include "db/engine/read/row_reader.h"
#include "db/model/request_limits.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// The share of the secondaries' memory at which the larger ones ask for a
// flush.
constexpr double kFlushShare = 0.6;

// Unlike Uptime, it counts the time that the host was suspended.
absl::Duration Now() { return absl::Nanoseconds(Lease::Now()); }

absl::Status OutOfRange() {
  return absl::UnavailableError("the rows lie in another region");
}

}  // namespace

void Secondary::Inbox::Post(absl::AnyInvocable<void()> task) {
  const MutexLock lock(mu_);
  if (!closed_) pool_.Run(std::move(task));
}

void Secondary::Inbox::Close() {
  {
    const MutexLock lock(mu_);
    closed_ = true;
  }
  pool_.Shutdown();
}

struct Secondary::FollowCall final : Call {
  void Finish() override {
    const std::shared_ptr<Inbox> to = std::move(inbox);
    to->Post([call = std::unique_ptr<FollowCall>(this)] {
      if (const auto secondary = call->sender.lock()) secondary->Receive(*call);
    });
  }

  std::shared_ptr<Inbox> inbox;
  std::weak_ptr<Secondary> sender;
  uint64_t number = 0;
  absl::Duration sent_at;
};

Secondary::Secondary(Shared& shared, std::string table, RegionId id,
                     KeyRange range)
    : shared_(shared),
      table_(std::move(table)),
      id_(id),
      range_(std::move(range)),
      mirror_(shared.server.engine, shared.budget),
      scanners_(absl::HashOf(shared.server_name, id, Lease::Now())) {
  ++shared_.count;
}

void Secondary::SetPrimary(const RegionRecord& record) {
  const MutexLock lock(mu_);
  primary_address_ = record.place.owner.address;
  // The last primary may be paused, and never answer.
  if (std::exchange(primary_epoch_, record.version.epoch) !=
          record.version.epoch &&
      step_ == Step::kAsking) {
    step_ = Step::kIdle;
  }
}

void Secondary::Tend() {
  Ask();
  std::shared_ptr<const RegionView> view;
  {
    const MutexLock lock(mu_);
    view = shown_.view;
  }
  const absl::Duration expired = Uptime() - shared_.server.tuning.scanner_lease;
  scanners_.DropIf([&](const OpenScanner& open) {
    return open.parked_at < expired ||
           (!mirror_.HasRoom() && &open.scanner->view() != view.get());
  });
}

void Secondary::Ask() {
  std::unique_ptr<FollowCall> call;
  std::string address;
  {
    const MutexLock lock(mu_);
    if (step_ != Step::kIdle || primary_address_.empty()) return;
    step_ = Step::kAsking;
    address = primary_address_;
    call = std::make_unique<FollowCall>();
    call->number = ++calls_made_;
    call->request = FollowRequest{.server = shared_.server_name,
                                  .epoch = mirror_.epoch(),
                                  .position = mirror_.position(),
                                  .file_versions = mirror_.FileVersionsInUse(),
                                  .has_room = mirror_.HasRoom(),
                                  .wants_flush = IsShortOfMemory()};
  }
  call->region = id_;
  call->inbox = shared_.inbox;
  call->sender = weak_from_this();
  call->sent_at = Now();
  shared_.peers.Server(address).Submit(*call.release());
}

bool Secondary::IsShortOfMemory() const {
  const MemoryBudget& budget = shared_.budget;
  return !mirror_.HasRoom() ||
         (budget.used_share() > kFlushShare &&
          mirror_.memory_bytes() >= budget.used_bytes() / shared_.count);
}

void Secondary::Receive(const FollowCall& call) {
  {
    const MutexLock lock(mu_);
    if (step_ != Step::kAsking || call.number != calls_made_) return;
    step_ = Step::kApplying;
  }
  const absl::Status status = Apply(call);
  {
    const MutexLock lock(mu_);
    step_ = Step::kIdle;
    trouble_ = status;
  }
  if (status.ok()) Ask();
}

absl::Status Secondary::Apply(const FollowCall& call) {
  STOA_RETURN_IF_ERROR(call.reply.status);
  STOA_ASSIGN_OR_RETURN(const ReplicaUpdate update,
                        ReplicaUpdate::Decode(call.reply.cells));
  const uint64_t epoch_before = mirror_.epoch();
  STOA_RETURN_IF_ERROR(mirror_.Apply(update));
  if (mirror_.epoch() != epoch_before) goal_.reset();

  const Mark newest{update.visible, call.sent_at + update.held};
  std::optional<Mark> reached;
  if (mirror_.position() >= newest.sequence) {
    reached = newest;
    goal_.reset();
  } else if (!goal_ || mirror_.position() >= goal_->sequence) {
    reached = std::exchange(goal_, newest);
  }

  Shown next{mirror_.view(), mirror_.position()};  // Freed outside the lock.
  const MutexLock lock(mu_);
  // Until it reaches a mark, the replica that it succeeds may have been ahead.
  if (!reached && shown_.view == nullptr) return absl::OkStatus();
  next.as_of = reached ? reached->time : shown_.as_of;
  std::swap(shown_, next);
  return absl::OkStatus();
}

bool Secondary::Read(Call& call, bool may_block) {
  if (!call.IsPermitted(table_)) return true;
  Shown shown;
  {
    const MutexLock lock(mu_);
    shown = shown_;
  }
  call.reply.staleness = Now() - shown.as_of;
  absl::Status status = shown.view == nullptr
                            ? absl::UnavailableError("it is catching up")
                        : std::holds_alternative<GetRequest>(call.request)
                            ? Get(call, shown, may_block)
                            : Scan(call, shown, may_block);
  if (IsWouldBlock(status)) {
    call.reply = {};
    return false;
  }
  // Once the lease has ended, another server may be this replica.
  if (!shared_.server.HoldsLease()) {
    status = absl::UnavailableError("its server has lost touch with ZooKeeper");
  }
  // A file can be gone if the primary has changed, until the next update.
  if (absl::IsUnavailable(status) || absl::IsNotFound(status) ||
      absl::IsDataLoss(status)) {
    call.reply = {Outcome::kNotServing,
                  absl::UnavailableError(
                      absl::StrCat("replica ", ReplicaOf(id_), " of region ",
                                   PrimaryOf(id_), ": ", status.message()))};
  } else if (!status.ok()) {
    call.reply = {Outcome::kAnswered, std::move(status)};
  }
  return true;
}

absl::Status Secondary::Get(Call& call, const Shown& shown,
                            bool may_block) const {
  const auto& request = std::get<GetRequest>(call.request);
  STOA_RETURN_IF_ERROR(CheckRowKey(request.row));
  if (!range_.Contains(request.row)) return OutOfRange();
  const EngineContext& engine = shared_.server.engine;
  ReadContext reading{.may_block = may_block};
  return ReadRow(*shown.view, {shown.position, engine.clock.NowMillis()},
                 request.row, request.cells, request.exists_only, engine.mob,
                 reading, call.reply.cells);
}

absl::Status Secondary::Scan(Call& call, const Shown& shown, bool may_block) {
  const auto& request = std::get<ScanRequest>(call.request);
  const EngineContext& engine = shared_.server.engine;
  std::optional<OpenScanner> open;
  if (request.plan) {
    const KeyRange& range = request.plan->range;
    if (range.Intersect(range_) != range) return OutOfRange();
    open.emplace().scanner = std::make_unique<Scanner>(
        *request.plan, shown.view,
        ReadPoint{shown.position, engine.clock.NowMillis()}, engine.mob);
  } else {
    if (!request.close && !may_block) return WouldBlock();
    open = scanners_.Take(call);
    if (request.close) return absl::OkStatus();
    if (!open || open->next_page != request.page) {
      return absl::UnavailableError("it has dropped the scanner");
    }
  }
  return scanners_.ReadPage(*std::move(open), engine.tuning, may_block, call);
}

RegionReport Secondary::Report() const {
  const MutexLock lock(mu_);
  RegionReport report{.tenure = {id_, primary_epoch_}};
  if (!trouble_.ok()) {
    report.problem =
        absl::StrCat("it cannot follow its primary: ", trouble_.message());
  } else if (shown_.view == nullptr) {
    report.problem = "it is catching up";
  }
  return report;
}

}  // namespace stoa
