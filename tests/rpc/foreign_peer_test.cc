// A gRPC server that is not ours, or breaks the protocol.

#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server.h>
#include <grpcpp/server_builder.h>
#include <gtest/gtest.h>

#include <memory>
#include <vector>

#include "db/rpc/remote_transport.h"
#include "stoa/v1/services.grpc.pb.h"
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

}  // namespace
}  // namespace stoa::test
