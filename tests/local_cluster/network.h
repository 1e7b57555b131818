#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "db/base/mutex.h"
#include "db/base/thread_pool.h"
#include "db/protocol/data_service.h"
#include "db/regionserver/region_server.h"
#include "tests/local_cluster/life.h"

namespace stoa::test {

struct Message {
  std::string caller;
  std::string server;
  // "get", "write", "scan" or "follow", with " meta" after it for that region;
  // or the name of a method of RegionHost.
  std::string what;
  bool is_reply = false;
};

enum class Fate : uint8_t { kDeliver, kLose, kHold };

// Carries calls to region servers, each on a thread of its own. Thread-safe.
class Network {
 public:
  // Asked about each call and each reply. Null delivers them all.
  void Intercept(std::function<Fate(const Message&)> judge);
  int held() const;
  // Delivers or loses the messages that are held now.
  void Release(Fate fate);

  // Both must last until Shutdown has returned.
  void Listen(const Life& life, RegionServer& server);
  // Loses the calls to that address that are under way, and refuses new ones.
  // Those that have arrived still run.
  void HangUp(const std::string& address);
  // Loses what is held, and waits for the calls that are running.
  void Shutdown();

  // Never blocks. `done` gets kAnswered after `work`, or else kNotSent or
  // kLost, and then `work` may be running or yet to run.
  void Send(const Life& caller, const std::string& address, std::string what,
            std::function<void(RegionServer&)> work,
            std::function<void(Outcome)> done);

 private:
  struct Listener {
    const Life* life = nullptr;
    RegionServer* server = nullptr;
  };
  struct Exchange {
    Message message;
    std::function<void(Outcome)> done;
  };
  using ExchangePtr = std::shared_ptr<Exchange>;

  Outcome Carry(const Life& caller, Listener listener, Message message,
                const std::function<void(RegionServer&)>& work);
  bool Arrives(const Message& message) ABSL_LOCKS_EXCLUDED(mu_);
  // Only the first outcome counts.
  void End(const ExchangePtr& exchange, Outcome outcome)
      ABSL_LOCKS_EXCLUDED(mu_);

  mutable Mutex mu_;
  CondVar released_;
  std::map<std::string, Listener> listeners_ ABSL_GUARDED_BY(mu_);
  std::set<ExchangePtr> open_ ABSL_GUARDED_BY(mu_);
  std::function<Fate(const Message&)> judge_ ABSL_GUARDED_BY(mu_);
  std::vector<Fate*> held_ ABSL_GUARDED_BY(mu_);
  ThreadPool threads_{"network", 4096};
};

}  // namespace stoa::test
