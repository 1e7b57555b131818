#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "db/base/mutex.h"
#include "db/protocol/transport.h"

namespace stoa::test {

enum class Fault : uint8_t {
  kNone,
  kDropRequest,
  kDropReply,
  kDuplicateRequest,  // It runs twice, and the second reply arrives.
  // The sender hears of a loss, and the request arrives at DeliverDelayed.
  kDelayRequest,
  // It runs, and the sender hears of a loss at DeliverDelayed.
  kDropReplyLater,
};

// A bad network in front of a server that can be replaced. Calls to meta pass
// unharmed. Thread-safe.
class FaultyTransport final : public Transport {
 public:
  // With no server, calls are kNotSent. Returns once the old one is let go.
  void Attach(const std::shared_ptr<Transport>& server);
  // Loses every reply until another server is attached, as a power cut does.
  void Sever() { severed_ = true; }

  // For the next calls, one each.
  void Script(std::deque<Fault> faults);
  // After the script, one call in `one_in` is dropped, loses its reply or is
  // duplicated. 0 means none.
  void Randomize(uint32_t seed, int one_in);

  size_t delayed() const;
  // Returns when the delayed requests have run.
  void DeliverDelayed();

  int64_t calls() const;
  int64_t faults() const;

  DataService& MetaServer() override { return meta_; }
  DataService& Server(absl::string_view address) override;
  Admin& admin() override { return server()->admin(); }
  bool CanLoseReplies() const override { return true; }

 private:
  class Relay;

  class Line final : public DataService {
   public:
    // An empty address stands for the meta server.
    Line(FaultyTransport& network, std::string address)
        : network_(network), address_(std::move(address)) {}

    void Submit(Call& call) override;
    // With no fault.
    void Pass(Call& call);

   private:
    FaultyTransport& network_;
    const std::string address_;
  };

  std::shared_ptr<Transport> server() const;
  Fault NextFault();
  void Delay(absl::AnyInvocable<void()> delivery);

  Line meta_{*this, ""};
  std::atomic<bool> severed_ = false;
  mutable Mutex mu_;
  std::shared_ptr<Transport> server_ ABSL_GUARDED_BY(mu_);
  std::map<std::string, Line> lines_ ABSL_GUARDED_BY(mu_);
  std::deque<Fault> script_ ABSL_GUARDED_BY(mu_);
  std::mt19937 random_ ABSL_GUARDED_BY(mu_);
  int one_in_ ABSL_GUARDED_BY(mu_) = 0;
  std::vector<absl::AnyInvocable<void()>> delayed_ ABSL_GUARDED_BY(mu_);
  int64_t calls_ ABSL_GUARDED_BY(mu_) = 0;
  int64_t faults_ ABSL_GUARDED_BY(mu_) = 0;
};

}  // namespace stoa::test
