#include "tests/api/faulty_transport.h"

#include <array>
#include <utility>

#include "db/base/check.h"
#include "db/base/latch.h"
#include "tests/support/eventually.h"

namespace stoa::test {
namespace {

void Fail(Call& call, Outcome outcome) {
  call.reply = {outcome, absl::UnavailableError("the network failed")};
  call.Finish();
}

}  // namespace

// A copy of a call, whose reply goes elsewhere.
class FaultyTransport::Relay final : public Call {
 public:
  Relay(const Call& original, absl::AnyInvocable<void(Reply&)> then)
      : then_(std::move(then)) {
    region = original.region;
    request = original.request;
  }

  void Finish() override {
    then_(reply);
    delete this;
  }

 private:
  absl::AnyInvocable<void(Reply&)> then_;
};

void FaultyTransport::Line::Pass(Call& call) {
  const std::shared_ptr<Transport> server = network_.server();
  if (server == nullptr) {
    Fail(call, Outcome::kNotSent);
    return;
  }
  (address_.empty() ? server->MetaServer() : server->Server(address_))
      .Submit(*new Relay(call, [this, &call](Reply& reply) {
        if (network_.severed_) return Fail(call, Outcome::kLost);
        call.reply = std::move(reply);
        call.Finish();
      }));
}

void FaultyTransport::Line::Submit(Call& call) {
  const auto lose = [&call](auto&&...) { Fail(call, Outcome::kLost); };
  switch (address_.empty() ? Fault::kNone : network_.NextFault()) {
    case Fault::kNone:
      return Pass(call);
    case Fault::kDropRequest:
      return lose();
    case Fault::kDropReply:
      return Pass(*new Relay(call, lose));
    case Fault::kDuplicateRequest:
      Pass(*new Relay(call, [](Reply&) {}));
      return Pass(call);
    case Fault::kDelayRequest: {
      const auto ran = std::make_shared<Latch>();
      network_.Delay([this, ran, late = new Relay(call, [ran](Reply&) {
                                   ran->CountDown();
                                 })] {
        Pass(*late);
        ran->Wait();
      });
      return lose();
    }
    case Fault::kDropReplyLater:
      return Pass(
          *new Relay(call, [this, lose](Reply&) { network_.Delay(lose); }));
  }
}

void FaultyTransport::Attach(const std::shared_ptr<Transport>& server) {
  // Lines copy this outer pointer, so its count is of their use alone.
  std::shared_ptr<Transport> own;
  if (server != nullptr) {
    own = {std::make_shared<std::shared_ptr<Transport>>(server), server.get()};
  }
  {
    const MutexLock lock(mu_);
    server_.swap(own);
    if (server != nullptr) severed_ = false;
  }
  STOA_CHECK(Eventually([&] { return own.use_count() <= 1; }));
}

void FaultyTransport::Script(std::deque<Fault> faults) {
  const MutexLock lock(mu_);
  script_ = std::move(faults);
}

void FaultyTransport::Randomize(uint32_t seed, int one_in) {
  const MutexLock lock(mu_);
  random_.seed(seed);
  one_in_ = one_in;
}

size_t FaultyTransport::delayed() const {
  const MutexLock lock(mu_);
  return delayed_.size();
}

void FaultyTransport::DeliverDelayed() {
  std::vector<absl::AnyInvocable<void()>> deliveries;
  {
    const MutexLock lock(mu_);
    deliveries.swap(delayed_);
  }
  for (auto& deliver : deliveries) deliver();
}

int64_t FaultyTransport::calls() const {
  const MutexLock lock(mu_);
  return calls_;
}

int64_t FaultyTransport::faults() const {
  const MutexLock lock(mu_);
  return faults_;
}

DataService& FaultyTransport::Server(absl::string_view address) {
  const std::string key(address);
  const MutexLock lock(mu_);
  return lines_.try_emplace(key, *this, key).first->second;
}

std::shared_ptr<Transport> FaultyTransport::server() const {
  const MutexLock lock(mu_);
  return server_;
}

Fault FaultyTransport::NextFault() {
  constexpr std::array kRandomFaults = {Fault::kDropRequest, Fault::kDropReply,
                                        Fault::kDuplicateRequest};
  const MutexLock lock(mu_);
  Fault fault = Fault::kNone;
  if (!script_.empty()) {
    fault = script_.front();
    script_.pop_front();
  } else if (one_in_ > 0 && random_() % one_in_ == 0) {
    fault = kRandomFaults[random_() % kRandomFaults.size()];
  }
  ++calls_;
  if (fault != Fault::kNone) ++faults_;
  return fault;
}

void FaultyTransport::Delay(absl::AnyInvocable<void()> delivery) {
  const MutexLock lock(mu_);
  delayed_.push_back(std::move(delivery));
}

}  // namespace stoa::test
