#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "db/base/mutex.h"
#include "db/base/thread_pool.h"
#include "db/protocol/data_service.h"
#include "db/regionserver/replica/recent_writes.h"
#include "db/regionserver/server_state.h"

namespace stoa {

// A primary's side of replication. It holds each secondary's FollowRequest
// until there is news, and keeps the files that secondaries read from being
// removed. Thread-safe.
class Feed : public std::enable_shared_from_this<Feed> {
 public:
  // What the feeds of one server share. Close them all before it goes.
  struct Shared {
    const ServerState& server;
    std::shared_ptr<RecentWrites::Memory> memory;
    ThreadPool senders{"feed", 2};
    ThreadPool flushers{"feed-flush", 2};
  };

  // The region must have come to serve.
  Feed(Shared& shared, std::shared_ptr<HostedRegion> hosted);

  const HostedRegion& hosted() const { return *hosted_; }

  // Takes the secondaries that meta names. Others are refused, and what was
  // kept for them is let go.
  void Admit(const std::vector<ServerId>& secondaries) ABSL_LOCKS_EXCLUDED(mu_);

  // Takes a FollowRequest, as DataService::Submit does.
  void Submit(Call& call) ABSL_LOCKS_EXCLUDED(mu_);

  // Answers the calls that have news, or have waited for a heartbeat's time.
  // Writes prompt this; flushes and compactions wait for a regular call.
  void Serve() ABSL_LOCKS_EXCLUDED(mu_);

  // Refuses every call from now on. The pools get no more work from it.
  void Close() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  // The region's files at one moment. They stay on disk while this lasts.
  struct FileSet {
    uint64_t version = 0;
    std::shared_ptr<const RegionSchema> schema;
    Sequence flushed = 0;
    StoreFiles files;
  };
  using Pin = std::shared_ptr<const FileSet>;

  struct Follower {
    Sequence position = 0;
    Call* waiting = nullptr;
    absl::Duration waiting_since;  // An Uptime.

    // It may still read what the last primary left to this one.
    Pin inherited;
    Pin last_sent;
    std::vector<Pin> in_use;
  };

  void NoteProgress(const FollowRequest& request, Follower& follower) const;
  void RefreshFiles() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  // Fills in the reply to the waiting call, or returns false to hold it.
  bool Answer(Follower& follower, absl::Duration now, Sequence visible)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);
  void ServeSoon();
  void FlushSoon() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_);

  Shared& shared_;
  const std::shared_ptr<HostedRegion> hosted_;
  const std::shared_ptr<RecentWrites> writes_;

  Mutex mu_;  // No writer takes it.
  bool closed_ ABSL_GUARDED_BY(mu_) = false;
  std::map<std::string, Follower> followers_ ABSL_GUARDED_BY(mu_);
  std::weak_ptr<const RegionView> view_seen_ ABSL_GUARDED_BY(mu_);
  Pin files_ ABSL_GUARDED_BY(mu_);
  absl::Duration next_flush_ ABSL_GUARDED_BY(mu_);  // An Uptime.
};

}  // namespace stoa
