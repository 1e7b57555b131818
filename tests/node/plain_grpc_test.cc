// What a program in another language does: it calls generated stubs.

#include <gmock/gmock.h>
#include <google/protobuf/text_format.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/node/folder_owner.h"
#include "stoa/v1/services.grpc.pb.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

using testing::ElementsAre;

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message));
  return message;
}

template <typename T>
absl::StatusOr<T> Result(const grpc::Status& status, const T& reply) {
  if (status.ok()) return reply;
  return absl::Status(static_cast<absl::StatusCode>(status.error_code()),
                      status.error_message());
}

std::unique_ptr<FolderOwner> Serve(const std::string& folder) {
  return Must(FolderOwner::Start(
      folder, std::get<FolderLock>(Must(ReachFolder(folder, {}))), {},
      rpc::Endpoint::Tcp("127.0.0.1", 0)));
}

std::shared_ptr<grpc::Channel> ChannelTo(const rpc::Endpoint& server) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(
      server.name(), grpc::InsecureChannelCredentials(), arguments);
}

class PlainGrpcTest : public testing::Test {
 protected:
  void SetUp() override {
    grpc::ClientContext context;
    v1::AdminReply reply;
    ASSERT_TRUE(
        v1::Control::Stub(channel_)
            .Administer(&context,
                        FromText<v1::AdminRequest>(
                            "operation: CREATE_TABLE split_keys: 'b' schema { "
                            "name: 't' families { name: 'f' } }"),
                        &reply)
            .ok());
    ASSERT_EQ(reply.code(), 0) << reply.message();
  }

  absl::StatusOr<v1::Row> Get(const std::string& request) {
    grpc::ClientContext context;
    v1::Row row;
    return Result(
        tables_.Get(&context, FromText<v1::GetRequest>(request), &row), row);
  }

  absl::StatusOr<v1::MutateReply> Mutate(const std::string& mutation) {
    grpc::ClientContext context;
    v1::MutateReply reply;
    const auto request = FromText<v1::MutateRequest>(
        absl::StrCat("table: 't' mutation {", mutation, "}"));
    return Result(tables_.Mutate(&context, request, &reply), reply);
  }

  absl::StatusOr<std::vector<std::string>> ScanKeys(
      const std::string& request) {
    grpc::ClientContext context;
    const auto rows = tables_.Scan(
        &context, FromText<v1::ScanRequest>("table: 't' " + request));
    std::vector<std::string> keys;
    for (v1::Row row; rows->Read(&row);) keys.push_back(row.key());
    return Result(rows->Finish(), keys);
  }

 private:
  TempFolder temp_;
  std::unique_ptr<FolderOwner> owner_ = Serve(temp_.path());
  std::shared_ptr<grpc::Channel> channel_ = ChannelTo(owner_->port());
  v1::Tables::Stub tables_{channel_};
};

TEST_F(PlainGrpcTest, PutIfAbsentAndGet) {
  const std::string put =
      "row: 'r' conditions { family: 'f' qualifier: 'q' } "
      "edits { family: 'f' qualifier: 'q' value: '\\xff' timestamp: 7 }";
  EXPECT_EQ(Must(Get("table: 't' row: 'r'")).ShortDebugString(), "");
  EXPECT_TRUE(Must(Mutate(put)).applied());
  EXPECT_FALSE(Must(Mutate(put)).applied());
  const v1::Row row = Must(Get("table: 't' row: 'r'"));
  EXPECT_EQ(row.key(), "r");
  ASSERT_EQ(row.cells_size(), 1);
  EXPECT_EQ(row.cells(0).qualifier(), "q");
  EXPECT_EQ(row.cells(0).timestamp(), 7);
  EXPECT_EQ(row.cells(0).value(), "\xFF");
}

TEST_F(PlainGrpcTest, CountersAreNumbers) {
  const std::string add =
      "row: 'r' edits { kind: INCREMENT family: 'f' number: -4 }";
  EXPECT_EQ(Must(Mutate(add)).values().cells().at(0).number(), -4);
  EXPECT_EQ(Must(Mutate(add)).values().cells().at(0).number(), -8);
}

TEST_F(PlainGrpcTest, ScansCrossRegions) {
  for (const char* key : {"a", "b1", "b2", "c"}) {
    STOA_ASSERT_OK(
        Mutate(absl::StrCat("row: '", key, "' edits { family: 'f' }")));
  }
  EXPECT_THAT(Must(ScanKeys("")), ElementsAre("a", "b1", "b2", "c"));
  EXPECT_THAT(Must(ScanKeys("prefix: 'b'")), ElementsAre("b1", "b2"));
  EXPECT_THAT(Must(ScanKeys("stop: 'c' reverse: true limit: 2")),
              ElementsAre("b2", "b1"));
  EXPECT_THAT(Must(ScanKeys("cells { filter: \"PrefixFilter('c')\" }")),
              ElementsAre("c"));
}

TEST_F(PlainGrpcTest, ErrorsAreStatuses) {
  STOA_EXPECT_ERROR(Get("table: 'other' row: 'r'"), kNotFound, "other");
  STOA_EXPECT_ERROR(Mutate("row: 'r' edits { family: 'nope' }"),
                    kInvalidArgument, "nope");
  STOA_EXPECT_ERROR(
      Mutate("row: 'r' edits { family: 'f' value: 'x' number: 1 }"),
      kInvalidArgument, "not both");
  STOA_EXPECT_ERROR(ScanKeys("cells { filter: 'Nope()' }"), kInvalidArgument,
                    "Nope");
}

}  // namespace
}  // namespace stoa::test
