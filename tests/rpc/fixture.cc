#include "tests/rpc/fixture.h"

#include "absl/strings/str_cat.h"
#include "db/base/check.h"
#include "db/base/cork.h"
#include "db/model/cell_codec.h"
#include "db/rpc/remote_transport.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {

void FakeNode::Submit(Call& call) {
  {
    const MutexLock lock(mu_);
    ++submitted_;
    if (call.region == kHeldRegion && !released_) {
      held_.push_back(&call);
      return;
    }
  }
  answer(call);
  call.Finish();
}

void FakeNode::Release() {
  std::vector<Call*> held;
  {
    const MutexLock lock(mu_);
    released_ = true;
    held.swap(held_);
  }
  const Cork cork;
  for (Call* call : held) {
    answer(*call);
    call->Finish();
  }
}

const Reply& TestCall::Await() const {
  STOA_CHECK(Eventually([this] { return finished(); }));
  return reply;
}

RpcTest::RpcTest() {
  StartServer();
  client = Must(rpc::Dial(endpoint));
}

RpcTest::~RpcTest() { node->Release(); }

void RpcTest::StartServer() {
  server = Must(rpc::Server::Start(node, {endpoint}));
  endpoint = server->endpoints().front();
}

const TestCall& RpcTest::Send(Request request, RegionId region) {
  TestCall& call = calls.emplace_back();
  call.region = region;
  call.request = std::move(request);
  client->MetaServer().Submit(call);
  return call;
}

bool RpcTest::NodeGets(int64_t count) const {
  return Eventually([&] { return node->submitted() >= count; });
}

WriteRequest PutOf(std::string value) {
  WriteRequest write;
  write.rows.push_back(RowMutation("row").Set("f", "q", std::move(value)));
  return write;
}

std::string CellsOf(absl::string_view value) {
  std::string cells;
  AppendCell({.row = "row", .family = "f", .value = value}, cells);
  return cells;
}

}  // namespace stoa::test
