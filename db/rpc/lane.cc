#include "db/rpc/lane.h"

#include <grpcpp/impl/codegen/proto_utils.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "db/base/cork.h"
#include "db/rpc/call_codec.h"
#include "db/rpc/client_login.h"
#include "db/rpc/poller.h"
#include "stoa/status.h"

namespace stoa::rpc {
namespace {

// If all of a busy client's calls went in one message, client and server would
// take turns instead of working at the same time. So a message takes a share of
// them, but enough to pay for itself.
constexpr size_t kMessagesInFlight = 4;
constexpr size_t kWorthwhileCalls = 64;

void Fail(Call& call, Outcome outcome, absl::Status status) {
  call.reply = {.outcome = outcome, .status = std::move(status)};
  call.Finish();
}

void AddCells(v1::Reply& from, std::string& cells) {
  if (cells.empty()) {
    cells.swap(*from.mutable_cells());
  } else {
    cells += from.cells();
  }
  if (from.bytes_to_come() > 0) {
    cells.reserve(cells.size() +
                  std::min<uint64_t>(from.bytes_to_come(), limits::kRowBytes));
  }
}

}  // namespace

Lane::Lane(std::string server, std::string authorization,
           std::shared_ptr<grpc::ChannelInterface> channel,
           grpc::CompletionQueue& queue)
    : server_(std::move(server)),
      authorization_(std::move(authorization)),
      stub_(std::move(channel)),
      queue_(queue) {}

void Lane::Submit(Call& call) {
  absl::Status refusal;
  {
    const MutexLock lock(mu_);
    refusal = refusal_;
    if (refusal.ok()) {
      waiting_.push_back(&call);
      if (state_ == State::kIdle) Open();
      if (state_ != State::kOpen || std::exchange(writing_, true)) return;
    }
  }
  if (refusal.ok()) {
    Cork::Defer([this] { Write(); });
  } else {
    Fail(call, Outcome::kNotSent, std::move(refusal));
  }
}

void Lane::Refuse(const absl::Status& reason) {
  const MutexLock lock(mu_);
  refusal_ = reason;
  if (!reason.ok() && stream_) stream_->context.TryCancel();
}

void Lane::Close() {
  Cork::Release();  // This thread may be the writer.
  Refuse(absl::UnavailableError(
      absl::StrCat("the connection to ", server_, " is closed")));
  const MutexLock lock(mu_);
  while (state_ != State::kIdle) idle_.Wait(mu_);
}

void Lane::Open() {
  state_ = State::kOpening;
  stream_ = std::make_unique<Stream>();
  ShowLogin(authorization_, stream_->context);
  stream_->rpc = stub_.PrepareCall(&stream_->context,
                                   "/stoa.v1.Regions/Exchange", &queue_);
  stream_->rpc->StartCall(
      Then([this](bool ok) { ok ? Read() : OnRead(/*ok=*/false); }));
}

void Lane::Read() {
  stream_->rpc->Read(&stream_->received, Then([this](bool ok) { OnRead(ok); }));
}

void Lane::OnRead(bool ok) {
  if (!ok) {
    const MutexLock lock(mu_);
    state_ = State::kBroken;
    if (!writing_) AskForReason();
    return;
  }
  if (stream_->violation.ok()) {
    const auto bytes = static_cast<int64_t>(stream_->received.Length());
    const bool parsed = grpc::SerializationTraits<v1::ReplyBatch>::Deserialize(
                            &stream_->received, &*replies_)
                            .ok();
    stream_->violation = parsed ? FinishCalls(*replies_)
                                : absl::InternalError("it does not parse");
    replies_.Recycle(bytes);
    if (!stream_->violation.ok()) stream_->context.TryCancel();
  }
  Read();
}

absl::Status Lane::FinishCalls(v1::ReplyBatch& batch) {
  const Cork cork;
  absl::Status violation;
  bool greeted = false;
  answered_.clear();
  {
    const MutexLock lock(mu_);
    greeted = state_ == State::kOpening;
    state_ = State::kOpen;
    writing_ |= greeted;
    for (const v1::Reply& reply : batch.replies()) {
      const auto found = sent_.find(reply.id());
      if (found == sent_.end()) {
        violation = absl::InternalError("it answers no call");
        break;
      }
      answered_.push_back(found->second);
      if (reply.bytes_to_come() == 0) sent_.erase(found);
    }
  }
  if (greeted) Cork::Defer([this] { Write(); });

  auto reply = batch.mutable_replies()->begin();
  for (Call* call : answered_) {
    v1::Reply& from = *reply++;
    AddCells(from, call->reply.cells);
    if (from.bytes_to_come() > 0) continue;
    if (const absl::Status bad = DecodeReply(from, *call); bad.ok()) {
      call->Finish();
    } else {
      Fail(*call, Outcome::kLost,
           absl::InternalError(absl::StrCat("a bad reply from ", server_, ": ",
                                            bad.message())));
    }
  }
  return violation;
}

void Lane::Write() {
  while (TakeWaitingCalls() && !EncodeAndSend()) {
  }
}

// Returns false after giving up the writer's role.
bool Lane::TakeWaitingCalls() {
  const MutexLock lock(mu_);
  if (state_ == State::kBroken || waiting_.empty()) {
    writing_ = false;
    if (state_ == State::kBroken) AskForReason();
    return false;
  }
  const size_t share = std::max(
      kWorthwhileCalls, (waiting_.size() + sent_.size()) / kMessagesInFlight);
  const auto end = waiting_.begin() +
                   static_cast<ptrdiff_t>(std::min(share, waiting_.size()));
  sending_.assign(waiting_.begin(), end);
  waiting_.erase(waiting_.begin(), end);
  return true;
}

// Returns true after passing the writer's role on to the poller.
bool Lane::EncodeAndSend() {
  int64_t bytes = 0;
  auto end = sending_.begin();
  while (end != sending_.end() && bytes < kFullMessageBytes) {
    const uint64_t id = next_id_ + (end - sending_.begin());
    const absl::StatusOr<int64_t> added = AddCall(**end, id, *calls_);
    if (added.ok()) {
      bytes += *added;
      ++end;
    } else {
      Fail(**end, Outcome::kAnswered, added.status());
      end = sending_.erase(end);
    }
  }
  bool send = false;
  {
    const MutexLock lock(mu_);
    if (state_ == State::kBroken) end = sending_.begin();
    send = end != sending_.begin();
    for (auto call = sending_.begin(); call != end; ++call) {
      sent_.emplace(next_id_++, *call);
    }
    waiting_.insert(waiting_.begin(), end, sending_.end());
  }
  if (!send) {
    calls_.Recycle(bytes);
    return false;
  }
  // If this fails, so does the read.
  stream_->rpc->Write(*calls_, Then([this, bytes](bool) {
    calls_.Recycle(bytes);
    Write();
  }));
  return true;
}

void Lane::AskForReason() {
  stream_->rpc->Finish(&stream_->status, Then([this](bool) { FailCalls(); }));
}

void Lane::FailCalls() {
  std::unique_ptr<Stream> stream;
  std::deque<Call*> unsent;
  absl::flat_hash_map<uint64_t, Call*> lost;
  {
    const MutexLock lock(mu_);
    stream.swap(stream_);
    unsent.swap(waiting_);
    lost.swap(sent_);
    state_ = State::kIdle;
    idle_.NotifyAll();
  }
  const absl::Status reason = absl::UnavailableError(
      stream->violation.ok()
          ? stream->status.error_message()
          : absl::StrCat("a bad message: ", stream->violation.message()));
  const absl::Status why_lost =
      WithContext(reason, absl::StrCat("lost the connection to ", server_));
  const absl::Status why_unsent =
      WithContext(reason, absl::StrCat("cannot reach ", server_));
  const Cork cork;
  for (const auto& [id, call] : lost) Fail(*call, Outcome::kLost, why_lost);
  const absl::Status ending = FromGrpc(stream->status);
  for (Call* call : unsent) {
    if (IsLoginRefused(ending)) {
      Fail(*call, Outcome::kAnswered, WithContext(ending, server_));
    } else {
      Fail(*call, Outcome::kNotSent, why_unsent);
    }
  }
}

}  // namespace stoa::rpc
