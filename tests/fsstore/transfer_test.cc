#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "fsstore/store/packing.h"
#include "fsstore/transfer/get.h"
#include "fsstore/transfer/put.h"
#include "tests/fsstore/fixture.h"

namespace stoa::fsstore {
namespace {

namespace fs = std::filesystem;
using test::Must;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class TransferTest : public StoreFixture {
 protected:
  // These keep the messages of their problems in `problems`.
  absl::StatusOr<TransferSummary> PutTree(const std::string& source,
                                          absl::string_view target) {
    STOA_ASSIGN_OR_RETURN(const Source opened, Source::Open(source));
    return Put(*root, opened, target, transfer);
  }
  absl::StatusOr<TransferSummary> GetTree(absl::string_view source,
                                          const std::string& target) {
    return Get(*root, source, target, transfer);
  }

  const test::TempFolder local;
  Strings problems;
  TransferOptions transfer = {
      .on_problem = [this](const absl::Status& problem) {
        problems.emplace_back(problem.message());
      }};
};

TEST_F(TransferTest, ARealTreeSurvivesFlushCompactionAndRestart) {
  const std::string headers = "/usr/include/c++";
  options = {};
  Reopen();
  WriteLocal(local / "large", RandomBytes(10 << 20));
  WriteLocal(local / "larger", RandomBytes((10 << 20) + 1));
  std::atomic<int64_t> progress = 0;
  transfer.on_progress = [&](int64_t bytes) { progress += bytes; };
  Admin& admin = database->admin();
  const TransferSummary put = Must(PutTree(headers, "/"));
  EXPECT_EQ(progress, put.bytes);
  STOA_ASSERT_OK(admin.Flush(table().name()));
  STOA_ASSERT_OK(PutTree(local / "large", "/"));
  EXPECT_EQ(CountBlobs(), 0);
  STOA_ASSERT_OK(PutTree(local / "larger", "/"));
  EXPECT_EQ(CountBlobs(), 1);
  STOA_ASSERT_OK(admin.Flush(table().name()));
  STOA_ASSERT_OK(admin.Compact(table().name(), Compaction::kMajor));
  Reopen();

  const TransferSummary got = Must(GetTree("/c++", local / "headers"));
  STOA_ASSERT_OK(GetTree("/large", local / "large-copy"));
  STOA_ASSERT_OK(GetTree("/larger", local / "larger-copy"));
  EXPECT_TRUE(SameTree(local / "larger", local / "larger-copy"));
  EXPECT_THAT(problems, IsEmpty());
  EXPECT_GT(put.files, 500);
  EXPECT_EQ(got.bytes, put.bytes);
  EXPECT_TRUE(SameTree(headers, local / "headers"));
  EXPECT_TRUE(SameTree(local / "large", local / "large-copy"));

  int64_t mob_bytes = 0;
  const TableStatus status =
      Must(database->admin().DescribeTable(table().name()));
  for (const RegionStatus& region : status.regions) {
    for (const StoreStatus& family : region.stores) {
      EXPECT_LE(family.files, 1);
      EXPECT_LT(family.file_bytes, 9'000'000);
      mob_bytes += family.mob_file_bytes;
    }
  }
  EXPECT_GT(mob_bytes, 9'000'000);
}

TEST_F(TransferTest, OddNamesModesAndEmptyThingsComeBack) {
  for (const char* name : {"%25 #+ 'a' \"b\"", "new\nline", "-rf", ".hidden",
                           "cafe\u0301", "back\\slash", "sub/报告"}) {
    WriteLocal(local / "in/" + name, name);
  }
  WriteLocal(local / "in/" + std::string(255, 'n'), "");
  fs::create_directory(local / "in/empty");
  fs::permissions(local / "in/-rf", fs::perms(04751));
  fs::permissions(local / "in/sub", fs::perms(0555));

  const TransferSummary put = Must(PutTree(local / "in", "/in"));
  EXPECT_EQ(put.files, 8);
  EXPECT_EQ(put.folders, 3);
  fs::create_directory(local / "out");
  for (const bool replace : {false, false, true}) {
    transfer.if_exists = replace ? IfExists::kReplace : IfExists::kKeep;
    STOA_ASSERT_OK(GetTree("/in", local / "out"));
    EXPECT_TRUE(SameTree(local / "in", local / "out/in"));
  }
  EXPECT_THAT(problems, IsEmpty());
  for (const char* folder : {"in/sub", "out/in/sub"}) {
    fs::permissions(local / folder, fs::perms::owner_all);  // For clean-up.
  }
}

TEST_F(TransferTest, AFolderOfSeveralPagesIsCopiedWhole) {
  for (int i = 0; i < 2100; ++i) {
    WriteLocal(local / absl::StrCat("in/", i, i % 20 == 0 ? "/inner" : ""),
               absl::StrCat(i));
  }
  STOA_ASSERT_OK(PutTree(local / "in", "/in"));
  STOA_ASSERT_OK(GetTree("/in", local / "out"));
  EXPECT_TRUE(SameTree(local / "in", local / "out"));
}

TEST_F(TransferTest, PutChoosesItsPlaceAsCpDoes) {
  WriteLocal(local / "tree/file", "x");
  STOA_ASSERT_OK(PutTree(local / "tree", "/a"));
  STOA_ASSERT_OK(PutTree(local / "tree/", "/a"));
  STOA_ASSERT_OK(PutTree(local / "tree/file", "/a/renamed"));
  STOA_ASSERT_OK(PutTree(local / "tree/.", "/"));
  STOA_ASSERT_OK(PutTree(local / "tree/.", "/b/"));
  EXPECT_THAT(Names(*root, "/"), ElementsAre("a", "b", "file"));
  EXPECT_THAT(Names(*root, "/a"), ElementsAre("file", "renamed", "tree"));
  EXPECT_THAT(Names(*root, "/b"), ElementsAre("file"));

  STOA_EXPECT_ERROR(PutTree(local / "tree/file", "/c/"), kNotFound, "/c: no");
  STOA_EXPECT_ERROR(PutTree(local / "tree", "/c/d"), kNotFound, "/c: no");
  STOA_EXPECT_ERROR(PutTree(local / "tree/file", "/file/"), kFailedPrecondition,
                    "not a folder");
  STOA_EXPECT_ERROR(PutTree("", "/"), kInvalidArgument, "empty");
  STOA_EXPECT_ERROR(PutTree(local / "typo", "/"), kNotFound, "typo: No such");
  EXPECT_EQ(Must(PutTree(local / "tree", "/file")).problems, 1);
  EXPECT_THAT(problems, ElementsAre(HasSubstr("a file with this name")));
}

TEST_F(TransferTest, GetChoosesItsPlaceAsCpDoes) {
  Plant(*root, {"/tree/file"});
  STOA_ASSERT_OK(GetTree("/tree", local / "a"));
  STOA_ASSERT_OK(GetTree("/tree/", local / "a"));
  STOA_ASSERT_OK(GetTree("/tree/file", local / "a/renamed"));
  STOA_ASSERT_OK(GetTree("/tree/.", local.path()));
  STOA_ASSERT_OK(GetTree("/", local / "b/"));
  EXPECT_THAT(LocalNames(local.path()), ElementsAre("a", "b", "file"));
  EXPECT_THAT(LocalNames(local / "a"), ElementsAre("file", "renamed", "tree"));
  EXPECT_THAT(LocalNames(local / "b"), ElementsAre("tree"));

  STOA_EXPECT_ERROR(GetTree("/tree/file", local / "c/"), kNotFound, "c/: No");
  STOA_EXPECT_ERROR(GetTree("/tree", local / "c/d"), kNotFound, "c/: No");
  STOA_EXPECT_ERROR(GetTree("/tree", ""), kInvalidArgument, "empty");
  STOA_EXPECT_ERROR(GetTree("/typo", local.path()), kNotFound, "/typo: no");
  EXPECT_EQ(Must(GetTree("/tree", local / "file")).problems, 1);
  EXPECT_THAT(problems, ElementsAre(HasSubstr("a file with this name")));
}

// Two versions of a tree. The file that differs has one size in both.
class MergeTest : public TransferTest {
 protected:
  MergeTest() {
    WriteLocal(local / "old/tree/changed", "old");
    WriteLocal(local / "old/tree/same", "same");
    WriteLocal(local / "old/tree/extra", "extra");
    fs::permissions(local / "old/tree", fs::perms(0700));
    WriteLocal(local / "new/tree/changed", "new");
    WriteLocal(local / "new/tree/same", "same");
    WriteLocal(local / "new/tree/added", "added");
    fs::permissions(local / "new/tree", fs::perms(0755));
  }

