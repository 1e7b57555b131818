#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "db/model/requests.h"

namespace stoa {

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
  std::string cells;    // The bytes of a well-formed CellBlock.
  bool applied = true;  // For a write: whether its conditions held.
  uint64_t scanner = 0;
  ScanProgress progress;
};

using Request = std::variant<GetRequest, WriteRequest, ScanRequest>;

// One operation on its way. The sender owns it, and leaves it alone from Submit
// until Finish. Services do not change the request.
class Call {
 public:
  RegionId region = 0;
  Request request;
  // Set if the sending thread does nothing but wait for this call, so that a
  // service in the same process may block on it instead of changing threads.
  bool sender_waits = false;
  Reply reply;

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
