#include "db/rpc/doorman.h"

#include <utility>

#include "absl/strings/match.h"
#include "db/rpc/secure_grpc.h"
#include "stoa/status.h"

namespace stoa::rpc {
namespace {

constexpr int kThreads = 32;
constexpr int kMostWaiting = 4096;

bool IsOwner(const grpc::ServerContext& context) {
  return absl::StartsWith(context.peer(), "unix:");
}

}  // namespace

Doorman::Doorman(Database database, auth::GateOptions options)
    : gate_(auth::Gate::New(std::move(database), std::move(options))),
      pool_("stoa-logins", kThreads) {}

absl::StatusOr<User> Doorman::Admit(const grpc::ServerContext& context) {
  if (IsOwner(context)) return User::Unrestricted();
  STOA_ASSIGN_OR_RETURN(const auth::Proof proof, ProofOf(context));
  return gate_->Admit(proof);
}

void Doorman::Issue(const grpc::ServerContext& context,
                    absl::AnyInvocable<void(TicketOr)> done) {
  absl::StatusOr<auth::Proof> proof = ProofOf(context);
  if (IsOwner(context)) {
    done(owners_ticket_);
  } else if (!proof.ok()) {
    done(proof.status());
  } else if (!gate_->NeedsAccounts(*proof)) {
    // Servers must not queue behind logins that wait for those very servers.
    done(gate_->Issue(*proof));
  } else if (waiting_ >= kMostWaiting) {
    done(absl::UnavailableError("too many logins are waiting"));
  } else {
    ++waiting_;
    pool_.Run(
        [this, proof = *std::move(proof), done = std::move(done)]() mutable {
          done(gate_->Issue(proof));
          --waiting_;
        });
  }
}

}  // namespace stoa::rpc
