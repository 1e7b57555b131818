#pragma once

#include <grpc/grpc.h>
#include <grpcpp/alarm.h>
#include <grpcpp/completion_queue.h>

#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "absl/functional/any_invocable.h"
#include "db/base/thread_pool.h"

namespace stoa::rpc {

using Continuation = absl::AnyInvocable<void(bool ok)>;

// The tag for an operation on a Poller's queue. `next` runs when it completes.
inline void* Then(Continuation next) {
  return new Continuation(std::move(next));
}

// The one thread of a completion queue. It reads the sockets and runs the
// continuations itself, where gRPC's callback API would change threads.
class Poller {
 public:
  Poller(std::string name, std::unique_ptr<grpc::CompletionQueue> queue)
      : queue_(std::move(queue)),
        thread_(StartThread(std::move(name), [this] { Run(); })) {
    // gRPC stays up until the process ends. Once a write has filled a socket,
    // its own shutdown waits up to ten seconds for an idle poll to time out.
    [[maybe_unused]] static const bool kept = (grpc_init(), true);
  }

  // Waits for the operations in progress. None may start from here on.
  ~Poller() {
    queue_->Shutdown();
    thread_.join();
  }

  grpc::CompletionQueue& queue() { return *queue_; }

  // Runs `task` on the poller's thread.
  void Post(absl::AnyInvocable<void()> task) {
    const auto alarm = std::make_shared<grpc::Alarm>();
    alarm->Set(queue_.get(), gpr_inf_past(GPR_CLOCK_MONOTONIC),
               Then([alarm, task = std::move(task)](bool) mutable { task(); }));
  }

 private:
  void Run() {
    void* tag = nullptr;
    bool ok = false;
    while (queue_->Next(&tag, &ok)) {
      const std::unique_ptr<Continuation> next(static_cast<Continuation*>(tag));
      (*next)(ok);
    }
  }

  const std::unique_ptr<grpc::CompletionQueue> queue_;
  std::thread thread_;
};

}  // namespace stoa::rpc
