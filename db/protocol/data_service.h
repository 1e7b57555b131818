#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "db/model/requests.h"

namespace stoa {

// Calls name a replica by its region's id with its number in the top byte. So
// the primary, which is replica 0, has the region's own id.
inline constexpr int kReplicaShift = 56;
constexpr RegionId ReplicaId(RegionId region, uint64_t replica) {
  return region | replica << kReplicaShift;
}
constexpr uint64_t ReplicaOf(RegionId id) { return id >> kReplicaShift; }
constexpr RegionId PrimaryOf(RegionId id) {
  return id ^ ReplicaId(0, ReplicaOf(id));
}

// Asks for the next page of a scan. The server keeps a scanner, with its read
// point, between pages, until the state is no longer kMore, a page fails, or
// its lease ends.
struct ScanRequest {
  // Opens a scanner. Without it, `scanner` names an open one.
  std::optional<ScanPlan> plan;
  uint64_t scanner = 0;
  // Counts from 0. A scanner that expects another page number is gone: it
  // cannot repeat a page whose reply was lost.
  uint64_t page = 0;
  // The page ends at the first chance after this size; the server caps it.
  int64_t page_bytes = 1 << 20;
  // Drops the scanner instead.
  bool close = false;
};

// A secondary asks its primary's server for news, under its own ReplicaId. The
// call is held until there are some, or for a fraction of a second.
struct FollowRequest {
  std::string server;  // The name of the secondary's.
  // It has all writes up to `position` of the primary with this epoch.
  uint64_t epoch = 0;
  uint64_t position = 0;
  // The lists of files from that primary that it still reads, oldest first.
  std::vector<uint64_t> file_versions;
  bool has_room = true;      // For more writes.
  bool wants_flush = false;  // To free its memory.
};

// What became of a call, and so what its sender does next.
enum class Outcome : uint8_t {
  kAnswered,  // The status is final.
  // Not run: the server lacks the region, the row or the scanner. Locate again.
  kNotServing,
  kBusy,     // Not run: the server is overloaded. Try again later.
  kNotSent,  // Not run: the server could not be reached.
  kLost,     // It may have run. Send it again with the same CallId.
};

struct Reply {
  Outcome outcome = Outcome::kAnswered;
  absl::Status status;  // Says why, for every outcome but kAnswered with OK.
  // The bytes of a well-formed CellBlock; for a FollowRequest, of an update.
  std::string cells;
  bool applied = true;  // For a write: whether its conditions held.
  uint64_t scanner = 0;
  ScanProgress progress;
  std::optional<absl::Duration> staleness;  // As in TimelineRow.
};

using Request =
    std::variant<GetRequest, WriteRequest, ScanRequest, FollowRequest>;

class Call;

// Says which calls a sender may make.
class Permit {
 public:
  // `table` is that of the call's region. Never blocks.
  virtual absl::Status Check(const Call& call,
                             absl::string_view table) const = 0;

 protected:
  ~Permit() = default;
};

// One operation on its way. The sender owns it, and leaves it alone from Submit
// until Finish. Services do not change the request.
class Call {
 public:
  RegionId region = 0;
  Request request;
  // Set if the sending thread does nothing but wait for this call, so that a
  // service in the same process may block on it instead of changing threads.
  bool sender_waits = false;
  // Set by a front. A region server asks it before it runs the call.
  const Permit* permit = nullptr;
  Reply reply;

  // If not, `reply` says why.
  bool IsPermitted(absl::string_view table) {
    if (permit == nullptr) return true;
    reply.status = permit->Check(*this, table);
    return reply.status.ok();
  }

  // Called exactly once for each Submit, with `reply` filled in, on any thread,
  // perhaps before Submit returns, and with no lock held. Must not block. May
  // submit calls, and may destroy this one.
  virtual void Finish() = 0;

 protected:
  ~Call() = default;
};

// A region server, or the way to one. Thread-safe.
class DataService {
 public:
  virtual ~DataService() = default;

  // `call.reply` must be in its default state. Never blocks, unless the sender
  // waits. Calls are independent: each finishes when it can, in any order, and
  // calls submitted under one Cork share messages and log syncs.
  virtual void Submit(Call& call) = 0;
};

// Stands in for the owner of a region that has none.
DataService& NoServer();

// Submits a call and waits for it, with no retry.
Reply CallAndWait(DataService& service, RegionId region, Request request);

}  // namespace stoa
