#pragma once

#include <grpcpp/generic/generic_stub.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "db/base/mutex.h"
#include "db/protocol/data_service.h"
#include "db/rpc/wire.h"
#include "stoa/v1/calls.pb.h"

namespace stoa::rpc {

// The client's end of Regions.Exchange: sends whatever calls are waiting in one
// message. When its stream breaks it fails every call that it holds, and the
// next call opens another. Thread-safe.
//
// One thread at a time is the writer, from setting `writing_` until it finds
// nothing to send; the role passes to the poller with each message. The poller
// does all reading.
class Lane {
 public:
  // `server` is for error messages. `queue` is a Poller's.
  Lane(std::string server, std::string authorization,
       std::shared_ptr<grpc::ChannelInterface> channel,
       grpc::CompletionQueue& queue);

  void Submit(Call& call) ABSL_LOCKS_EXCLUDED(mu_);

  // Fails every call, now and later, with an error; OK lets them pass again.
  void Refuse(const absl::Status& reason) ABSL_LOCKS_EXCLUDED(mu_);

  // Refuses, and waits until no operation is left. The lane must still outlive
  // its Poller.
  void Close() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  enum class State : uint8_t {
    kIdle,     // There is no stream.
    kOpening,  // Nothing is sent before the server has greeted us.
    kOpen,
    kBroken,  // Waits for the writer to leave, then for gRPC's reason.
  };

  // Replies are parsed here, to tell a bad message from the stream's end.
  using Stub = grpc::TemplatedGenericStub<v1::CallBatch, grpc::ByteBuffer>;
  struct Stream {
    grpc::ClientContext context;
    std::unique_ptr<
        grpc::ClientAsyncReaderWriter<v1::CallBatch, grpc::ByteBuffer>>
        rpc;
    grpc::ByteBuffer received;
    grpc::Status status;
    absl::Status violation;  // Set if we hung up on a bad message.
  };

  void Open() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  void Read();
  void OnRead(bool ok) ABSL_LOCKS_EXCLUDED(mu_);
  absl::Status FinishCalls(v1::ReplyBatch& batch) ABSL_LOCKS_EXCLUDED(mu_);

  void Write() ABSL_LOCKS_EXCLUDED(mu_);
  bool TakeWaitingCalls() ABSL_LOCKS_EXCLUDED(mu_);
  bool EncodeAndSend() ABSL_LOCKS_EXCLUDED(mu_);

  void AskForReason() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  void FailCalls() ABSL_LOCKS_EXCLUDED(mu_);

  const std::string server_;
  const std::string authorization_;
  Stub stub_;
  grpc::CompletionQueue& queue_;

  Mutex mu_;
  CondVar idle_;
  State state_ ABSL_GUARDED_BY(mu_) = State::kIdle;
  bool writing_ ABSL_GUARDED_BY(mu_) = false;
  absl::Status refusal_ ABSL_GUARDED_BY(mu_);
  std::deque<Call*> waiting_ ABSL_GUARDED_BY(mu_);
  absl::flat_hash_map<uint64_t, Call*> sent_ ABSL_GUARDED_BY(mu_);
  // Replaced under mu_, while there is no reader and no writer.
  std::unique_ptr<Stream> stream_;

  // The writer's.
  uint64_t next_id_ = 0;
  std::vector<Call*> sending_;
  Reused<v1::CallBatch> calls_;

  // The poller's.
  std::vector<Call*> answered_;
  Reused<v1::ReplyBatch> replies_;
};

}  // namespace stoa::rpc
