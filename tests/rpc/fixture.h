#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "db/base/mutex.h"
#include "db/protocol/transport.h"
#include "db/rpc/server.h"
#include "tests/support/fake_admin.h"

namespace stoa::test {

// Holds the calls to kHeldRegion, and lets `answer` fill in the others'
// replies.
class FakeNode final : public Transport, public DataService {
 public:
  static constexpr RegionId kHeldRegion = 99;

  DataService& MetaServer() override { return *this; }
  DataService& Server(absl::string_view /*address*/) override { return *this; }
  FakeAdmin& admin() override { return admin_; }
  bool CanLoseReplies() const override { return false; }
  void Submit(Call& call) override;

  int64_t submitted() const { return submitted_; }
  // Answers the held calls, and holds no more.
  void Release();

  std::function<void(Call&)> answer = [](Call&) {};

 private:
  FakeAdmin admin_;
  std::atomic<int64_t> submitted_ = 0;
  Mutex mu_;
  bool released_ ABSL_GUARDED_BY(mu_) = false;
  std::vector<Call*> held_ ABSL_GUARDED_BY(mu_);
};

class TestCall final : public Call {
 public:
  void Finish() override { finished_ = true; }
  bool finished() const { return finished_; }
  const Reply& Await() const;

 private:
  std::atomic<bool> finished_ = false;
};

// A server on a FakeNode, and a client of it.
class RpcTest : public testing::Test {
 protected:
  static constexpr RegionId kRegion = 7;

  RpcTest();
  ~RpcTest() override;

  void StartServer();
  const TestCall& Send(Request request, RegionId region = kRegion);
  const Reply& Ask(Request request) { return Send(std::move(request)).Await(); }
  [[nodiscard]] bool NodeGets(int64_t count) const;

  std::deque<TestCall> calls;
  const std::shared_ptr<FakeNode> node = std::make_shared<FakeNode>();
  rpc::Endpoint endpoint = rpc::Endpoint::Tcp("127.0.0.1", 0);
  std::unique_ptr<rpc::Server> server;
  std::shared_ptr<Transport> client;
};

WriteRequest PutOf(std::string value);
// The bytes of a CellBlock with one cell.
std::string CellsOf(absl::string_view value);

}  // namespace stoa::test
