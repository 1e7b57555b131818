#include <gmock/gmock.h>

#include <functional>
#include <map>

#include "tests/fsstore/fixture.h"

namespace stoa::fsstore {
namespace {

using test::Must;
using testing::ElementsAre;
using testing::IsEmpty;

class RightsTest : public StoreFixture {
 protected:
  RightsTest() { Plant(ann, {"/team/f", "/team/sub/g", "/secret"}); }

  static Path Shared(const std::string& path) {
    return At("/Shared with me/ann" + path);
  }
  void Share(absl::string_view path, ShareAccess access) const {
    STOA_ASSERT_OK(ann.ShareWith(At(path), "Bob", access));
  }

  // The calls on the shared folder that work for bob.
  Strings Possible() const {
    const Path file = Shared("/team/f");
    const Path folder = Shared("/team");
    Plant(bob, {"/mine"});
    const std::map<std::string, std::function<absl::Status()>> calls = {
        {"chmod", [&] { return bob.SetMode(file, 0644); }},
        {"copy in",
         [&] { return bob.Copy(At("/mine"), Shared("/team/c")).status(); }},
        {"copy out", [&] { return bob.Copy(folder, At("/copy")).status(); }},
        {"create", [&] { return bob.Write(Shared("/team/n"), "").status(); }},
        {"delete", [&] { return bob.Delete(Shared("/team/sub/g")); }},
        {"delete top", [&] { return bob.Delete(folder); }},
        {"du", [&] { return bob.Measure(folder).status(); }},
        {"find", [&] { return bob.Find(folder, "f").status(); }},
        {"list", [&] { return bob.List(folder).status(); }},
        {"mkdir", [&] { return bob.MakeFolder(Shared("/team/d")).status(); }},
        {"move out", [&] { return bob.Move(file, At("/taken")).status(); }},
        {"move over",
         [&] { return bob.Move(At("/mine"), file, {true}).status(); }},
        {"properties",
         [&] {
           return bob.ChangeProperties(file, {{"a", "b"}});
         }},
        {"read", [&] { return bob.Read(file).status(); }},
        {"rename",
         [&] {
           return bob.Move(Shared("/team/sub"), Shared("/team/s")).status();
         }},
        {"revert",
         [&] {
           return bob.RestoreVersion(file, Must(ann.Stat(At("/team/f"))).etag)
               .status();
         }},
        {"share",
         [&] { return bob.ShareWith(file, "bob", ShareAccess::kWrite); }},
        {"shares", [&] { return bob.ListShares(folder).status(); }},
        {"touch", [&] { return bob.SetModified(file, absl::Now()); }},
        {"unshare", [&] { return bob.Unshare(folder, "bob"); }},
        {"versions", [&] { return bob.ListVersions(file).status(); }},
        {"walk", [&] { return bob.StartWalk(folder).status(); }},
        {"write", [&] { return bob.Write(file, "new").status(); }}};
    Strings possible;
    for (const auto& [name, call] : calls) {
      if (call().ok()) possible.push_back(name);
    }
    return possible;
  }

