#pragma once

#include <cstdint>

#include "db/client/intrusive_list.h"

namespace stoa {

// Stays in place while it is open.
struct Ticket : IntrusiveList<Ticket>::Link {
  uint64_t number = 0;
};

// Numbers pieces of work from 1, and knows the oldest that is unfinished, in
// constant time. Not thread-safe.
class Tickets {
 public:
  void Open(Ticket& ticket) {
    ticket.number = next_++;
    open_.PushBack(ticket);
  }
  void Close(Ticket& ticket) { open_.Remove(ticket); }

  uint64_t next() const { return next_; }
  // Every lower number is closed.
  uint64_t oldest_open() const {
    return open_.front() != nullptr ? open_.front()->number : next_;
  }

 private:
  uint64_t next_ = 1;
  IntrusiveList<Ticket> open_;
};

}  // namespace stoa
