#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "db/coord/lease.h"

namespace stoa {

// One run of a region server.
struct ServerId {
  std::string name;     // Never used again. Empty stands for no server.
  std::string address;  // For Transport::Server.

  bool operator==(const ServerId&) const = default;
};

struct LiveServer {
  ServerId id;
  bool draining = false;  // It wants to give up its regions, and takes none.
};

// A region server's place in the cluster. Destroying it ends the lease, and
// then the registration. Thread-safe.
class Membership {
 public:
  virtual ~Membership() = default;

  // It may lapse and hold again, until the membership is lost.
  virtual const Lease& lease() const = 0;
  // For good: the server must stop, and join again under another name.
  virtual bool lost() const = 0;

  // These two never wait. Others see the change soon.
  virtual void SetDraining(bool draining) = 0;
  // Says that this server has meta. The highest epoch counts.
  virtual void AnnounceMeta(uint64_t epoch) = 0;
};

// A master's place in the queue, which it takes anew after a loss. Destroying
// it lets the next one in. Thread-safe.
class Candidacy {
 public:
  virtual ~Candidacy() = default;

  // 0 while it stands by; otherwise a number that changes with each win. A
  // paused master may not know that it has lost, so this protects no write.
  virtual uint64_t term() const = 0;
};

// Ends a subscription, after the call in progress.
class Subscription {
 public:
  virtual ~Subscription() = default;
};

// Knows who is alive and who leads. Nothing durable rests on it. Thread-safe;
// only Join waits. It must outlive what it returns.
class Coordinator {
 public:
  virtual ~Coordinator() = default;

  // The server's log folder must exist by then.
  virtual absl::StatusOr<std::unique_ptr<Membership>> Join(
      const ServerId& server) = 0;
  virtual std::unique_ptr<Candidacy> Campaign(const std::string& address) = 0;

  // As last seen, sorted by name. Never one for which HasStopped was true.
  virtual std::vector<LiveServer> LiveServers() const = 0;
  // True only once the server's lease has ended for good. A server can be
  // missing from LiveServers for a while before that.
  virtual bool HasStopped(const std::string& server_name) = 0;

  // As last seen; empty if there is none.
  virtual std::string MasterAddress() const = 0;
  virtual std::string MetaAddress() const = 0;

  // Calls `changed` whenever an answer above, or one of a Membership or a
  // Candidacy, may have changed. It must not block or call the coordinator.
  virtual std::unique_ptr<Subscription> Subscribe(
      std::function<void()> changed) = 0;
};

}  // namespace stoa
