#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>

#include "absl/container/node_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "db/engine/memstore/memstore.h"
#include "db/engine/write/write_answer.h"
#include "db/model/requests.h"

namespace stoa {

// The hidden family whose files hold a region's retry records.
inline constexpr absl::string_view kRetryFamily = ".retry";

// The answers that a region's clients may still ask for again. Not thread-safe.
class RetryRecords {
 public:
  enum class Finding : uint8_t {
    kNew,
    kRepeat,    // `answer` has been set to the first one.
    kFinished,  // The client has left the call behind: this is a stray copy.
    kNoRoom,    // New, but the client must first finish its oldest call.
  };

  Finding Find(const CallId& call, WriteAnswer& answer) const;

  void Add(const CallId& call, absl::string_view row, const WriteAnswer& answer,
           int64_t now_ms);

  // Forgets the clients that have been silent for longer than any call lasts.
  void Expire(int64_t now_ms);
  static bool IsExpired(int64_t last_seen_ms, int64_t now_ms);

  // Everything, as cells of kRetryFamily; and the way back, a cell at a time.
  // The cells of several regions may be loaded together, in any order.
  std::unique_ptr<MemStore> Save() const;
  absl::Status Load(Cell cell);

 private:
  struct Record {
    uint64_t number = 0;
    std::string row;
    WriteAnswer answer;

    int64_t ByteSize() const;
  };

  struct Client {
    uint64_t oldest_open = 0;
    int64_t last_seen_ms = 0;
    int64_t bytes = 0;
    std::deque<Record> records;  // By number. Never empty.

    std::deque<Record>::const_iterator LowerBound(uint64_t number) const;
    void Advance(uint64_t mark, int64_t now_ms);
  };

  absl::node_hash_map<uint64_t, Client> clients_;
};

}  // namespace stoa
