#include "db/rpc/server_stream.h"

#include <grpcpp/impl/codegen/proto_utils.h>

#include <algorithm>
#include <utility>
#include <variant>

#include "db/base/cork.h"
#include "db/rpc/call_codec.h"
#include "db/rpc/poller.h"
#include "db/rpc/reply_message.h"
#include "db/rpc/secure_grpc.h"

namespace stoa::rpc {
namespace {

// Past either of these, no further call is submitted.
constexpr int kHeldCalls = 8192;
constexpr int64_t kHeldBytes = 32 << 20;
// The size of a get's reply is known only afterwards. Past this, all but small
// ones are dropped.
constexpr int64_t kOverdrawnBytes = 4 * kHeldBytes;
constexpr int64_t kSmallReplyBytes = kHeldBytes / kHeldCalls;
// Scans have a stream of their own, where a whole page is in nobody's way.
constexpr int64_t kScanPieceBytes = 4 << 20;
// What a reply is taken to cost besides its cells and its message.
constexpr int64_t kReplyOverheadBytes = 32;

}  // namespace

class ServerStream::ServedCall final : public Call {
 public:
  explicit ServedCall(std::shared_ptr<ServerStream> stream)
      : stream_(std::move(stream)) {}

  void Finish() override {
    const std::shared_ptr<ServerStream> stream = std::move(stream_);
    stream->OnFinished(std::unique_ptr<ServedCall>(this));
  }

  bool IsScan() const { return std::holds_alternative<ScanRequest>(request); }
  int64_t ReplyBytes() const {
    return kReplyOverheadBytes + std::ssize(reply.cells) +
           std::ssize(reply.status.message());
  }
  bool NeedsPieces() const { return reply.cells.size() > PieceBytes(); }

  void AddTo(v1::ReplyBatch& batch) {
    v1::Reply& added = *batch.add_replies();
    added.set_id(envelope.id);
    added.mutable_cells()->swap(reply.cells);
    EncodeReply(*this, added);
  }

  // Adds the reply for the next piece, and returns that reply's cells.
  grpc::Slice AddPieceTo(v1::ReplyBatch& batch) {
    if (!has_unsent()) unsent_ = ToSlice(std::move(reply.cells));
    const size_t bytes = std::min(PieceBytes(), unsent_.size());
    grpc::Slice piece = unsent_.sub(0, bytes);
    unsent_ = unsent_.sub(bytes, unsent_.size());
    v1::Reply& added = *batch.add_replies();
    added.set_id(envelope.id);
    added.set_bytes_to_come(unsent_.size());
    if (!has_unsent()) EncodeReply(*this, added);
    return piece;
  }
  bool has_unsent() const { return unsent_.size() > 0; }

  Envelope envelope;
  int64_t held_bytes = 0;

 private:
  size_t PieceBytes() const {
    return IsScan() ? kScanPieceBytes : kFullMessageBytes;
  }

