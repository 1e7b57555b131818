#pragma once

#include <atomic>
#include <functional>
#include <utility>

#include "db/client/call_ids.h"
#include "db/protocol/data_service.h"

namespace stoa {

// How masters and region servers call meta: it follows meta through a move or a
// recovery, and applies each write once. Submit blocks. Thread-safe.
class MetaLink final : public DataService {
 public:
  // `find` is asked before each attempt.
  explicit MetaLink(std::function<DataService&()> find)
      : find_(std::move(find)) {}

  void Submit(Call& call) override;

  // From now on, each call gets one attempt.
  void StopRetrying() { retrying_ = false; }

 private:
  const std::function<DataService&()> find_;
  CallIds ids_;
  std::atomic<bool> retrying_ = true;
};

}  // namespace stoa
