#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/async_stream.h>
#include <grpcpp/support/byte_buffer.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "db/auth/ticket.h"
#include "db/base/mutex.h"
#include "db/protocol/data_service.h"
#include "db/rpc/model_codec.h"
#include "db/rpc/wire.h"
#include "stoa/v1/calls.pb.h"

namespace stoa::rpc {

// The server's end of one Regions.Exchange. It submits calls on its poller's
// thread, and stops reading while it holds too many of them or too many bytes.
// Whichever thread finishes a call sends the replies that are ready, unless a
// message is on its way already. Its operations and calls keep it alive.
class ServerStream : public std::enable_shared_from_this<ServerStream> {
 public:
  using Rpc = grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, v1::CallBatch>;

  explicit ServerStream(DataService& service);
  ~ServerStream();

  // For gRPC to bind to a client.
  grpc::ServerContext& context() { return context_; }
  Rpc& rpc() { return rpc_; }

  // The rest is for the poller's thread.
  // Without a ticket, it ends at once with the reason.
  void Start(absl::StatusOr<std::shared_ptr<const auth::Ticket>> ticket);
  // Takes no more calls, and ends once those that it has are answered.
  void Stop();

 private:
  class ServedCall;

  void Advance();
  void End(const absl::Status& reason);
  void SubmitCalls();
  bool HasRoom() const;

  void OnFinished(std::unique_ptr<ServedCall> call) ABSL_LOCKS_EXCLUDED(mu_);
  void Write() ABSL_LOCKS_EXCLUDED(mu_);
  bool TakeReadyCalls() ABSL_LOCKS_EXCLUDED(mu_);
  void OnWritten(bool ok);

  DataService& service_;
  grpc::ServerContext context_;
  Rpc rpc_{&context_};
  // Of the requests and replies of the calls that are held.
  std::atomic<int64_t> held_bytes_ = 0;

  // The poller's.
  std::shared_ptr<const auth::Ticket> ticket_;
  Reused<v1::CallBatch> calls_;
  int next_call_ = 0;  // In calls_.
  int64_t batch_bytes_ = 0;
  int held_calls_ = 0;  // From Submit until the reply is written.
  bool greeted_ = false;
  bool reading_ = false;
  bool stopping_ = false;
  bool ended_ = false;
  FilterCache filters_;

  Mutex mu_;
  bool writing_ ABSL_GUARDED_BY(mu_) = false;
  std::deque<std::unique_ptr<ServedCall>> ready_ ABSL_GUARDED_BY(mu_);

  // These belong to the thread that set writing_, then to the poller.
  std::vector<std::unique_ptr<ServedCall>> sending_;
  std::deque<std::unique_ptr<ServedCall>> in_pieces_;
  Reused<v1::ReplyBatch> replies_;
};

}  // namespace stoa::rpc
