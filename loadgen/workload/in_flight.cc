#include "loadgen/workload/in_flight.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

namespace stoa::loadgen {
namespace {

// After this many inline completions in a row a chain gives up its thread,
// which may be one of the database's, and lets the other chains have a turn.
constexpr int kCallsPerTurn = 64;

class Chain;

// The chains that wait for a thread.
class TurnQueue {
 public:
  explicit TurnQueue(size_t chains) : unfinished_(chains) {}

  void Push(Chain& chain) {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(&chain);
    changed_.notify_one();
  }
  void MarkFinished() {
    const std::lock_guard lock(mutex_);
    if (--unfinished_ == 0) changed_.notify_all();
  }
  // Null once every chain has finished.
  Chain* Pop() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !waiting_.empty() || unfinished_ == 0; });
    if (waiting_.empty()) return nullptr;
    Chain* chain = waiting_.front();
    waiting_.pop_front();
    return chain;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Chain*> waiting_;
  size_t unfinished_;
};

class alignas(64) Chain final : public Completion {
 public:
  Chain(Store& store, Caller& caller, TurnQueue& queue)
      : store_(store), caller_(caller), queue_(queue) {}

  void TakeTurn() {
    caller_.RestartClock();
    Continue();
  }

  void Complete(const Outcome& outcome) override {
    caller_.End(outcome);
    if (ArriveSecond()) Continue();
  }

 private:
  void Continue() {
    for (int calls = 0; calls < kCallsPerTurn; ++calls) {
      if (caller_.finished()) return queue_.MarkFinished();
      arrived_.store(false, std::memory_order_relaxed);
      store_.Start(caller_.Begin(), *this);
      if (!ArriveSecond()) return;
    }
    queue_.Push(*this);
  }

  // Start's return and Complete come in either order. The second goes on with
  // the chain, so that calls which complete inline loop instead of recursing.
  bool ArriveSecond() {
    return arrived_.exchange(true, std::memory_order_acq_rel);
  }

  Store& store_;
  Caller& caller_;
  TurnQueue& queue_;
  std::atomic<bool> arrived_ = false;
};

}  // namespace

void KeepInFlight(Store& store, absl::Span<Caller> callers, int threads) {
  TurnQueue queue(callers.size());
  std::deque<Chain> chains;
  for (Caller& caller : callers) {
    queue.Push(chains.emplace_back(store, caller, queue));
  }
  std::vector<std::jthread> workers(threads);
  for (std::jthread& worker : workers) {
    worker = std::jthread([&queue] {
      while (Chain* chain = queue.Pop()) chain->TakeTurn();
    });
  }
}

}  // namespace stoa::loadgen