  std::shared_ptr<ServerStream> stream_;
  grpc::Slice unsent_;
};

ServerStream::ServerStream(DataService& service) : service_(service) {}

ServerStream::~ServerStream() = default;

void ServerStream::Start(
    absl::StatusOr<std::shared_ptr<const auth::Ticket>> ticket) {
  if (!ticket.ok()) return End(ticket.status());
  ticket_ = *std::move(ticket);
  rpc_.Write(ToMessage(*replies_), Then([self = shared_from_this()](bool ok) {
               self->greeted_ = true;
               self->stopping_ |= !ok;
               self->Advance();
             }));
}

void ServerStream::Stop() {
  stopping_ = true;
  Advance();
}

void ServerStream::Advance() {
  if (!greeted_ || ended_) return;
  if (stopping_) {
    if (held_calls_ == 0)
      End(absl::UnavailableError("the server ended the stream"));
    return;
  }
  if (reading_) return;
  SubmitCalls();
  if (next_call_ < CallCount(*calls_) || !HasRoom()) return;
  // Its calls have been refused. The client's next stream shows the login anew.
  if (ticket_->lapsed()) return Stop();
  calls_.Recycle(std::exchange(batch_bytes_, 0));
  next_call_ = 0;
  reading_ = true;
  rpc_.Read(&*calls_, Then([self = shared_from_this()](bool ok) {
    self->reading_ = false;
    self->stopping_ |= !ok;
    self->Advance();
  }));
}

void ServerStream::End(const absl::Status& reason) {
  ended_ = true;
  rpc_.Finish(ToGrpc(reason), Then([self = shared_from_this()](bool) {}));
}

void ServerStream::SubmitCalls() {
  const Cork cork;
  while (next_call_ < CallCount(*calls_) && HasRoom()) {
    auto* call = new ServedCall(shared_from_this());  // Until its Finish.
    call->permit = ticket_.get();
    call->reply.status =
        TakeCall(*calls_, next_call_++, filters_, call->envelope, *call);
    batch_bytes_ += call->envelope.bytes;
    // A scan's page is counted in part before it is read.
    call->held_bytes =
        call->envelope.bytes + (call->IsScan() ? kFullMessageBytes : 0);
    held_bytes_ += call->held_bytes;
    ++held_calls_;
    if (call->reply.status.ok()) {
      service_.Submit(*call);
    } else {
      call->Finish();
    }
  }
}

bool ServerStream::HasRoom() const {
  return held_calls_ < kHeldCalls && held_bytes_ < kHeldBytes;
}

void ServerStream::OnFinished(std::unique_ptr<ServedCall> call) {
  if (held_bytes_ > kOverdrawnBytes && call->ReplyBytes() > kSmallReplyBytes &&
      std::holds_alternative<GetRequest>(call->request)) {
    const std::string dropped = std::move(call->reply.cells);
    call->reply = {.outcome = Outcome::kBusy,
                   .status = absl::ResourceExhaustedError(
                       "too many replies are waiting for this client")};
  }
  held_bytes_ += call->ReplyBytes();
  call->held_bytes += call->ReplyBytes();
  {
    const MutexLock lock(mu_);
    ready_.push_back(std::move(call));
    if (std::exchange(writing_, true)) return;
  }
  Cork::Defer([self = shared_from_this()] { self->Write(); });
}

// Returns false after giving up the writer's role.
bool ServerStream::TakeReadyCalls() {
  const MutexLock lock(mu_);
  for (int64_t bytes = 0; !ready_.empty() && bytes < kFullMessageBytes;
       ready_.pop_front()) {
    if (ready_.front()->NeedsPieces()) {
      in_pieces_.push_back(std::move(ready_.front()));
    } else {
      bytes += ready_.front()->ReplyBytes();
      sending_.push_back(std::move(ready_.front()));
    }
  }
  writing_ = !sending_.empty() || !in_pieces_.empty();
  return writing_;
}

// A message takes the small replies that are ready, and one piece of a large
// one. On a broken stream each write fails at once, which drops the replies.
void ServerStream::Write() {
  if (!TakeReadyCalls()) return;
  for (const auto& call : sending_) call->AddTo(*replies_);
  grpc::Slice piece;
  if (!in_pieces_.empty()) {
    piece = in_pieces_.front()->AddPieceTo(*replies_);
    if (!in_pieces_.front()->has_unsent()) {
      sending_.push_back(std::move(in_pieces_.front()));
      in_pieces_.pop_front();
    }
  }
  const grpc::ByteBuffer message = ToMessage(*replies_, std::move(piece));
  replies_.Recycle(replies_->GetCachedSize());
  rpc_.Write(message, Then([self = shared_from_this()](bool ok) {
               self->OnWritten(ok);
             }));
}

void ServerStream::OnWritten(bool ok) {
  int64_t bytes = 0;
  for (const auto& call : sending_) bytes += call->held_bytes;
  held_bytes_ -= bytes;
  held_calls_ -= static_cast<int>(sending_.size());
  sending_.clear();
  stopping_ |= !ok;
  Write();
  Advance();
}

}  // namespace stoa::rpc