  const Files ann = As("ann");
  const Files bob = As("bob");
};

TEST_F(RightsTest, AStrangerCanDoNothing) {
  EXPECT_THAT(Names(bob, "/"), IsEmpty());
  EXPECT_THAT(Possible(), IsEmpty());
  STOA_EXPECT_ERROR(bob.Write(At("/Shared with me"), ""), kPermissionDenied,
                    "kept for");
  STOA_EXPECT_ERROR(ann.ShareWith(At("/team"), "eve", ShareAccess::kRead),
                    kNotFound, "eve");
  STOA_ASSERT_OK(ann.Delete(At("/secret")));
  EXPECT_THAT(Trash(bob), IsEmpty());
  STOA_EXPECT_ERROR(bob.Restore(Trash(ann)[0].id), kNotFound, "no item");
  STOA_EXPECT_ERROR(bob.Purge(Trash(ann)[0].id), kNotFound, "no item");
  STOA_ASSERT_OK(bob.EmptyTrash());
  EXPECT_EQ(Trash(ann).size(), 1);
}

TEST_F(RightsTest, AReaderCanOnlyRead) {
  Share("/team", ShareAccess::kRead);
  EXPECT_THAT(Possible(), ElementsAre("copy out", "du", "find", "list", "read",
                                      "versions", "walk"));
  STOA_EXPECT_ERROR(bob.Stat(Shared("/secret")), kNotFound, "");
}

TEST_F(RightsTest, AWriterCanChangeWhatIsInside) {
  Share("/team", ShareAccess::kWrite);
  EXPECT_THAT(
      Possible(),
      ElementsAre("copy in", "copy out", "create", "delete", "du", "find",
                  "list", "mkdir", "move over", "properties", "read", "rename",
                  "revert", "touch", "versions", "walk", "write"));
  EXPECT_EQ(Trash(ann).at(0).deleted_by, "bob");
  EXPECT_EQ(Must(ann.Stat(At("/team/n"))).owner, "bob");
  STOA_EXPECT_OK(bob.Move(Shared("/team/n"), At("/n")));
  ExpectSound();
}

TEST_F(RightsTest, AShareEndsAtOnceAlsoForAnUploadUnderWay) {
  Share("/team", ShareAccess::kWrite);
  const auto upload = Must(bob.StartUpload(Shared("/team/f")));
  Share("/team", ShareAccess::kRead);
  STOA_EXPECT_ERROR(upload->Commit(), kPermissionDenied, "reading only");
  STOA_ASSERT_OK(ann.Unshare(At("/team"), "bob"));
  EXPECT_THAT(Must(ann.ListShares(At("/team"))), IsEmpty());
  EXPECT_THAT(Possible(), IsEmpty());
}

TEST_F(RightsTest, RightsFollowFromWhereANodeLiesNow) {
  Share("/team", ShareAccess::kRead);
  STOA_ASSERT_OK(bob.Read(Shared("/team/sub/g")));
  Must(ann.Move(At("/team/sub"), At("/sub")));
  Must(ann.Move(At("/secret"), At("/team/secret")));
  Must(ann.Move(At("/team"), At("/sub/renamed")));
  STOA_EXPECT_ERROR(bob.Read(Shared("/team/sub/g")), kNotFound, "");
  STOA_EXPECT_OK(bob.Read(Shared("/team/secret")));

  STOA_ASSERT_OK(ann.Delete(At("/sub")));
  EXPECT_THAT(Names(bob, "/"), IsEmpty());
  STOA_EXPECT_ERROR(bob.Read(Shared("/team/f")), kNotFound, "");
  STOA_ASSERT_OK(ann.Restore(Trash(ann)[0].id));
  STOA_EXPECT_OK(bob.Read(Shared("/team/f")));
}

TEST_F(RightsTest, SharesDoNotFollowIntoAnotherHome) {
  const Files eve = As("eve");
  Plant(bob, {"/gift/f"});
  STOA_ASSERT_OK(bob.ShareWith(At("/gift"), "eve", ShareAccess::kWrite));
  Share("/team", ShareAccess::kWrite);
  STOA_ASSERT_OK(bob.Move(At("/gift"), Shared("/team/gift")));
  EXPECT_THAT(Names(eve, "/"), IsEmpty());
  STOA_ASSERT_OK(ann.ShareWith(At("/team"), "eve", ShareAccess::kRead));
  STOA_EXPECT_ERROR(eve.Write(Shared("/team/gift/f"), ""), kPermissionDenied,
                    "");
  EXPECT_FALSE(Must(ann.Stat(At("/team/gift"))).shared);
}

TEST_F(RightsTest, ModesHold) {
  Share("/team", ShareAccess::kWrite);
  STOA_ASSERT_OK(ann.SetMode(At("/team/f"), 0444));
  STOA_EXPECT_ERROR(ann.Write(At("/team/f"), ""), kPermissionDenied, "mode");
  STOA_EXPECT_ERROR(bob.Write(Shared("/team/f"), ""), kPermissionDenied,
                    "mode");
  STOA_EXPECT_OK(root->Write(At("/home/ann/team/f"), "by the administrator"));

  STOA_ASSERT_OK(ann.SetMode(At("/team/sub"), 0700));
  for (const char* name : {"/team/sub/g", "/team/sub/missing"}) {
    STOA_EXPECT_ERROR(bob.Stat(Shared(name)), kPermissionDenied, "private");
  }
  STOA_EXPECT_ERROR(bob.Delete(Shared("/team/sub")), kPermissionDenied, "");
  STOA_EXPECT_ERROR(bob.Copy(Shared("/team"), At("/c")), kPermissionDenied,
                    "team/sub: it is private");
  EXPECT_THAT(Must(bob.Find(Shared(""), "g")).items, IsEmpty());
  Share("/team/sub/g", ShareAccess::kRead);
  STOA_EXPECT_OK(bob.Read(Shared("/g")));

  STOA_ASSERT_OK(ann.SetMode(At("/team"), 0555));
  STOA_EXPECT_ERROR(ann.Delete(At("/team/f")), kPermissionDenied, "its folder");
  EXPECT_EQ(Must(store->Check()).unfinished, 0);
}

TEST_F(RightsTest, WhatIsSharedIsListedInOrderUnderNamesOfItsOwn) {
  Plant(ann, {"/other/team/"});
  Plant(bob, {"/A", "/Z"});
  Plant(As("ann.b"), {"/x"});
  Share("/team", ShareAccess::kRead);
  Share("/other/team", ShareAccess::kRead);
  STOA_ASSERT_OK(As("ann.b").ShareWith(At("/x"), "bob", ShareAccess::kRead));
  for (const int page : {1, 2, 10}) {
    EXPECT_THAT(Names(bob, "/", page), ElementsAre("A", "Shared with me", "Z"));
    EXPECT_THAT(Names(bob, "/Shared with me", page),
                ElementsAre("ann", "ann.b"));
    EXPECT_THAT(Names(bob, "/Shared with me/ann", page),
                ElementsAre("team", "team (2)"));
  }
  EXPECT_EQ(Must(bob.Measure(At("/"))).files, 2);
  EXPECT_EQ(Must(bob.Locate(Shared("/team (2)/n"))).path,
            Must(ann.Locate(At("/other/team/n"))).path);
}

TEST_F(RightsTest, AHomeThatTheAdministratorFilledIsTakenOver) {
  Plant(*root, {"/home/eve/f", "/home/eve/Shared with me/g"});
  const Files eve = As("eve");
  EXPECT_THAT(Names(eve, "/"), ElementsAre("Shared with me (renamed)", "f"));
  STOA_EXPECT_OK(eve.Write(At("/f"), "hers"));
  STOA_EXPECT_ERROR(root->Delete(At("/home")), kPermissionDenied, "");
}

}  // namespace
}  // namespace stoa::fsstore
