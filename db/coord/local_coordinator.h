#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "db/base/mutex.h"
#include "db/coord/coordinator.h"
#include "db/coord/subscribers.h"

namespace stoa {

// For masters and servers that share one process. Leases last until they are
// given up or taken away.
class LocalCoordinator final : public Coordinator {
 public:
  absl::StatusOr<std::unique_ptr<Membership>> Join(
      const ServerId& server) override;
  std::unique_ptr<Candidacy> Campaign(const std::string& address) override;
  std::vector<LiveServer> LiveServers() const override;
  bool HasStopped(const std::string& server_name) override;
  std::string MasterAddress() const override;
  std::string MetaAddress() const override;
  std::unique_ptr<Subscription> Subscribe(
      std::function<void()> changed) override {
    return subscribers_.Add(std::move(changed));
  }

  // Ends the session of whoever has that address: a server is lost, and a
  // master goes to the back of the queue.
  void Expire(const std::string& address);

 private:
  class Member;
  class Candidate;

  struct State {
    std::vector<Member*> members;
    std::vector<Candidate*> queue;
    std::set<std::string> stopped;  // Names that can no longer join.
    uint64_t meta_epoch = 0;
    std::string meta_address;
  };

  // Makes the change under the lock, and tells the subscribers.
  void Change(absl::FunctionRef<void(State&)> change) ABSL_LOCKS_EXCLUDED(mu_);

  mutable Mutex mu_;
  State state_ ABSL_GUARDED_BY(mu_);
  uint64_t terms_ ABSL_GUARDED_BY(mu_) = 0;
  Subscribers subscribers_;
};

}  // namespace stoa
