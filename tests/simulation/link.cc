#include "tests/simulation/link.h"

#include <variant>

namespace stoa::simulation {

// Deletes itself.
class Link::Relay final : public Call {
 public:
  Relay(Link& link, Call& original) : link_(link), original_(original) {
    region = original.region;
    request = original.request;
    sender_waits = original.sender_waits;
    if (IsWrite()) ++link_.writes_in_flight_;
  }

  void Finish() override {
    // After a lost reply, the client reports any error as an unknown outcome.
    if (link_.CanLoseReplies() && reply.status.ok() &&
        ++link_.replies_ % link_.loss_period_ == 0) {
      reply = {Outcome::kLost, absl::UnavailableError("the reply was lost")};
    }
    if (IsWrite()) --link_.writes_in_flight_;
    Call& original = original_;
    original.reply = std::move(reply);
    delete this;
    original.Finish();
  }

 private:
  bool IsWrite() const { return std::holds_alternative<WriteRequest>(request); }

  Link& link_;
  Call& original_;
};

void Link::Submit(Call& call) {
  node_->MetaServer().Submit(*new Relay(*this, call));
}

}  // namespace stoa::simulation
