#include "db/coord/local_coordinator.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace stoa {

class LocalCoordinator::Member final : public Membership {
 public:
  Member(LocalCoordinator& coordinator, ServerId id)
      : coordinator_(coordinator), server_{std::move(id)} {
    coordinator_.Change([this](State& state) {
      if (state.stopped.contains(server_.id.name)) return;
      lease_.SetEnd(Lease::kForever);
      state.members.push_back(this);
    });
  }
  ~Member() override {
    coordinator_.Change([this](State& state) { Leave(state); });
  }

  const Lease& lease() const override { return lease_; }
  bool lost() const override { return !lease_.Holds(); }

  void SetDraining(bool draining) override {
    coordinator_.Change(
        [&](State& /*locked*/) { server_.draining = draining; });
  }

  void AnnounceMeta(uint64_t epoch) override {
    coordinator_.Change([&](State& state) {
      if (epoch < state.meta_epoch) return;
      state.meta_epoch = epoch;
      state.meta_address = server_.id.address;
    });
  }

  // These two need the coordinator's lock.
  const LiveServer& server() const { return server_; }
  void Leave(State& state) {
    lease_.SetEnd(0);
    std::erase(state.members, this);
  }

 private:
  LocalCoordinator& coordinator_;
  LiveServer server_;
  Lease lease_;
};

class LocalCoordinator::Candidate final : public Candidacy {
 public:
  Candidate(LocalCoordinator& coordinator, std::string address)
      : coordinator_(coordinator), address_(std::move(address)) {
    coordinator_.Change([this](State& state) { state.queue.push_back(this); });
  }
  ~Candidate() override {
    coordinator_.Change(
        [this](State& state) { std::erase(state.queue, this); });
  }

  uint64_t term() const override { return term_; }
  void set_term(uint64_t term) { term_ = term; }
  const std::string& address() const { return address_; }

 private:
  LocalCoordinator& coordinator_;
  const std::string address_;
  std::atomic<uint64_t> term_ = 0;
};

absl::StatusOr<std::unique_ptr<Membership>> LocalCoordinator::Join(
    const ServerId& server) {
  auto member = std::make_unique<Member>(*this, server);
  if (member->lost()) return absl::AbortedError("that name counts as stopped");
  return member;
}

std::unique_ptr<Candidacy> LocalCoordinator::Campaign(
    const std::string& address) {
  return std::make_unique<Candidate>(*this, address);
}

std::vector<LiveServer> LocalCoordinator::LiveServers() const {
  const MutexLock lock(mu_);
  std::vector<LiveServer> servers;
  servers.reserve(state_.members.size());
  for (const Member* member : state_.members) {
    servers.push_back(member->server());
  }
  std::ranges::sort(servers, {},
                    [](const LiveServer& server) { return server.id.name; });
  return servers;
}

bool LocalCoordinator::HasStopped(const std::string& server_name) {
  const MutexLock lock(mu_);
  for (const Member* member : state_.members) {
    if (member->server().id.name == server_name) return false;
  }
  state_.stopped.insert(server_name);
  return true;
}

std::string LocalCoordinator::MasterAddress() const {
  const MutexLock lock(mu_);
  return state_.queue.empty() ? "" : state_.queue[0]->address();
}

std::string LocalCoordinator::MetaAddress() const {
  const MutexLock lock(mu_);
  return state_.meta_address;
}

void LocalCoordinator::Expire(const std::string& address) {
  Change([&](State& state) {
    for (Member* member : std::vector(state.members)) {
      if (member->server().id.address == address) member->Leave(state);
    }
    std::ranges::stable_partition(state.queue, [&](Candidate* candidate) {
      if (candidate->address() != address) return true;
      candidate->set_term(0);
      return false;
    });
  });
}

void LocalCoordinator::Change(absl::FunctionRef<void(State&)> change) {
  {
    const MutexLock lock(mu_);
    change(state_);
    if (!state_.queue.empty() && state_.queue[0]->term() == 0) {
      state_.queue[0]->set_term(++terms_);
    }
  }
  subscribers_.Notify();
}

}  // namespace stoa