  void ExpectOnlyAdded(const TransferSummary& summary) const {
    EXPECT_EQ(summary.files, 1);
    EXPECT_EQ(summary.kept_files, 1);
    EXPECT_EQ(summary.replaced_files, 0);
    EXPECT_THAT(problems,
                ElementsAre(ContainsRegex("changed: .*other content")));
  }
};

TEST_F(MergeTest, PutReplacesOnlyWhenAsked) {
  STOA_ASSERT_OK(PutTree(local / "old/tree", "/"));
  ExpectOnlyAdded(Must(PutTree(local / "new/tree", "/")));
  EXPECT_EQ(Must(root->Read(At("/tree/changed"))), "old");
  EXPECT_EQ(Must(root->Stat(At("/tree"))).mode, 0700);

  transfer.if_exists = IfExists::kReplace;
  EXPECT_EQ(Must(PutTree(local / "new/tree", "/")).replaced_files, 3);
  EXPECT_EQ(Must(root->Read(At("/tree/changed"))), "new");
  EXPECT_EQ(Must(root->Stat(At("/tree"))).mode, 0755);
  EXPECT_THAT(Names(*root, "/tree"),
              ElementsAre("added", "changed", "extra", "same"));
  EXPECT_EQ(CountRows(), 7);
}

TEST_F(MergeTest, AnUpdateGivesOnlyWhatDiffersANewVersion) {
  STOA_ASSERT_OK(PutTree(local / "old/tree", "/"));
  STOA_ASSERT_OK(root->SetMode(At("/tree/changed"), 0600));
  transfer.if_exists = IfExists::kUpdate;
  EXPECT_EQ(Must(PutTree(local / "new/tree", "/")).replaced_files, 1);
  EXPECT_THAT(Contents(*root, "/tree/changed"), ElementsAre("new", "old"));
  EXPECT_THAT(Contents(*root, "/tree/same"), ElementsAre("same"));
  EXPECT_EQ(Must(root->Stat(At("/tree/changed"))).mode, 0600);
}

TEST_F(MergeTest, GetReplacesOnlyWhenAsked) {
  STOA_ASSERT_OK(PutTree(local / "new/tree", "/"));
  ExpectOnlyAdded(Must(GetTree("/tree", local / "old")));
  EXPECT_EQ(ReadLocal(local / "old/tree/changed"), "old");
  EXPECT_EQ(fs::status(local / "old/tree").permissions(), fs::perms(0700));

  transfer.if_exists = IfExists::kReplace;
  EXPECT_EQ(Must(GetTree("/tree", local / "old")).replaced_files, 3);
  EXPECT_EQ(ReadLocal(local / "old/tree/changed"), "new");
  EXPECT_EQ(fs::status(local / "old/tree").permissions(), fs::perms(0755));
  EXPECT_THAT(LocalNames(local / "old/tree"),
              ElementsAre("added", "changed", "extra", "same"));
}

TEST_F(TransferTest, PutReportsWhatItLeavesOutAndCopiesTheRest) {
  WriteLocal(local / "in/good", "x");
  WriteLocal(local / "in/bad\xFF", "x");
  fs::create_directory_symlink(local / "in", local / "in/loop");
  ASSERT_EQ(mkfifo((local / "in/fifo").c_str(), 0600), 0);

  EXPECT_EQ(Must(PutTree(local / "in", "/")).problems, 3);
  EXPECT_THAT(problems,
              UnorderedElementsAre(HasSubstr(R"('bad\xFF' cannot be a name)"),
                                   HasSubstr("in/loop: it is a symbolic link"),
                                   HasSubstr("in/fifo: it is a pipe")));
  EXPECT_THAT(Names(*root, "/in"), ElementsAre("good"));
  EXPECT_EQ(CountRows(), 4);
}

TEST_F(TransferTest, PutFollowsTheLinkThatItWasGiven) {
  WriteLocal(local / "real/file", "x");
  fs::create_directory_symlink("real", local / "link");
  STOA_ASSERT_OK(PutTree(local / "link", "/"));
  EXPECT_EQ(Must(root->Read(At("/link/file"))), "x");
}

TEST_F(TransferTest, LocalNamesWithOneKeyNeverOverwriteEachOther) {
  WriteLocal(local / "in/caf\u00e9", "composed");
  WriteLocal(local / "in/cafe\u0301", "decomposed");
  WriteLocal(local / "in/A\u030a", "ring");
  WriteLocal(local / "in/\u212b", "angstrom");
  EXPECT_EQ(Must(PutTree(local / "in", "/")).files, 2);
  EXPECT_THAT(problems,
              ElementsAre(HasSubstr("Unicode"), HasSubstr("Unicode")));
  EXPECT_EQ(Must(root->Read(At("/in/caf\u00e9"))), "composed");
}

TEST_F(TransferTest, GetNeitherFollowsNorReplacesALink) {
  WriteLocal(local / "in/file", "new");
  WriteLocal(local / "in/folder/inner", "new");
  STOA_ASSERT_OK(PutTree(local / "in", "/"));
  WriteLocal(local / "outside/file", "precious");
  fs::create_directory(local / "out");
  fs::create_symlink(local / "outside/file", local / "out/file");
  fs::create_directory_symlink(local / "outside", local / "out/folder");

  transfer.if_exists = IfExists::kReplace;
  EXPECT_EQ(Must(GetTree("/in/.", local / "out")).problems, 2);
  EXPECT_THAT(problems, testing::Each(HasSubstr("symbolic link")));
  EXPECT_THAT(LocalNames(local / "outside"), ElementsAre("file"));
  EXPECT_EQ(ReadLocal(local / "out/file"), "precious");
}

TEST_F(TransferTest, GetRefusesAStoredNameThatLeadsOutside) {
  Plant(*root, {"/0", "/1"});
  for (const auto& [file, name] :
       {std::pair("/0", std::string("../escaped")), {"/1", local / "abs"}}) {
    const Row row = *Must(table().Get(RowOf(file)));
    internal::Place place;
    ASSERT_TRUE(internal::Unpack(*row.Value("meta", "parent"), place));
    place.name = name;
    STOA_ASSERT_OK(table().Apply(
        RowMutation(RowOf(file)).Set("meta", "parent", internal::Pack(place))));
  }
  EXPECT_EQ(Must(GetTree("/", local / "out")).problems, 2);
  EXPECT_THAT(problems, testing::Each(HasSubstr("it holds a slash")));
  EXPECT_THAT(LocalNames(local.path()), ElementsAre("out"));
}

TEST_F(TransferTest, ADamagedFileLeavesTheLocalOneAlone) {
  const Written file = Must(root->Write(At("/file"), "stored"));
  STOA_ASSERT_OK(table().Apply(
      RowMutation(RowOf("/file")).Set("content", file.info.etag, "stor")));
  WriteLocal(local / "file", "local");
  transfer.if_exists = IfExists::kReplace;
  EXPECT_EQ(Must(GetTree("/file", local.path())).files, 0);
  EXPECT_THAT(problems, ElementsAre(HasSubstr("damaged")));
  EXPECT_EQ(ReadLocal(local / "file"), "local");
}

TEST_F(TransferTest, FoldersPastTheDepthLimitAreReported) {
  std::string deep;
  for (size_t depth = 0; depth <= kMaxPathNames; ++depth) deep += "d/";
  fs::create_directories(local / deep);
  EXPECT_EQ(Must(PutTree(local / "d", "/")).folders, kMaxPathNames);
  Plant(*root, {"/e/"});
  STOA_ASSERT_OK(root->Move(At("/d"), At("/e/d")));
  EXPECT_EQ(Must(GetTree("/e", local / "out")).folders, kMaxPathNames);
  EXPECT_THAT(problems, ElementsAre(HasSubstr("256 names deep"),
                                    HasSubstr("256 names deep")));
}

TEST_F(TransferTest, AStoppedTransferLeavesOnlyWholeFiles) {
  const std::string content = RandomBytes(2000);
  for (int i = 0; i < 100; ++i) {
    WriteLocal(local / absl::StrCat("in/", i), content);
  }
  std::atomic<int64_t> left = 40 * content.size();
  transfer.on_progress = [&](int64_t bytes) { left -= bytes; };
  transfer.should_stop = [&] { return left < 0; };
  STOA_EXPECT_ERROR(PutTree(local / "in", "/"), kCancelled, "interrupted");
  const Usage stored = Must(root->Measure(At("/in")));
  EXPECT_LE(stored.files, 40);
  EXPECT_EQ(stored.bytes, stored.files * content.size());
  EXPECT_EQ(CountBlobs(), stored.files);

  left = 10 * content.size();
  STOA_EXPECT_ERROR(GetTree("/in", local / "out"), kCancelled, "interrupted");
  for (const std::string& name : LocalNames(local / "out")) {
    EXPECT_EQ(ReadLocal(local / "out/" + name), content);
  }
}

}  // namespace
}  // namespace stoa::fsstore
