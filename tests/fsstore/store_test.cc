#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tests/fsstore/fixture.h"

namespace stoa::fsstore {
namespace {

using test::Must;
using testing::ElementsAre;
using testing::IsEmpty;
using StoreTest = StoreFixture;

TEST_F(StoreTest, KeepsContentAndAttributes) {
  const Attributes attributes{.mode = 0640,
                              .modified = absl::FromUnixNanos(-123456789)};
  STOA_ASSERT_OK(store->MakeFolder(At("/docs"), "ann"));
  const Written entry = Must(store
                                 ->Write({.folder = IdOf("/docs"),
                                          .name = "digits",
                                          .content = "123456789",
                                          .attributes = attributes,
                                          .owner = "bob"})
                                 .get());
  Reopen();

  EXPECT_EQ(IdOf("/docs/digits"), entry.id);
  EXPECT_EQ(Must(ReadFile("/docs/digits")), "123456789");
  const Node node = Must(store->Stat(entry.id));
  EXPECT_EQ(node.name, "digits");
  EXPECT_EQ(node.parent, IdOf("/docs"));
  EXPECT_EQ(node.owner, "bob");
  EXPECT_EQ(node.attributes, attributes);
  EXPECT_EQ(node.size, 9);
  EXPECT_EQ(node.crc32, 0xCBF43926);  // The check value of CRC-32.
}

TEST_F(StoreTest, TakesFilesFromEmptyToTheLimit) {
  const std::string largest = RandomBytes(kMaxFileBytes);
  STOA_ASSERT_OK(WriteFile("/empty", ""));
  STOA_ASSERT_OK(WriteFile("/largest", largest));
  STOA_EXPECT_ERROR(WriteFile("/over", largest + "x"), kInvalidArgument,
                    "10 MiB");

  EXPECT_EQ(Must(ReadFile("/empty")), "");
  EXPECT_TRUE(Must(ReadFile("/largest")) == largest);
  EXPECT_EQ(CountRows(), 3);
}

TEST_F(StoreTest, ErrorsNameThePartOfThePathAtFault) {
  STOA_ASSERT_OK(store->MakeFolders(At("/a/b"), "ann"));
  STOA_ASSERT_OK(WriteFile("/a/file", "x"));

  STOA_EXPECT_ERROR(store->Find(At("/a/typo/c")), kNotFound, "/a/typo: no");
  STOA_EXPECT_ERROR(store->Find(At("/a/file/c")), kFailedPrecondition,
                    "/a/file: it is a file");
  STOA_EXPECT_ERROR(ReadFile("/a/b"), kFailedPrecondition, "is a folder");
  STOA_EXPECT_ERROR(store->MakeFolder(At("/x/y"), "ann"), kNotFound, "/x: no");
  STOA_EXPECT_ERROR(store->MakeFolder(At("/a/b"), "ann"), kAlreadyExists,
                    "/a/b: a folder");
  STOA_EXPECT_ERROR(store->MakeFolders(At("/a/file/c"), "ann"),
                    kFailedPrecondition, "/a/file: a file");
  STOA_EXPECT_ERROR(WriteFile("/a/b", "x", IfExists::kReplace),
                    kFailedPrecondition, "a folder");
  STOA_EXPECT_OK(store->MakeFolders(At("/a/b"), "ann"));
  EXPECT_EQ(CountRows(), 4);
}

TEST_F(StoreTest, ADecomposedNameFindsTheFileAndMakesNoTwin) {
  const Written first = Must(WriteFile("/cafe\u0301", "first"));
  STOA_EXPECT_ERROR(WriteFile("/caf\u00e9", "x"), kAlreadyExists, "a file");
  const Written second =
      Must(WriteFile("/caf\u00e9", "second", IfExists::kReplace));

  EXPECT_EQ(second.id, first.id);
  EXPECT_THAT(Names("/"), ElementsAre("cafe\u0301"));
  EXPECT_EQ(Must(ReadFile("/cafe\u0301")), "second");
}

TEST_F(StoreTest, ANewNameSetsItsFoldersTime) {
  const absl::Time before = absl::Now();
  STOA_ASSERT_OK(WriteFile("/file", "x"));
  EXPECT_GE(Must(store->Stat(NodeId::Root())).attributes.modified, before);
}

TEST_F(StoreTest, PagesFollowEachOtherInNameOrder) {
  const std::vector<std::string> names = {"\x01", " ",     "'quoted'", "Z",
                                          "a",    "a\x01", "type",     "报告"};
  EXPECT_THAT(Names("/"), IsEmpty());
  for (size_t i = 0; i < names.size(); ++i) {
    STOA_ASSERT_OK(WriteFile(names[i * 3 % names.size()], ""));
    if (i == 3) STOA_ASSERT_OK(database->admin().Flush(table().name()));
  }
  for (const int limit : {1, 3, 8, 9}) {
    std::vector<std::string> listed;
    int pages = 0;
    for (Page page{.next = ""}; page.next; ++pages) {
      page = Must(store->List(NodeId::Root(), *page.next, limit));
      for (const Entry& entry : page.entries) listed.push_back(entry.name);
    }
    EXPECT_EQ(listed, names);
    EXPECT_EQ(pages, (std::ssize(names) + limit - 1) / limit);
  }
}

TEST_F(StoreTest, AListingNeedsOnlyTheFoldersOwnRow) {
  const Written entry = Must(WriteFile("/file", "x"));
  STOA_ASSERT_OK(table().Apply(RowMutation(entry.id.bytes()).DeleteRow()));
  EXPECT_THAT(Names("/"), ElementsAre("file"));
}

TEST_F(StoreTest, OfManyCreatesOfOneNameOneWins) {
  constexpr int kNames = 20;
  constexpr int kRivals = 8;
  for (int name = 0; name < kNames; ++name) {
    std::vector<std::future<absl::StatusOr<Written>>> rivals;
    rivals.reserve(kRivals);
    for (int rival = 0; rival < kRivals; ++rival) {
      rivals.push_back(store->Write(
          {.name = absl::StrCat(name), .content = absl::StrCat(rival)}));
    }
    std::vector<std::string> winners;
    for (int rival = 0; rival < kRivals; ++rival) {
      const absl::Status status = rivals[rival].get().status();
      if (status.ok()) winners.push_back(absl::StrCat(rival));
      EXPECT_TRUE(status.ok() || absl::IsAlreadyExists(status)) << status;
    }
    EXPECT_THAT(winners, ElementsAre(Must(ReadFile(absl::StrCat(name)))));
  }
  EXPECT_EQ(CountRows(), 1 + kNames) << "the losers must delete their rows";
}

TEST_F(StoreTest, RacingReplacementsOfANewNameShareOneNode) {
  std::vector<std::future<absl::StatusOr<Written>>> rivals(8);
  for (auto& rival : rivals) {
    rival = store->Write(
        {.name = "file", .content = "same", .if_exists = IfExists::kReplace});
  }
  for (auto& rival : rivals) {
    const NodeId id = Must(rival.get()).id;
    EXPECT_EQ(id, IdOf("/file"));
  }
  EXPECT_EQ(Must(ReadFile("/file")), "same");
  EXPECT_EQ(CountRows(), 2);
}

TEST_F(StoreTest, AReaderSeesTheOldOrTheNewContent) {
  const std::string large = RandomBytes(200'000);
  STOA_ASSERT_OK(WriteFile("/file", ""));
  std::atomic<bool> done = false;
  const std::jthread writer([&] {
    for (int i = 0; i < 100; ++i) {
      STOA_EXPECT_OK(
          WriteFile("/file", i % 2 == 0 ? large : "", IfExists::kReplace));
    }
    done = true;
  });
  while (!done) {
    const std::string content = Must(ReadFile("/file"));
    ASSERT_TRUE(content.empty() || content == large);
  }
}

TEST_F(StoreTest, DamagedContentIsAnError) {
  const Written entry = Must(WriteFile("/file", "right"));
  STOA_ASSERT_OK(table().Apply(
      RowMutation(entry.id.bytes()).Set("content", "data", "wrong")));
  STOA_EXPECT_ERROR(ReadFile("/file"), kDataLoss, "CRC-32");
}

TEST_F(StoreTest, ARowOfANewerFormatIsNeitherReadNorChanged) {
  const Written entry = Must(WriteFile("/file", "old"));
  const auto set_format = [&](NodeId id, const char* format) {
    return table().Apply(RowMutation(id.bytes()).Set("meta", "format", format));
  };
  STOA_ASSERT_OK(set_format(entry.id, "2"));
  STOA_EXPECT_ERROR(ReadFile("/file"), kFailedPrecondition, "format 2");
  STOA_EXPECT_ERROR(WriteFile("/file", "new", IfExists::kReplace), kAborted,
                    "format");
  STOA_ASSERT_OK(set_format(entry.id, "1"));
  EXPECT_EQ(Must(ReadFile("/file")), "old");

  STOA_ASSERT_OK(set_format(NodeId::Root(), "2"));
  STOA_EXPECT_ERROR(Store::OpenOrCreate(*database, "ann"), kFailedPrecondition,
                    "newer fsstore");
}

}  // namespace
}  // namespace stoa::fsstore
