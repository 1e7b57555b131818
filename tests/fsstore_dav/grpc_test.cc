#include <grpcpp/grpcpp.h>

#include "fsstore/rpc/v1/files.grpc.pb.h"
#include "google/protobuf/text_format.h"
#include "tests/fsstore_dav/fixture.h"
#include "tests/web/grpc_client.h"

namespace stoa::fsstore {
namespace {

using testing::ElementsAre;
using Stub = v1::FileStore::Stub;

template <typename Message>
Message Parse(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message));
  return message;
}

absl::Status StatusOf(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()),
          status.error_message()};
}

// Requests are in Protobuf's text format.
class GrpcTest : public ServerFixture {
 protected:
  std::unique_ptr<grpc::ClientContext> NewContext() const {
    auto context = std::make_unique<grpc::ClientContext>();
    context->AddMetadata("authorization", "Bearer " + caller_.token);
    return context;
  }

  template <typename In, typename Out>
  absl::StatusOr<Out> Call(grpc::Status (Stub::*method)(grpc::ClientContext*,
                                                        const In&, Out*),
                           const std::string& request) {
    Out out;
    STOA_RETURN_IF_ERROR(StatusOf(
        (stub_.*method)(NewContext().get(), Parse<In>(request), &out)));
    return out;
  }

  template <typename In, typename Out>
  absl::StatusOr<std::vector<Out>> Call(
      std::unique_ptr<grpc::ClientReader<Out>> (Stub::*method)(
          grpc::ClientContext*, const In&),
      const std::string& request) {
    const auto context = NewContext();
    const auto reader = (stub_.*method)(context.get(), Parse<In>(request));
    std::vector<Out> all;
    for (Out out; reader->Read(&out);) all.push_back(out);
    STOA_RETURN_IF_ERROR(StatusOf(reader->Finish()));
    return all;
  }

  absl::StatusOr<std::string> Read(const std::string& request) {
    STOA_ASSIGN_OR_RETURN(const auto pieces, Call(&Stub::Read, request));
    std::string content;
    for (const v1::ReadResponse& piece : pieces) content += piece.data();
    return content;
  }

