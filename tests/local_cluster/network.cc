#include "tests/local_cluster/network.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace stoa::test {

void Network::Intercept(std::function<Fate(const Message&)> judge) {
  const MutexLock lock(mu_);
  judge_ = std::move(judge);
}

int Network::held() const {
  const MutexLock lock(mu_);
  return static_cast<int>(held_.size());
}

void Network::Release(Fate fate) {
  const MutexLock lock(mu_);
  for (Fate* const held : std::exchange(held_, {})) *held = fate;
  released_.NotifyAll();
}

void Network::Listen(const Life& life, RegionServer& server) {
  const MutexLock lock(mu_);
  listeners_[life.address()] = {&life, &server};
}

void Network::HangUp(const std::string& address) {
  const MutexLock lock(mu_);
  listeners_.erase(address);
  for (const ExchangePtr& exchange : open_) {
    if (exchange->message.server != address) continue;
    threads_.Run([this, exchange] { End(exchange, Outcome::kLost); });
  }
}

void Network::Shutdown() {
  Intercept(nullptr);
  Release(Fate::kLose);
  threads_.Shutdown();
}

void Network::Send(const Life& caller, const std::string& address,
                   std::string what, std::function<void(RegionServer&)> work,
                   std::function<void(Outcome)> done) {
  const auto exchange = std::make_shared<Exchange>(
      Exchange{{caller.address(), address, std::move(what)}, std::move(done)});
  {
    const MutexLock lock(mu_);
    if (const auto found = listeners_.find(address);
        found != listeners_.end()) {
      open_.insert(exchange);
      threads_.Run([this, &caller, listener = found->second, exchange,
                    work = std::move(work)] {
        End(exchange, Carry(caller, listener, exchange->message, work));
      });
      return;
    }
  }
  exchange->done(Outcome::kNotSent);
}

Outcome Network::Carry(const Life& caller, Listener listener, Message message,
                       const std::function<void(RegionServer&)>& work) {
  if (!caller.MayTake(absl::StrCat(message.what, " to ", message.server))) {
    return Outcome::kNotSent;
  }
  if (!Arrives(message) || !listener.life->MayLook()) return Outcome::kLost;
  work(*listener.server);
  message.is_reply = true;
  const bool answered =
      listener.life->MayTake(
          absl::StrCat("answer ", message.what, " from ", message.caller)) &&
      Arrives(message) && caller.MayLook();
  return answered ? Outcome::kAnswered : Outcome::kLost;
}

bool Network::Arrives(const Message& message) {
  const MutexLock lock(mu_);
  Fate fate = judge_ ? judge_(message) : Fate::kDeliver;
  if (fate == Fate::kHold) held_.push_back(&fate);
  while (fate == Fate::kHold) released_.Wait(mu_);
  return fate == Fate::kDeliver;
}

void Network::End(const ExchangePtr& exchange, Outcome outcome) {
  {
    const MutexLock lock(mu_);
    if (open_.erase(exchange) == 0) return;
  }
  exchange->done(outcome);
}

}  // namespace stoa::test
