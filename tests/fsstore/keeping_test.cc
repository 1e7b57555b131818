// Saves, moves and settings that must neither lose nor expose a content.

#include <gmock/gmock.h>

#include "tests/fsstore/fixture.h"

namespace stoa::fsstore {
namespace {

using test::Must;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class KeepingTest : public StoreFixture {
 protected:
  KeepingTest() {
    Plant(ann, {"/team/"});
    STOA_EXPECT_OK(ann.ShareWith(At("/team"), "bob", ShareAccess::kWrite));
    Put("/team/f", {"v0", "v1"});
  }
  void TearDown() override {
    STOA_EXPECT_OK(store->Upkeep());
    ExpectSound();
  }

  static Path Shared(const std::string& path) {
    return At("/Shared with me/ann" + path);
  }
  void Put(absl::string_view path, const Strings& contents) const {
    for (const std::string& text : contents) Must(ann.Write(At(path), text));
  }
  void Move(absl::string_view from, absl::string_view to) const {
    Must(ann.Move(At(from), At(to), {.overwrite = true}));
  }
  void ExpectPrivate() const {
    STOA_EXPECT_ERROR(bob.Read(Shared("/team/f")), kPermissionDenied,
                      "private");
  }

  const std::string large = RandomBytes(3000);
  const Files ann = As("ann");
  const Files bob = As("bob");
};

TEST_F(KeepingTest, AFileThatIsMovedBackKeepsItsIdVersionsAndShares) {
  STOA_ASSERT_OK(ann.ShareWith(At("/team/f"), "bob", ShareAccess::kRead));
  const std::string id = Must(ann.Stat(At("/team/f"))).id;
  Move("/team/f", "/team/f~");
  Put("/team/f", {large, "half"});
  Move("/team/f~", "/team/f");
  EXPECT_EQ(Must(ann.Stat(At("/team/f"))).id, id);
  EXPECT_THAT(Contents(bob, "/Shared with me/ann/f"),
              ElementsAre("v1", "half", large, "v0"));
  EXPECT_THAT(Names(ann, "/team"), ElementsAre("f"));
}

TEST_F(KeepingTest, ABackupThatIsMovedOverAnotherFileGoesToTheTrash) {
  Put("/team/g", {"g"});
  Move("/team/f", "/team/f~");
  Move("/team/f~", "/team/g");
  STOA_ASSERT_OK(ann.Restore(Trash(ann).at(0).id));
  EXPECT_THAT(Contents(ann, "/team/f~"), ElementsAre("v1", "v0"));
}

TEST_F(KeepingTest, DeletingTheBackupKeepsEverySaveSince) {
  Move("/team/f", "/team/f.bak");
  Put("/team/f.tmp", {"n1"});
  Move("/team/f.tmp", "/team/f");
  Put("/team/f", {large, "n3"});
  STOA_ASSERT_OK(ann.Delete(At("/team/f.bak")));
  Move("/team/f", "/team/f~");
  Put("/team/f", {"n4", "n5"});
  STOA_ASSERT_OK(ann.Delete(At("/team/f~")));
  Put("/team/f.tmp", {"n6", "n7"});
  Move("/team/f.tmp", "/team/f");
  EXPECT_THAT(
      Contents(ann, "/team/f"),
      ElementsAre("n7", "n6", "n5", "n4", "n3", large, "n1", "v1", "v0"));
  EXPECT_THAT(Trash(ann), IsEmpty());
}

TEST_F(KeepingTest, AGuestCannotCarryOffWhatAnotherWrote) {
  Put("/team/c", {"hers"});
  Must(bob.Write(Shared("/team/m"), ""));
  Must(bob.Move(Shared("/team/c"), Shared("/team/m"), {.overwrite = true}));
  STOA_EXPECT_ERROR(bob.Move(Shared("/team/m"), At("/m")), kPermissionDenied,
                    "copy it");
  Must(bob.Write(Shared("/team/m"), "his"));
  STOA_EXPECT_ERROR(bob.Move(Shared("/team/m"), At("/m")), kPermissionDenied,
                    "copy it");
}

TEST_F(KeepingTest, APrivateSuccessorStaysPrivate) {
  Move("/team/f", "/team/f.old");
  Must(ann.Write(At("/team/f"), "secret", {.mode = 0600}));
  STOA_ASSERT_OK(ann.Delete(At("/team/f.old")));
  ExpectPrivate();
  EXPECT_THAT(Trash(ann), SizeIs(1));
}

TEST_F(KeepingTest, APrivateFileThatIsMovedOverAnotherStaysPrivate) {
  Must(ann.Write(At("/secret"), "secret", {.mode = 0600}));
  Move("/secret", "/team/f");
  ExpectPrivate();
  EXPECT_THAT(Trash(ann), SizeIs(1));
}

TEST_F(KeepingTest, APrivateFileThatIsSavedWithABackupStaysPrivate) {
  STOA_ASSERT_OK(ann.SetMode(At("/team/f"), 0600));
  Move("/team/f", "/team/f~");
  Put("/team/f", {"written"});
  ExpectPrivate();
  Put("/team/f.tmp", {"moved in"});
  Move("/team/f", "/team/f.bak");
  Move("/team/f.tmp", "/team/f");
  ExpectPrivate();
}

TEST_F(KeepingTest, TheRetentionHoldsForEveryProgram) {
  StoreOptions given = options;
  given.max_versions = 500;
  given.keep_trash = absl::Hours(90 * 24);
  STOA_ASSERT_OK(FileStore::Open(*database, given));
  Put("/team/f", Strings(110, "x"));
  EXPECT_EQ(Must(ann.Stat(At("/team/f"))).earlier_versions, 111);

  given = options;
  given.max_versions = 5;
  STOA_ASSERT_OK(FileStore::Open(*database, given));
  EXPECT_EQ(Must(store->Upkeep({.expire = false})).expired_versions, 0);
  EXPECT_EQ(Must(store->Upkeep()).expired_versions, 106);

  STOA_ASSERT_OK(ann.Delete(At("/team/f")));
  Pass(absl::Hours(60 * 24));
  EXPECT_EQ(Must(store->Upkeep()).expired_trash_items, 0);
}

TEST_F(KeepingTest, LargeUploadsTakeTurns) {
  options.max_large_uploads = 1;
  options.upload_wait = absl::ZeroDuration();
  options.inline_bytes = 1 << 20;
  const Files files =
      Must(FileStore::Open(*database, options)).AsAdministrator();
  const std::string piece(300'000, 'x');
  auto first = Must(files.StartUpload(At("/1")));
  STOA_ASSERT_OK(first->Write(piece));
  const auto second = Must(files.StartUpload(At("/2")));
  STOA_EXPECT_OK(second->Write("small"));
  STOA_EXPECT_ERROR(second->Write(piece), kUnavailable, "too many");
  STOA_EXPECT_ERROR(second->Commit(), kUnavailable, "too many");
  first.reset();
  STOA_EXPECT_OK(Must(files.StartUpload(At("/3")))->Write(piece));
}

}  // namespace
}  // namespace stoa::fsstore
