#include "db/client/call_ids.h"

#include <random>

namespace stoa {
namespace {

uint64_t RandomClient() {
  std::random_device entropy;
  return std::uniform_int_distribution<uint64_t>(1)(entropy);
}

}  // namespace

CallIds::CallIds() : client_(RandomClient()) {}

CallId CallIds::Open(Ticket& ticket) {
  const MutexLock lock(mu_);
  tickets_.Open(ticket);
  return {client_, ticket.number, tickets_.oldest_open()};
}

void CallIds::Close(Ticket& ticket) {
  const MutexLock lock(mu_);
  tickets_.Close(ticket);
}

}  // namespace stoa
