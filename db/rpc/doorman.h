#pragma once

#include <grpcpp/server_context.h>

#include <atomic>
#include <memory>

#include "absl/functional/any_invocable.h"
#include "db/auth/gate.h"
#include "db/auth/ticket.h"
#include "db/base/thread_pool.h"

namespace stoa::rpc {

// Says who is calling a database server. Whoever reaches its Unix socket owns
// its files, and needs no login. Thread-safe.
class Doorman {
 public:
  using TicketOr = absl::StatusOr<std::shared_ptr<const auth::Ticket>>;

  Doorman(Database database, auth::GateOptions options);

  // Blocks.
  absl::StatusOr<User> Admit(const grpc::ServerContext& context);
  // Never blocks, if `requires_login` does not. `done` runs on any thread.
  void Issue(const grpc::ServerContext& context,
             absl::AnyInvocable<void(TicketOr)> done);

 private:
  const std::unique_ptr<auth::Gate> gate_;
  const std::shared_ptr<const auth::Ticket> owners_ticket_ =
      std::make_shared<auth::Ticket>(User::Unrestricted());
  std::atomic<int> waiting_ = 0;
  ThreadPool pool_;
};

}  // namespace stoa::rpc
