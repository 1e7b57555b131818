// Coalescing, fairness, bounds, and what becomes of calls when a peer goes.

#include <gtest/gtest.h>

#include <cstdlib>
#include <thread>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/base/cork.h"
#include "db/rpc/remote_transport.h"
#include "tests/rpc/fixture.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

using StreamsTest = RpcTest;

TEST_F(StreamsTest, CallsUnderOneCorkShareAMessageAndTheServersCork) {
  Ask(GetRequest{});
  std::vector<int64_t> submitted_by_then;
  node->answer = [&](Call&) {
    Cork::Defer([&] { submitted_by_then.push_back(node->submitted()); });
  };
  {
    const Cork cork;
    for (int i = 0; i < 50; ++i)
      Send(i % 2 ? Request(PutOf("v")) : GetRequest{});
  }
  for (const TestCall& call : calls) STOA_EXPECT_OK(call.Await().status);
  server.reset();
  EXPECT_EQ(submitted_by_then, std::vector<int64_t>(50, 51));
}

TEST_F(StreamsTest, EachOfManyThreadsGetsItsOwnReplies) {
  node->answer = [](Call& call) {
    call.reply.cells = CellsOf(std::get<GetRequest>(call.request).row);
  };
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int thread = 0; thread < 8; ++thread) {
    threads.emplace_back([this, thread] {
      for (int i = 0; i < 500; ++i) {
        const std::string row = absl::StrCat(thread, "/", i);
        ASSERT_EQ(
            CallAndWait(client->MetaServer(), kRegion, GetRequest{row}).cells,
            CellsOf(row));
      }
    });
  }
}

TEST_F(StreamsTest, ASlowCallHoldsUpNoOther) {
  {
    const Cork cork;
    Send(GetRequest{}, FakeNode::kHeldRegion);
    Send(GetRequest{});
  }
  STOA_EXPECT_OK(calls[1].Await().status);
  for (int i = 0; i < 10; ++i) STOA_EXPECT_OK(Ask(GetRequest{}).status);
  EXPECT_FALSE(calls[0].finished());
}

TEST_F(StreamsTest, ASmallReplyOvertakesALargeOne) {
  node->answer = [](Call& call) {
    if (std::get<GetRequest>(call.request).row == "large") {
      call.reply.cells = CellsOf(std::string(8 << 20, 'x'));
    }
  };
  struct SmallCall final : Call {
    void Finish() override { overtook = large->finished() ? 0 : 1; }
    const TestCall* large = nullptr;
    std::atomic<int> overtook = -1;
  } small;
  Ask(GetRequest{});
  {
    const Cork cork;
    small.large = &Send(GetRequest{"large"});
    client->MetaServer().Submit(small);
  }
  EXPECT_GT(small.large->Await().cells.size(), 8 << 20);
  ASSERT_TRUE(Eventually([&] { return small.overtook >= 0; }));
  EXPECT_EQ(small.overtook, 1);
}

TEST_F(StreamsTest, TheServerHoldsOnlySoManyCalls) {
  for (int i = 0; i < 10'000; ++i) Send(GetRequest{}, FakeNode::kHeldRegion);
  ASSERT_TRUE(NodeGets(8192));
  for (int i = 0; i < 20; ++i) STOA_EXPECT_OK(Ask(ScanRequest{}).status);
  EXPECT_EQ(node->submitted(), 8192 + 20);
  node->Release();
  for (const TestCall& call : calls) STOA_ASSERT_OK(call.Await().status);
}

TEST_F(StreamsTest, TheServerHoldsOnlySoManyBytesOfRequests) {
  for (int i = 0; i < 50; ++i) {
    Send(PutOf(std::string(1 << 20, 'x')), FakeNode::kHeldRegion);
  }
  ASSERT_TRUE(NodeGets(32));
  for (int i = 0; i < 20; ++i) STOA_EXPECT_OK(Ask(PutOf("small")).status);
  EXPECT_EQ(node->submitted(), 32 + 20);
  node->Release();
  for (const TestCall& call : calls) STOA_ASSERT_OK(call.Await().status);
}

TEST_F(StreamsTest, LargeRepliesThatPileUpAreDroppedAsBusy) {
  node->answer = [](Call& call) {
    call.reply.cells = CellsOf(std::string(8 << 20, 'x'));
  };
  for (int i = 0; i < 20; ++i) Send(GetRequest{}, FakeNode::kHeldRegion);
  ASSERT_TRUE(NodeGets(20));
  node->Release();
  int busy = 0;
  for (const TestCall& call : calls)
    busy += call.Await().outcome == Outcome::kBusy;
  EXPECT_EQ(busy, 4);  // Sixteen fill the 128 MB.
}

TEST_F(StreamsTest, ACallCutOffIsLostAndALaterOneIsNotSent) {
  const TestCall& held = Send(PutOf("v"), FakeNode::kHeldRegion);
  ASSERT_TRUE(NodeGets(1));
  server->Drain();
  EXPECT_EQ(held.Await().outcome, Outcome::kLost);
  STOA_EXPECT_ERROR(held.reply.status, kUnavailable, endpoint.name());
  node->Release();
  server.reset();

  const Reply& later = Ask(PutOf("v"));
  EXPECT_EQ(later.outcome, Outcome::kNotSent);
  STOA_EXPECT_ERROR(later.status, kUnavailable, endpoint.name());

  StartServer();
  EXPECT_TRUE(Eventually([&] { return Ask(PutOf("v")).status.ok(); }));
  EXPECT_EQ(node->submitted(), 2);
}

TEST_F(StreamsTest, ThroughRestartsNoCallThatRanIsCalledNotSent) {
  std::atomic<int64_t> answered = 0;
  std::atomic<int64_t> lost = 0;
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        const Reply reply =
            CallAndWait(client->MetaServer(), kRegion, PutOf("v"));
        answered += reply.outcome == Outcome::kAnswered;
        lost += reply.outcome == Outcome::kLost;
      }
    });
  }
  for (int restart = 0; restart < 4; ++restart) {
    ASSERT_TRUE(NodeGets(node->submitted() + 100));
    server.reset();
    StartServer();
  }
  threads.clear();
  EXPECT_GE(node->submitted(), answered);
  EXPECT_LE(node->submitted(), answered + lost);
}

TEST_F(StreamsTest, DestroyingTheTransportFinishesItsCalls) {
  Send(GetRequest{}, FakeNode::kHeldRegion);
  ASSERT_TRUE(NodeGets(1));
  const Cork cork;
  Send(GetRequest{}, FakeNode::kHeldRegion);
  Send(ScanRequest{}, FakeNode::kHeldRegion);
  client.reset();
  for (const TestCall& call : calls) EXPECT_TRUE(call.finished());
  EXPECT_EQ(calls[0].reply.outcome, Outcome::kLost);
}

TEST_F(StreamsTest, APortInUseIsRefused) {
  STOA_EXPECT_ERROR(rpc::Server::Start(node, {endpoint}), kAlreadyExists,
                    endpoint.name());
}

TEST_F(StreamsTest, AProxyInTheEnvironmentIsIgnored) {
  // Another server of ours, which is no proxy.
  const auto proxy =
      Must(rpc::Server::Start(node, {rpc::Endpoint::Tcp("127.0.0.1", 0)}));
  setenv("grpc_proxy", ("http://" + proxy->endpoints()[0].name()).c_str(), 1);
  setenv("no_grpc_proxy", "example.invalid", 1);
  STOA_EXPECT_OK(rpc::Dial(endpoint));
  unsetenv("grpc_proxy");
  unsetenv("no_grpc_proxy");
}

}  // namespace
}  // namespace stoa::test
