#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "db/base/mutex.h"
#include "db/coord/zookeeper/address.h"
#include "db/coord/zookeeper/timing.h"

struct _zhandle;

namespace stoa::zk {

// Each call fills in what it learns.
struct Znode {
  // Tells a znode from an earlier one of its path, even across a wipe.
  using Birth = std::pair<int64_t, int64_t>;

  std::string path;
  std::string data;
  std::vector<std::string> children;
  Birth birth;
  int32_t writes = 0;
  uint32_t child_changes = 0;  // Creations and removals.
  int64_t owner = 0;           // The session of an ephemeral znode.
  uint64_t connection = 0;     // The one that answered.
};

// One ZooKeeper session, which the library moves from server to server. Paths
// are relative to the base znode. Thread-safe.
class Session {
 public:
  struct State {
    // 0 while there is none. No two in a process have the same number.
    uint64_t connection = 0;
    bool ended = false;
    int64_t id = 0;
    absl::Duration timeout;  // As granted, once it has connected.
    int64_t since = 0;       // When it was opened, connected or cut off.
  };
  struct Event {
    bool removed = false;
    uint64_t connection = 0;
  };
  // Both run on the library's thread, and must not block.
  struct Listener {
    std::function<void()> state_changed;
    std::function<void()> watch_fired;
  };

  // Does not wait for a connection.
  static absl::StatusOr<std::shared_ptr<Session>> Open(const Address& address,
                                                       absl::Duration timeout,
                                                       Listener listener);
  Session(const Address& address, absl::Duration timeout, Listener listener);
  ~Session() { End(); }

  State state() const ABSL_LOCKS_EXCLUDED(mu_);
  // The watches that have fired, by path. A call returns only after the events
  // that came before its answer can be taken.
  std::map<std::string, Event> TakeEvents() ABSL_LOCKS_EXCLUDED(mu_);
  // Fails the calls in progress. The listener is not called afterwards.
  void End() ABSL_LOCKS_EXCLUDED(mu_, handle_mu_);

 private:
  friend class Znodes;
  struct Call;
  using Send = absl::FunctionRef<int(_zhandle*, const char* path, Call*)>;

  static void OnEvent(_zhandle* handle, int type, int state, const char* path,
                      void* context);
  absl::StatusOr<Znode> Run(const std::string& path, const Patience& patience,
                            Send send) ABSL_LOCKS_EXCLUDED(mu_, handle_mu_);

  const std::string base_;
  const bool has_password_;
  const Listener listener_;

  Mutex handle_mu_;  // Never taken on the library's threads.
  _zhandle* handle_ ABSL_GUARDED_BY(handle_mu_) = nullptr;

  mutable Mutex mu_;
  CondVar answered_;
  State state_ ABSL_GUARDED_BY(mu_);
  std::map<std::string, Event> events_ ABSL_GUARDED_BY(mu_);
};

// Blocking calls in a session. NOT_FOUND and ALREADY_EXISTS speak of the znode.
// After UNAVAILABLE a write may or may not have happened.
class Znodes {
 public:
  enum class Watch : uint8_t { kNo, kYes };
  enum class Kind : uint8_t { kPersistent, kEphemeral, kEphemeralSequential };

  Znodes(std::shared_ptr<Session> session, const Patience& patience)
      : session_(std::move(session)), patience_(patience) {}

  Session& session() const { return *session_; }

  absl::StatusOr<Znode> Get(const std::string& path, Watch watch = Watch::kNo);
  absl::StatusOr<Znode> List(const std::string& path, Watch watch = Watch::kNo);
  absl::StatusOr<Znode> Set(const std::string& path, const std::string& data);
  absl::StatusOr<Znode> Create(const std::string& path, const std::string& data,
                               Kind kind);
  // As Create, but the znode may be there already.
  absl::Status Ensure(const std::string& path, const std::string& data,
                      Kind kind);
  // Creates the base znode and those above it.
  absl::Status EnsureBase();
  // Gives a znode the ACL that Create would, which takes the right to. An empty
  // path is the base znode.
  absl::Status Claim(const std::string& path);
  // The znode may be gone already.
  absl::Status Remove(const std::string& path);
  // Later reads see all that was written before this call.
  absl::Status Sync();

 private:
  std::string Absolute(const std::string& path) const;
  absl::StatusOr<Znode> CreateAbsolute(const std::string& path,
                                       const std::string& data, Kind kind,
                                       int others_rights);

  const std::shared_ptr<Session> session_;
  const Patience& patience_;
};

}  // namespace stoa::zk
