#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "db/base/mutex.h"
#include "db/catalog/locate.h"
#include "db/protocol/transport.h"
#include "stoa/database.h"

namespace stoa::test {

// What a FakeServer does with one call.
struct Step {
  Outcome outcome = Outcome::kAnswered;
  absl::Status status;
  bool hold = false;  // Keeps the call until the test releases it.
};

inline Step Hold() { return {.hold = true}; }
inline Step Setback(Outcome outcome) {
  return {outcome, absl::UnavailableError("the scripted cause")};
}

// Follows a script, and remembers what it was sent. Thread-safe.
class FakeServer final : public DataService {
 public:
  struct Seen {
    RegionId region = 0;
    Request request;
    bool sender_waits = false;
  };

  ~FakeServer() override { ReleaseAll(); }

  void Submit(Call& call) override;

  // The next calls get `steps`, and all later ones `then`.
  void Script(std::deque<Step> steps, Step then = {});
  // Fills in the reply of a call whose step is OK. Runs under a lock.
  void AnswerWith(std::function<void(Call&)> answer);

  // Finishes the held call with that index, in order of arrival.
  void Release(size_t index, const Step& step = {});
  void ReleaseAll();

  size_t held() const;
  size_t calls() const;
  std::vector<Seen> seen() const;

 private:
  void Complete(Call& call, const Step& step);

  mutable Mutex mu_;
  std::deque<Step> steps_;
  Step then_;
  std::function<void(Call&)> answer_;
  std::vector<Call*> held_;
  std::vector<Seen> seen_;
};

// One table on one server. Regions are numbered from `first_region`.
class FakeTransport final : public Transport {
 public:
  FakeTransport();

  void SetRegions(const std::vector<std::string>& split_keys,
                  RegionId first_region = 10, const std::string& owner = "a");

  DataService& MetaServer() override { return meta; }
  DataService& Server(absl::string_view /*address*/) override { return server; }
  Admin& admin() override;
  bool CanLoseReplies() const override { return can_lose_replies; }

  bool can_lose_replies = true;
  FakeServer meta;
  FakeServer server;
};

class ClientTest : public testing::Test {
 protected:
  // Opens the table, with the transport as it is now.
  const Table& table();
  void DropHandle() { table_.reset(); }
  FakeServer& server() { return transport_->server; }
  FakeServer& meta() { return transport_->meta; }

  std::shared_ptr<FakeTransport> transport_ = std::make_shared<FakeTransport>();

 private:
  std::optional<Table> table_;
};

// Long enough for an attempt to start on a busy machine.
inline constexpr CallOptions kShort = {.timeout = absl::Milliseconds(200)};

inline RowMutation Put(std::string row, std::string value = "v") {
  return RowMutation(std::move(row)).Set("f", "q", std::move(value));
}

inline const WriteRequest& WriteOf(const FakeServer::Seen& seen) {
  return std::get<WriteRequest>(seen.request);
}

}  // namespace stoa::test
