#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include "db/protocol/transport.h"

namespace stoa::simulation {

// Stands between a client and a node, as a network does. It may lose the reply
// to a call that has worked, so that the client must send the call again.
class Link final : public Transport, private DataService {
 public:
  // Loses one reply in so many, or with 0 none.
  Link(std::shared_ptr<Transport> node, int loss_period)
      : loss_period_(loss_period), node_(std::move(node)) {}

  // Including those that the client has given up.
  int writes_in_flight() const { return writes_in_flight_; }

  DataService& MetaServer() override { return node_->MetaServer(); }
  DataService& Server(absl::string_view /*the only one*/) override {
    return *this;
  }
  Admin& admin() override { return node_->admin(); }
  bool CanLoseReplies() const override { return loss_period_ > 0; }

 private:
  class Relay;

  void Submit(Call& call) override;

  const int loss_period_;
  std::atomic<int64_t> replies_ = 0;
  std::atomic<int> writes_in_flight_ = 0;
  const std::shared_ptr<Transport> node_;
};

}  // namespace stoa::simulation