  absl::StatusOr<v1::Written> Write(const std::string& start,
                                    const std::string& content,
                                    bool commit = true) {
    const auto context = NewContext();
    v1::Written written;
    const auto writer = stub_.Write(context.get(), &written);
    writer->Write(Parse<v1::WriteRequest>("start {" + start + "}"));
    for (size_t at = 0; at < content.size(); at += 100'000) {
      v1::WriteRequest piece;
      piece.set_data(content.substr(at, 100'000));
      writer->Write(piece);
    }
    if (commit) writer->Write(Parse<v1::WriteRequest>("commit: true"));
    writer->WritesDone();
    STOA_RETURN_IF_ERROR(StatusOf(writer->Finish()));
    return written;
  }

  Login caller_ = ann_login_;
  Stub stub_{test::GrpcClient(running_.addresses["grpc"]).channel()};
};

TEST_F(GrpcTest, StreamsAFileBothWays) {
  const std::string content = RandomBytes(700'000);
  const v1::Entry entry =
      Must(Write("path: 'a%#+' mode: 0600 modified {seconds: 99}", content))
          .entry();
  EXPECT_EQ(entry.path(), "/a%#+");
  EXPECT_EQ(entry.size(), 700'000);
  EXPECT_EQ(entry.mode(), 0600);
  EXPECT_EQ(entry.modified().seconds(), 99);
  EXPECT_TRUE(Must(Read("path: 'a%#+'")) == content);
  EXPECT_TRUE(Must(Read("path: 'a%#+' offset: 9 length: 40000")) ==
              content.substr(9, 40'000));
  EXPECT_EQ(Must(Read("path: 'a%#+' offset: 700000")), "");
  STOA_EXPECT_ERROR(Read("path: 'a%#+' offset: 700001"), kOutOfRange, "");
  STOA_EXPECT_ERROR(Read("path: 'a%#+' offset: -1"), kInvalidArgument,
                    "negative");
  STOA_EXPECT_ERROR(Write("path: 'a%#+' must_be_new: true", ""), kAlreadyExists,
                    "");
  STOA_EXPECT_ERROR(Write("path: 'a%#+' if_etag: 'x'", ""), kAborted, "");
  EXPECT_TRUE(Must(Write("path: 'a%#+' if_etag: '" + entry.etag() + "'", ""))
                  .replaced());
  EXPECT_EQ(Must(Call(&Stub::Read, "path: 'a%#+'")).at(0).entry().name(),
            "a%#+");
}

TEST_F(GrpcTest, AStreamThatEndsEarlyChangesNothing) {
  STOA_ASSERT_OK(Write("path: 'f'", "old"));
  STOA_EXPECT_ERROR(Write("path: 'f'", RandomBytes(300'000), /*commit=*/false),
                    kInvalidArgument, "commit");
  EXPECT_EQ(Must(Read("path: 'f'")), "old");
  EXPECT_EQ(Must(store_.Check()).unfinished, 0);
}

TEST_F(GrpcTest, PutsAndGetsATree) {
  const auto context = NewContext();
  const auto stream = stub_.WriteTree(context.get());
  v1::Written written;
  for (const auto& [request, stored] :
       {std::pair{"folder {path: 't/u' parents: true}", "/t/u"},
        {"file {start {path: 't/a'} data: 'one' commit: true}", "/t/a"},
        {"file {start {path: 't/u/b'} data: 'tw'}", ""},
        {"file {data: 'o' commit: true}", "/t/u/b"}}) {
    ASSERT_TRUE(stream->Write(Parse<v1::WriteTreeRequest>(request)));
    if (*stored == '\0') continue;
    ASSERT_TRUE(stream->Read(&written));
    EXPECT_EQ(written.entry().path(), stored);
  }
  stream->Write(Parse<v1::WriteTreeRequest>("file {data: 'stray'}"));
  EXPECT_FALSE(stream->Read(&written));
  STOA_EXPECT_ERROR(StatusOf(stream->Finish()), kInvalidArgument, "`start`");

  std::vector<std::string> got;
  for (const auto& piece : Must(Call(&Stub::ReadTree, "path: 't'"))) {
    got.push_back(piece.entry().path() + "=" + piece.data());
  }
  EXPECT_THAT(got, ElementsAre("/t/a=one", "/t/u=", "/t/u/b=two"));
  EXPECT_EQ(Must(Call(&Stub::Walk, "path: 't'")).at(2).path(), "/t/u/b");
  EXPECT_EQ(Must(Call(&Stub::Measure, "path: 't'")).ShortDebugString(),
            "files: 2 folders: 2 bytes: 6");
  const auto found = Must(Call(&Stub::Find, "path: '/' pattern: 'B'"));
  ASSERT_EQ(found.entries_size(), 1);
  EXPECT_EQ(found.entries(0).path(), "/t/u/b");
  EXPECT_TRUE(found.complete());
}

TEST_F(GrpcTest, ListsMovesCopiesDeletesAndRestores) {
  STOA_ASSERT_OK(Call(&Stub::MakeFolder, "path: 'd'"));
  const std::string id = Must(Write("path: 'a'", "one")).entry().id();
  EXPECT_EQ(Must(Call(&Stub::Move, "path: 'a' new_path: 'd/b'")).entry().id(),
            id);
  EXPECT_NE(Must(Call(&Stub::Copy, "path: 'd/b' new_path: 'd/a'")).entry().id(),
            id);
  const auto first = Must(Call(&Stub::List, "path: 'd' page {limit: 1}"));
  EXPECT_EQ(first.entries(0).path(), "/d/a");
  const auto rest =
      Must(Call(&Stub::List, "path: 'd' page {start: '" + first.next() + "'}"));
  EXPECT_EQ(rest.entries(0).path(), "/d/b");
  EXPECT_FALSE(rest.has_next());

  STOA_ASSERT_OK(Write("path: 'd/b'", "two"));
  const std::string old =
      "path: 'd/b' version: '" +
      Must(Call(&Stub::ListVersions, "path: 'd/b'")).versions(1).id() + "'";
  EXPECT_EQ(Must(Read(old)), "one");
  STOA_ASSERT_OK(Call(&Stub::RestoreVersion, old));
  STOA_ASSERT_OK(Call(&Stub::SetMode, "path: 'd/b' mode: 0600"));
  STOA_ASSERT_OK(Call(&Stub::SetModified, "path: 'd/b' modified {seconds: 7}"));
  const v1::Entry entry = Must(Call(&Stub::Stat, "path: 'd/b'"));
  EXPECT_EQ(entry.mode(), 0600);
  EXPECT_EQ(entry.modified().seconds(), 7);

  const auto trash = [&](const std::string& path) {
    STOA_EXPECT_OK(Call(&Stub::Delete, "path: '" + path + "'"));
    return "id: '" + Must(Call(&Stub::ListTrash, "")).items(0).id() + "'";
  };
  EXPECT_EQ(Must(Call(&Stub::Restore, trash("d/b"))).path(), "/d/b");
  EXPECT_EQ(Must(Read("path: 'd/b'")), "one");
  const std::string purged = trash("d/a");
  STOA_ASSERT_OK(Call(&Stub::Purge, purged));
  STOA_EXPECT_ERROR(Call(&Stub::Restore, purged), kNotFound, "");
  trash("d");
  STOA_ASSERT_OK(Call(&Stub::EmptyTrash, ""));
  EXPECT_EQ(Must(Call(&Stub::ListTrash, "")).items_size(), 0);
}

TEST_F(GrpcTest, AnotherUserGetsOnlyWhatIsShared) {
  STOA_ASSERT_OK(Write("path: 'gone'", "secret"));
  STOA_ASSERT_OK(Call(&Stub::Delete, "path: 'gone'"));
  const std::string item =
      "id: '" + Must(Call(&Stub::ListTrash, "")).items(0).id() + "'";
  STOA_ASSERT_OK(Write("path: 'f'", "secret"));
  STOA_ASSERT_OK(
      Call(&Stub::SetShare, "path: 'f' share {user: 'bob' access: READ}"));
  EXPECT_EQ(Must(Call(&Stub::ListShares, "path: 'f'")).ShortDebugString(),
            "shares { user: \"bob\" access: READ }");

  caller_ = bob_login_;
  const std::string shared = "path: '/Shared with me/ann/f' ";
  EXPECT_EQ(Must(Read(shared)), "secret");
  for (const absl::Status& status :
       {Write(shared, "x").status(), Call(&Stub::Delete, shared).status(),
        Call(&Stub::Move, shared + "new_path: 'mine'").status(),
        Call(&Stub::SetMode, shared + "mode: 0666").status(),
        Call(&Stub::SetModified, shared + "modified {}").status(),
        Call(&Stub::ListShares, shared).status(),
        Call(&Stub::SetShare, shared + "share {user: 'bob' access: WRITE}")
            .status()}) {
    STOA_EXPECT_ERROR(status, kPermissionDenied, "");
  }
  STOA_EXPECT_ERROR(Read("path: '/home/ann/f'"), kNotFound, "");
  STOA_EXPECT_ERROR(Read("path: '../ann/f'"), kInvalidArgument, "..");
  STOA_EXPECT_ERROR(Call(&Stub::Restore, item), kNotFound, "");
  STOA_EXPECT_ERROR(Call(&Stub::Purge, item), kNotFound, "");
  STOA_EXPECT_OK(Call(&Stub::EmptyTrash, ""));

  caller_ = ann_login_;
  EXPECT_EQ(Must(Call(&Stub::ListTrash, "")).items_size(), 1);
  STOA_ASSERT_OK(
      Call(&Stub::SetShare, "path: 'f' share {user: 'bob' access: NONE}"));
  caller_ = bob_login_;
  STOA_EXPECT_ERROR(Read(shared), kNotFound, "");
}

}  // namespace
}  // namespace stoa::fsstore
