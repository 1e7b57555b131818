#include <gmock/gmock.h>

#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "apps/data/blobs.h"
#include "fsstore/store/concurrency.h"
#include "tests/fsstore/fixture.h"

namespace stoa::fsstore {
namespace {

using test::Must;
using testing::ElementsAre;
using testing::IsEmpty;

class StoreTest : public StoreFixture {
 protected:
  const std::string large = RandomBytes(3000);
  std::optional<Files> ann = As("ann");
};

std::string Drain(Download& download) {
  std::string bytes;
  while (true) {
    const absl::string_view piece = Must(download.Next());
    if (piece.empty()) return bytes;
    absl::StrAppend(&bytes, piece);
  }
}

TEST_F(StoreTest, AnyRangeOfAnySizeReadsBack) {
  for (const size_t size : {0, 1, 1000, 1001, 1024, 3000}) {
    const std::string content = large.substr(0, size);
    const auto upload = Must(ann->StartUpload(At("/f")));
    for (size_t at = 0; at < size; at += 333) {
      STOA_ASSERT_OK(upload->Write(content.substr(at, 333)));
    }
    const Info info = Must(upload->Commit()).info;
    EXPECT_EQ(info.size, size);
    EXPECT_EQ(info.crc32, apps::data::Crc32(content));

    const auto download = Must(ann->StartDownload(At("/f")));
    EXPECT_EQ(Drain(*download), content);
    for (const size_t offset : {size_t{0}, size / 3, size}) {
      for (const int64_t length : {int64_t{0}, int64_t{600}, INT64_MAX}) {
        STOA_ASSERT_OK(download->SetRange(offset, length));
        EXPECT_EQ(Drain(*download), content.substr(offset, length));
      }
    }
    STOA_EXPECT_ERROR(download->SetRange(size + 1, 1), kOutOfRange, "/f: ");
  }
  ExpectSound();
}

TEST_F(StoreTest, RefusalsHaveTheirCodes) {
  Plant(*ann, {"/d/f"});
  const Path file = At("/d/f");
  STOA_EXPECT_ERROR(ann->Stat(At("/x/y")), kNotFound, "/x: no such");
  STOA_EXPECT_ERROR(ann->Stat(At("/d/f/y")), kNotFound, "/d/f/y: no such");
  STOA_EXPECT_ERROR(ann->Write(At("/x/y"), ""), kFailedPrecondition, "/x: no");
  STOA_EXPECT_ERROR(ann->MakeFolder(At("/d/f/y/z"), {.parents = true}),
                    kFailedPrecondition, "/d/f: it is a file");
  STOA_EXPECT_ERROR(ann->Write(At("/d"), ""), kAlreadyExists, "a folder");
  STOA_EXPECT_ERROR(ann->MakeFolder(At("/")), kAlreadyExists, "a folder");
  STOA_EXPECT_ERROR(ann->Read(At("/d")), kFailedPrecondition, "not a file");
  STOA_EXPECT_ERROR(ann->List(file), kFailedPrecondition, "not a folder");
  STOA_EXPECT_ERROR(ann->List(At("/"), {.limit = 0}), kInvalidArgument, "page");
  STOA_EXPECT_ERROR(ann->Move(At("/d"), At("/d/e")), kFailedPrecondition,
                    "inside the source");
  STOA_EXPECT_ERROR(ann->Move(file, At("/d"), {.overwrite = true}),
                    kFailedPrecondition, "source lies inside");
  STOA_EXPECT_ERROR(ann->Copy(file, file, {.overwrite = true}),
                    kFailedPrecondition, "is the source");
  STOA_EXPECT_ERROR(ann->Copy(file, At("/d")), kAlreadyExists, "/d: ");
  STOA_EXPECT_ERROR(ann->Delete(At("/")), kPermissionDenied, "cannot be moved");
  STOA_EXPECT_ERROR(ann->Delete(file, {.if_etag = "x"}), kAborted, "changed");
  EXPECT_THAT(Contents(*ann, "/d/f"), ElementsAre("/d/f"));
}

TEST_F(StoreTest, AnUploadChecksItsConditionsAgainWhenItCommits) {
  const auto fresh = Must(ann->StartUpload(At("/f"), {.must_be_new = true}));
  const std::string etag = Must(ann->Write(At("/f"), "first")).info.etag;
  STOA_EXPECT_ERROR(fresh->Commit(), kAlreadyExists, "/f");

  auto stale = Must(ann->StartUpload(At("/f"), {.if_etag = etag}));
  STOA_ASSERT_OK(stale->Write(large));
  STOA_ASSERT_OK(ann->Write(At("/f"), "second", {.if_etag = etag}));
  STOA_EXPECT_ERROR(stale->Commit(), kAborted, "changed");
  stale.reset();
  EXPECT_THAT(Contents(*ann, "/f"), ElementsAre("second", "first"));
  EXPECT_EQ(CountBlobs(), 0);
}

TEST_F(StoreTest, ABrokenUploadChangesNothingAndItsChunksAreReclaimed) {
  STOA_ASSERT_OK(ann->Write(At("/old"), "old"));
  for (const char* path : {"/old", "/new"}) {
    STOA_ASSERT_OK(Must(ann->StartUpload(At(path)))->Write(large));
  }
  EXPECT_EQ(CountBlobs(), 0);

  const auto stalled = Must(ann->StartUpload(At("/old")));
  STOA_ASSERT_OK(stalled->Write(large));
  EXPECT_EQ(Must(store->Upkeep()).reclaimed_uploads, 0);
  Pass(2 * options.abandon_after);
  EXPECT_EQ(Must(store->Upkeep()).reclaimed_uploads, 1);
  STOA_EXPECT_ERROR(stalled->Commit(), kUnavailable, "given up");
  EXPECT_EQ(CountBlobs(), 0);
  EXPECT_THAT(Names(*ann, "/"), ElementsAre("old"));
  EXPECT_THAT(Contents(*ann, "/old"), ElementsAre("old"));
}

TEST_F(StoreTest, AReaderKeepsItsContentOrFails) {
  STOA_ASSERT_OK(ann->Write(At("/f"), large));
  const auto download = Must(ann->StartDownload(At("/f")));
  STOA_ASSERT_OK(ann->Write(At("/f"), RandomBytes(3000, 2)));
  EXPECT_EQ(Drain(*download), large);

  STOA_ASSERT_OK(ann->Delete(At("/f")));
  STOA_ASSERT_OK(ann->EmptyTrash());
  STOA_ASSERT_OK(download->SetRange(0, 10));
  STOA_EXPECT_ERROR(download->Next(), kNotFound, "removed");
}

TEST_F(StoreTest, ADecomposedNameFindsTheFileAndMakesNoTwin) {
  const std::string id = Must(ann->Write(At("/caf\u00e9"), "1")).info.id;
  EXPECT_EQ(Must(ann->Write(At("/cafe\u0301"), "2")).info.id, id);
  STOA_EXPECT_ERROR(ann->MakeFolder(At("/cafe\u0301")), kAlreadyExists, "");
  EXPECT_THAT(Names(*ann, "/"), ElementsAre("caf\u00e9"));
  EXPECT_EQ(Must(ann->Locate(At("/cafe\u0301"))).path, "/home/ann/caf\u00e9");

  STOA_ASSERT_OK(ann->Move(At("/caf\u00e9"), At("/cafe\u0301")));
  EXPECT_THAT(Names(*ann, "/"), ElementsAre("cafe\u0301"));
  ExpectSound();
}

TEST_F(StoreTest, OfManyCreatesOfOneNameOneWins) {
  std::atomic<int> wins = 0;
  std::vector<std::thread> rivals(8);
  for (std::thread& rival : rivals) {
    rival = std::thread([&] {
      for (int i = 0; i < 20; ++i) {
        const auto written =
            ann->Write(At(absl::StrCat("/", i)), large, {.must_be_new = true});
        wins += written.ok() ? 1 : 0;
        EXPECT_TRUE(written.ok() || absl::IsAlreadyExists(written.status()));
      }
    });
  }
  for (std::thread& rival : rivals) rival.join();
  EXPECT_EQ(wins, 20);
  EXPECT_EQ(CountBlobs(), 20);
  EXPECT_EQ(Must(store->Check()).unfinished, 0);
}

TEST_F(StoreTest, PropertiesFollowMovesAndCopies) {
  Plant(*ann, {"/d/f"});
  STOA_ASSERT_OK(ann->ChangeProperties(At("/d/f"), {{"a", "1"}, {"b", ""}}));
  STOA_EXPECT_ERROR(
      ann->ChangeProperties(
          At("/d/f"), {{"a", std::nullopt}, {"c", std::string(1 << 16, 'x')}}),
      kResourceExhausted, "limit");
  const std::string id = Must(ann->Stat(At("/d/f"))).id;
  STOA_ASSERT_OK(ann->Move(At("/d"), At("/e")));
  STOA_ASSERT_OK(ann->Copy(At("/e"), At("/d")));
  STOA_ASSERT_OK(ann->Copy(At("/e"), At("/shallow"), {.shallow = true}));
  const Properties expected = {{"a", "1"}, {"b", ""}};
  EXPECT_EQ(Must(ann->Stat(At("/d/f"))).properties, expected);
  EXPECT_EQ(Must(ann->List(At("/e"))).items[0].properties, expected);
  EXPECT_EQ(Must(ann->Stat(At("/e/f"))).id, id);
  EXPECT_NE(Must(ann->Stat(At("/d/f"))).id, id);
  EXPECT_THAT(Names(*ann, "/shallow"), IsEmpty());
}

TEST_F(StoreTest, WhatIsOverwrittenWholeGoesToTheTrash) {
  Plant(*ann, {"/a/1", "/b/2", "/c/3"});
  EXPECT_TRUE(
      Must(ann->Move(At("/a"), At("/b"), {.overwrite = true})).replaced);
  EXPECT_TRUE(
      Must(ann->Copy(At("/b"), At("/c"), {.overwrite = true})).replaced);
  EXPECT_THAT(Names(*ann, "/c"), ElementsAre("1"));
  EXPECT_EQ(Trash(*ann).size(), 2);
  ExpectSound();
}

TEST_F(StoreTest, AFolderOfManyPagesIsListedMovedCopiedAndDeletedWhole) {
  const int count = Setting("STOA_FOLDER_ENTRIES", 2100);
  Plant(*ann, {"/big/"});
  Strings names;
  for (int i = 0; i < count; ++i) names.push_back(absl::StrFormat("%06d", i));
  STOA_ASSERT_OK(internal::InParallel(count, [&](size_t i) {
    return ann->Write(At("/big/" + names[i]), "x").status();
  }));
  const int64_t rows = CountRows();
  STOA_ASSERT_OK(ann->Move(At("/big"), At("/moved")));
  STOA_ASSERT_OK(ann->Copy(At("/moved"), At("/copy")));
  EXPECT_EQ(Names(*ann, "/moved", 999), names);
  EXPECT_EQ(Names(*ann, "/copy"), names);
  EXPECT_EQ(Must(ann->Measure(At("/"))).bytes, 2 * count);
  STOA_ASSERT_OK(ann->Delete(At("/moved")));
  STOA_ASSERT_OK(ann->EmptyTrash());
  EXPECT_EQ(CountRows(), rows);
  ExpectSound();
}

TEST_F(StoreTest, WalksAndFinds) {
  Plant(*ann, {"/b/\u00c4rger.TXT", "/a", "/b/c/", "/d.txt.gz"});
  Strings walked;
  const auto walk = Must(ann->StartWalk(At("/")));
  while (const auto found = Must(walk->Next())) {
    walked.push_back(found->path.text());
  }
  EXPECT_THAT(walked, ElementsAre("/a", "/b", "/b/c", "/b/\u00c4rger.TXT",
                                  "/d.txt.gz"));
  for (const auto& [pattern, count] : {std::pair("txt", 2),
                                       {"*.txt", 1},
                                       {"a\u0308RG", 1},
                                       {"?", 3},
                                       {"?rger*", 1},
                                       {"*t*t*z", 1}}) {
    EXPECT_EQ(Must(ann->Find(At("/"), pattern)).items.size(), count) << pattern;
  }
  EXPECT_TRUE(Must(ann->Find(At("/"), "txt", {.max_matches = 2})).complete);
  EXPECT_FALSE(Must(ann->Find(At("/"), "txt", {.max_matches = 1})).complete);
  EXPECT_FALSE(Must(ann->Find(At("/"), "zzz", {.max_visited = 4})).complete);
}

// Ways to save "/doc" with a new content. `save` takes that content.
class SavingTest : public StoreTest {
 protected:
  void ExpectHistoryAndSharingStay(
      absl::FunctionRef<void(const std::string&)> save) {
    const std::string id = Must(ann->Write(At("/doc"), "old")).info.id;
    const Files bob = As("bob");
    STOA_ASSERT_OK(ann->ShareWith(At("/doc"), "bob", ShareAccess::kRead));
    const int64_t rows = CountRows();
    save("small");
    save(large);
    EXPECT_EQ(Must(ann->Stat(At("/doc"))).id, id);
    EXPECT_THAT(Contents(bob, "/Shared with me/ann/doc"),
                ElementsAre(large, "small", "old"));
    EXPECT_THAT(Names(*ann, "/"), ElementsAre("doc"));
    EXPECT_EQ(CountRows(), rows);
    EXPECT_EQ(CountBlobs(), 1);
    ExpectSound();
  }
};

TEST_F(SavingTest, EmptyFirst) {
  ExpectHistoryAndSharingStay([&](const std::string& content) {
    Must(ann->Write(At("/doc"), ""));
    Must(ann->Write(At("/doc"), content));
  });
}

TEST_F(SavingTest, MoveOver) {
  ExpectHistoryAndSharingStay([&](const std::string& content) {
    Must(ann->Write(At("/doc.tmp"), ""));
    Must(ann->Write(At("/doc.tmp"), content));
    Must(ann->Move(At("/doc.tmp"), At("/doc"), {.overwrite = true}));
  });
}

TEST_F(SavingTest, RenameAwayThenMoveIn) {
  ExpectHistoryAndSharingStay([&](const std::string& content) {
    Must(ann->Write(At("/~WRD0000.tmp"), content));
    Must(ann->Move(At("/doc"), At("/~WRL0001.tmp")));
    Must(ann->Move(At("/~WRD0000.tmp"), At("/doc")));
    STOA_ASSERT_OK(ann->Delete(At("/~WRL0001.tmp")));
  });
}

TEST_F(SavingTest, RenameAwayThenWrite) {
  ExpectHistoryAndSharingStay([&](const std::string& content) {
    Must(ann->Move(At("/doc"), At("/doc~")));
    Must(ann->Write(At("/doc"), content));
    STOA_ASSERT_OK(ann->Delete(At("/doc~")));
  });
}

TEST_F(StoreTest, WhatIsNoSaveKeepsItsOwnHistory) {
  Plant(*ann, {"/plan", "/other"});
  Must(ann->Move(At("/plan"), At("/plan 2026")));
  Must(ann->Write(At("/plan"), "new"));
  STOA_ASSERT_OK(ann->Delete(At("/plan 2026")));
  EXPECT_THAT(Contents(*ann, "/plan"), ElementsAre("new"));

  Must(ann->Write(At("/other"), "newer"));
  Must(ann->Move(At("/other"), At("/plan"), {.overwrite = true}));
  EXPECT_THAT(Contents(*ann, "/plan"), ElementsAre("newer", "new"));
  STOA_ASSERT_OK(ann->Restore(Trash(*ann).front().id));
  EXPECT_THAT(Contents(*ann, "/other"), ElementsAre("newer", "/other"));
}

TEST_F(StoreTest, VersionsAreRestoredLimitedAndExpired) {
  const std::string first = Must(ann->Write(At("/f"), large)).info.etag;
  STOA_ASSERT_OK(ann->Write(At("/f"), "second"));
  EXPECT_NE(Must(ann->RestoreVersion(At("/f"), first)).etag, first);
  EXPECT_THAT(Contents(*ann, "/f"), ElementsAre(large, "second", large));
  STOA_EXPECT_ERROR(ann->RestoreVersion(At("/f"), "x"), kNotFound, "version");

  Pass(Retention().keep_versions - absl::Hours(1));
  EXPECT_EQ(Must(store->Upkeep()).expired_versions, 0);
  Pass(absl::Hours(2));
  EXPECT_EQ(Must(store->Upkeep()).expired_versions, 2);
  EXPECT_THAT(Contents(*ann, "/f"), ElementsAre(large));

  for (int i = 0; i <= Retention().max_versions; ++i)
    Must(ann->Write(At("/f"), "x"));
  EXPECT_EQ(CountBlobs(), 0);
  EXPECT_EQ(
      Must(table().Aggregate(AggregateKind::kCount, {.columns = {{"content"}}}))
          .cells,
      Retention().max_versions + 1);
}

TEST_F(StoreTest, ARestoreOverwritesNothingAndSaysWhereItWent) {
  const auto restore = [&] {
    return Must(ann->Restore(Trash(*ann).back().id)).text();
  };
  Plant(*ann, {"/d/a.txt"});
  STOA_ASSERT_OK(ann->Delete(At("/d/a.txt")));
  EXPECT_EQ(Trash(*ann)[0].path.text(), "/d/a.txt");
  EXPECT_EQ(Trash(*root)[0].path.text(), "/home/ann/d/a.txt");
  STOA_ASSERT_OK(ann->Move(At("/d"), At("/e")));
  EXPECT_EQ(restore(), "/e/a.txt");

  STOA_ASSERT_OK(ann->Delete(At("/e/a.txt")));
  Plant(*ann, {"/e/a.txt", "/e/a (restored).txt"});
  EXPECT_EQ(restore(), "/e/a (restored 2).txt");
  EXPECT_THAT(Contents(*ann, "/e/a.txt"), ElementsAre("/e/a.txt"));
  EXPECT_THAT(Contents(*ann, "/e/a (restored 2).txt"), ElementsAre("/d/a.txt"));

  STOA_ASSERT_OK(ann->Delete(At("/e/a.txt")));
  STOA_ASSERT_OK(ann->Delete(At("/e")));
  EXPECT_EQ(restore(), "/a.txt");
  ExpectSound();
}

TEST_F(StoreTest, TheSpaceOfExpiredTrashComesBack) {
  ann.reset();
  options.inline_bytes = options.chunk_bytes = 200'000;
  Reopen();
  Plant(*root, {"/gone/", "/stays/"});
  for (int i = 0; i < 10; ++i) {
    const std::string name = absl::StrCat(i < 3 ? "/gone/" : "/stays/", i);
    Must(root->Write(At(name + " cell"), RandomBytes(200'000, i)));
    Must(root->Write(At(name + " blob"), RandomBytes(800'000, i)));
  }
  STOA_ASSERT_OK(root->Delete(At("/gone")));
  EXPECT_EQ(Must(store->Upkeep({.always_compact = true})).expired_trash_items,
            0);
  const auto stored = [&] {
    int64_t bytes = 0;
    for (const char* name : {"fsstore", "fsstore_blobs"}) {
      for (const auto& region :
           Must(database->admin().DescribeTable(name)).regions) {
        for (const StoreStatus& family : region.stores) {
          bytes += family.file_bytes + family.mob_file_bytes;
        }
      }
    }
    return bytes;
  };
  EXPECT_GT(stored(), 10'000'000);

  Pass(Retention().keep_trash);
  const UpkeepReport report = Must(store->Upkeep());
  EXPECT_EQ(report.expired_trash_items, 1);
  EXPECT_TRUE(report.compacted);
  EXPECT_LT(stored(), 7'200'000);
  EXPECT_FALSE(Must(store->Upkeep()).compacted);
  ExpectSound();
}

TEST_F(StoreTest, ANewerFormatIsRefused) {
  Plant(*root, {"/f"});
  STOA_ASSERT_OK(
      table().Apply(RowMutation(RowOf("/f")).Set("meta", "format", "3")));
  STOA_EXPECT_ERROR(root->Write(At("/f"), ""), kUnimplemented, "format 3");
}

}  // namespace
}  // namespace stoa::fsstore
