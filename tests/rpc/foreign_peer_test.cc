// A gRPC server that is not ours, or breaks the protocol; and a foreign client.

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <gtest/gtest.h>

#include <future>
#include <memory>
#include <string>
#include <vector>

#include "db/rpc/remote_transport.h"
#include "stoa/v1/services.grpc.pb.h"
#include "tests/rpc/fixture.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

class Greeter final : public v1::Control::Service {
  grpc::Status Hello(grpc::ServerContext* /*context*/,
                     const v1::HelloRequest* /*request*/,
                     v1::HelloReply* /*reply*/) override {
    return grpc::Status::OK;
  }
};

class WrongAnswerer final : public v1::Regions::Service {
  grpc::Status Exchange(grpc::ServerContext* /*context*/,
                        grpc::ServerReaderWriter<v1::ReplyBatch, v1::CallBatch>*
                            stream) override {
    v1::ReplyBatch replies;
    stream->Write(replies);
    replies.add_replies()->set_id(12345);
    for (v1::CallBatch calls; stream->Read(&calls);) stream->Write(replies);
    return grpc::Status::OK;
  }
};

class ForeignPeerTest : public testing::Test {
 protected:
  absl::StatusOr<std::shared_ptr<Transport>> DialServerOf(
      const std::vector<grpc::Service*>& services) {
    grpc::ServerBuilder builder;
    int port = 0;
    builder.AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(),
                             &port);
    for (grpc::Service* service : services) builder.RegisterService(service);
    server = builder.BuildAndStart();
    return rpc::Dial(rpc::Endpoint::Tcp("127.0.0.1", port));
  }

  Greeter greeter;
  WrongAnswerer answerer;
  std::unique_ptr<grpc::Server> server;
};

TEST_F(ForeignPeerTest, AnotherServiceIsNotTakenForStoa) {
  STOA_EXPECT_ERROR(DialServerOf({&answerer}), kFailedPrecondition,
                    "not a Stoa server");
}

TEST_F(ForeignPeerTest, NothingIsSentWithoutAGreeting) {
  const auto client = Must(DialServerOf({&greeter}));
  EXPECT_EQ(CallAndWait(client->MetaServer(), 1, GetRequest{}).outcome,
            Outcome::kNotSent);
}

TEST_F(ForeignPeerTest, AReplyToNoCallEndsTheStream) {
  const auto client = Must(DialServerOf({&greeter, &answerer}));
  const Reply reply = CallAndWait(client->MetaServer(), 1, GetRequest{});
  EXPECT_EQ(reply.outcome, Outcome::kLost);
  STOA_EXPECT_ERROR(reply.status, kUnavailable, "answers no call");
}

using ForeignClientTest = RpcTest;

TEST_F(ForeignClientTest, AsksForTheServersHealth) {
  grpc::GenericStub stub(grpc::CreateChannel(
      server->endpoints()[0].Uri(), grpc::InsecureChannelCredentials()));
  // Returns the reply's bytes, or the code of an error.
  const auto check = [&](const std::string& request) {
    grpc::ClientContext context;
    grpc::Slice bytes(request);
    const grpc::ByteBuffer sent(&bytes, 1);
    grpc::ByteBuffer reply;
    std::promise<grpc::Status> done;
    stub.UnaryCall(&context, "/grpc.health.v1.Health/Check", {}, &sent, &reply,
                   [&](const grpc::Status& status) { done.set_value(status); });
    const grpc::Status status = done.get_future().get();
    if (!status.ok()) return std::to_string(status.error_code());
    EXPECT_TRUE(reply.DumpToSingleSlice(&bytes).ok());
    return std::string(bytes.begin(), bytes.end());
  };
  EXPECT_EQ(check(""), "\x08\x01");  // SERVING
  EXPECT_EQ(check("\x0A\x01x"), std::to_string(grpc::StatusCode::NOT_FOUND));
}

}  // namespace
}  // namespace stoa::test
