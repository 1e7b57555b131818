#pragma once

#include <cstddef>
#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/any_invocable.h"
#include "absl/strings/string_view.h"
#include "db/base/mutex.h"
#include "db/client/call_window.h"
#include "db/client/client.h"
#include "db/client/intrusive_list.h"
#include "stoa/buffered_writer.h"

namespace stoa {

// Sends mutations concurrently, but those of one row in the order given: each
// waits for the earlier ones, unless they all only increment. Thread-safe.
//
// A write with an unknown outcome may still land, and would then undo a later
// one. So the row's later mutations are refused, until the next Drain.
class WriteQueue {
 public:
  // Gets each mutation's tag, row and final reply, on any thread.
  using Done =
      absl::AnyInvocable<void(size_t tag, absl::string_view row, Reply&) const>;

  // Drain it before it is destroyed.
  WriteQueue(const Destination& table, const BufferedWriterOptions& options,
             Done done);

  // Blocks while the queue is full. `deadline` is an Uptime().
  void Add(RowMutation&& mutation, absl::Duration deadline, size_t tag)
      ABSL_LOCKS_EXCLUDED(mu_);

  // Waits for everything added so far.
  void Drain() ABSL_LOCKS_EXCLUDED(mu_);

 private:
  class Write;
  struct Waiter : IntrusiveList<Waiter>::Link {};

  // The unfinished writes of one row.
  struct Lane {
    bool Admits(const Write& write) const;
    void Admit(Write& write);

    int running = 0;
    bool only_increments = false;  // Of those that are running.
    bool in_doubt = false;
    IntrusiveList<Waiter> waiting;
  };

  void OnDone(Write& write, Reply& reply) ABSL_LOCKS_EXCLUDED(mu_);

  const Destination table_;
  const CallOptions options_;
  const Done done_;
  CallWindow window_;
  Mutex mu_;
  // By the row's hash, which spares a copy of each key. Rows that collide are
  // merely ordered as one.
  absl::flat_hash_map<size_t, Lane> lanes_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa
