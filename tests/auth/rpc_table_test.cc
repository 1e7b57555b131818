#include <grpcpp/channel.h>

#include <deque>
#include <memory>
#include <vector>

#include "stoa/v1/services.grpc.pb.h"
#include "tests/auth/fixture.h"
#include "tests/web/grpc_client.h"
#include "tests/web/rights_table.h"

namespace stoa::test {
namespace {

using apps::Who;
using RpcTableTest = SecureServerTest;

TEST_F(RpcTableTest, EveryMethodTurnsAwayWhomItShould) {
  v1::GetRequest get;
  get.set_table("t");
  get.set_row("row");
  v1::ScanRequest scan;
  scan.set_table("t");
  v1::MutateRequest mutate;
  mutate.set_table("t");
  mutate.mutable_mutation()->set_row("row");
  v1::AdminRequest flush;
  flush.set_operation(v1::AdminRequest::FLUSH);
  flush.set_name("t");
  const auto rule = [](const char* name, Rights rights, const auto& request) {
    return RightsRule{.name = name,
                      .who = Who::With(rights, "t"),
                      .body = request.SerializeAsString()};
  };

  // OperationTest goes through what Administer and Exchange can carry.
  EXPECT_THAT(
      CheckRights({.database = owner_,
                   .grpc = server_->port().name(),
                   .tls = authority_.Trust()},
                  {rule("stoa.v1.Tables/Get", Rights::kRead, get),
                   rule("stoa.v1.Tables/Scan", Rights::kRead, scan),
                   rule("stoa.v1.Tables/Mutate", Rights::kWrite, mutate),
                   rule("stoa.v1.Control/Administer", Rights::kAdmin, flush),
                   {"stoa.v1.Control/Hello", Who::LoggedIn()},
                   {.name = "stoa.v1.Control/Direct",
                    .who = Who::With(Rights::kAll, kWholeDatabase),
                    .may_refuse = true},
                   {"stoa.v1.Regions/Exchange", Who::LoggedIn()}}),
      testing::IsEmpty());
}

TEST_F(RpcTableTest, IdleStreamsOfReflectionCannotTakeEveryThread) {
  const GrpcClient client(server_->port().name(), authority_.Trust());
  using Stream = grpc::ClientReaderWriter<v1::HelloRequest, v1::HelloReply>;
  const grpc::internal::RpcMethod method(
      "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
      grpc::internal::RpcMethod::BIDI_STREAMING);
  std::deque<grpc::ClientContext> contexts(600);
  std::vector<std::unique_ptr<Stream>> streams;
  int served = 0;
  for (grpc::ClientContext& context : contexts) {
    Stream& stream = *streams.emplace_back(
        grpc::internal::ClientReaderWriterFactory<
            v1::HelloRequest, v1::HelloReply>::Create(client.channel().get(),
                                                      method, &context));
    v1::HelloReply reply;
    served += stream.Write({}) && stream.Read(&reply);
  }
  EXPECT_EQ(served, 16);
  STOA_EXPECT_OK(LogIn({"ann", kPassword}));
}

TEST_F(RpcTableTest, AScanEndsWithItsLogin) {
  const Table table = Must(owner_.OpenTable("t"));
  for (int i = 0; i < 1000; ++i) {
    STOA_ASSERT_OK(table.Apply(RowMutation(std::to_string(i))
                                   .Set("f", "q", std::string(30'000, 'x'))));
  }
  const Login login = NewUser(Rights::kRead, "t");
  const GrpcClient client(server_->port().name(), authority_.Trust());
  grpc::ClientContext context;
  context.AddMetadata("authorization", "Bearer " + login.token);
  v1::ScanRequest request;
  request.set_table("t");
  const auto stub = v1::Tables::NewStub(client.channel());
  const auto rows = stub->Scan(&context, request);
  v1::Row row;
  ASSERT_TRUE(rows->Read(&row));
  STOA_ASSERT_OK(accounts_.RevokeToken(login.token));
  absl::SleepFor(absl::Milliseconds(1100));  // Past the time of the next check.
  while (rows->Read(&row)) {
  }
  EXPECT_EQ(rows->Finish().error_code(), grpc::StatusCode::UNAUTHENTICATED);
}

}  // namespace
}  // namespace stoa::test
