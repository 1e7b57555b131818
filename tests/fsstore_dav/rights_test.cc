#include "absl/strings/str_split.h"
#include "tests/fsstore_dav/fixture.h"
#include "tests/web/rights_table.h"

namespace stoa::fsstore {
namespace {

using apps::Who;
using testing::AnyOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class FrontRightsTest : public ServerFixture {
 protected:
  FrontRightsTest() {
    STOA_EXPECT_OK(anns_.MakeFolder(At("team/inner"), {.parents = true}));
    STOA_EXPECT_OK(anns_.Write(At("team/inner/f"), "secret"));
    STOA_EXPECT_OK(anns_.Write(At("f"), "secret"));
    bob_.Put("/own", "bob's");
  }

  // What each method that would change something at `path` answers to bob.
  std::map<std::string, int> BobsChanges(const std::string& path) {
    return {
        {"PUT", bob_.Put(path, "x")},
        {"PUT beside", bob_.Put(path + "2", "x")},
        {"MKCOL", bob_.Status("MKCOL", path + "2")},
        {"DELETE", bob_.Status("DELETE", path)},
        {"MOVE from", bob_.Transfer("MOVE", path, "/loot")},
        {"MOVE onto", bob_.Transfer("MOVE", "/own", path)},
        {"COPY onto", bob_.Transfer("COPY", "/own", path)},
        {"PROPPATCH",
         bob_.Patch(path, "<D:set><D:prop><x:a/></D:prop></D:set>").status},
        {"LOCK", bob_.TryLock(path).status},
        {"LOCK beside", bob_.TryLock(path + "2").status},
    };
  }

  void ExpectUntouched() {
    const Usage usage = Must(anns_.Measure(Path()));
    EXPECT_EQ(usage.files, 2);
    EXPECT_EQ(usage.folders, 3);
    for (const char* path : {"f", "team/inner/f"}) {
      EXPECT_EQ(Must(anns_.Read(At(path))), "secret");
      EXPECT_THAT(Must(anns_.Stat(At(path))).properties, IsEmpty());
    }
    EXPECT_EQ(ann_.TryLock("/").status, 200);
  }
};

TEST_F(FrontRightsTest, EveryRouteAndMethodNeedsALogin) {
  std::vector<test::RightsRule> table = {{"OPTIONS /", Who::Anyone()}};
  const auto add = [&](absl::string_view before, absl::string_view words,
                       absl::string_view after, const std::string& path = "") {
    for (const absl::string_view word : absl::StrSplit(words, ' ')) {
      table.push_back({absl::StrCat(before, word, after),
                       Who::LoggedIn(),
                       path,
                       "",
                       {{"Depth", "0"}}});
    }
  };
  add("",
      "OPTIONS GET PUT DELETE MKCOL COPY MOVE PROPFIND PROPPATCH LOCK UNLOCK",
      " /dav/*", "/dav/f");
  add("", "GET PUT", " /api/file/*", "/api/file/f");
  add("GET /api/", "stat list search zip trash versions shares", "");
  add("POST /api/",
      "check-upload selection folder move copy delete trash/restore "
      "trash/purge trash/empty versions/restore shares",
      "");
  add("stoa.fsstore.v1.FileStore/",
      "Stat List Walk Measure Find Read ReadTree Write WriteTree MakeFolder "
      "Move Copy SetMode SetModified Delete ListTrash Restore Purge EmptyTrash "
      "ListVersions RestoreVersion SetShare ListShares",
      "");
  EXPECT_THAT(test::CheckRights(
                  {database(), http_, &running_.server->service().routes(),
                   running_.addresses["grpc"]},
                  table),
              IsEmpty());
}

TEST_F(FrontRightsTest, NoMethodReachesWhatIsNotShared) {
  STOA_ASSERT_OK(anns_.ShareWith(At("team"), "bob", ShareAccess::kWrite));
  STOA_ASSERT_OK(anns_.SetMode(At("team/inner"), 0700));
  const std::string tag = ann_.Send("HEAD", "/f").Header("etag");
  const auto refused = AnyOf(400, 403, 404, 409);
  for (const std::string path :
       {"/home/ann/f", "/../ann/f", "/%2E%2E/ann/f", "/..%2Fann%2Ff",
        "/Shared%20with%20me/ann/f", "/Shared%20with%20me/ann/team/../f",
        "/Shared%20with%20me/ann/team/inner/f"}) {
    SCOPED_TRACE(path);
    for (const auto& [what, status] : BobsChanges(path)) {
      EXPECT_THAT(status, refused) << what;
    }
    for (const char* method : {"GET", "HEAD", "PROPFIND"}) {
      EXPECT_THAT(bob_.Status(method, path), refused) << method;
    }
    EXPECT_THAT(bob_.Transfer("COPY", path, "/loot"), refused);
    EXPECT_THAT(
        bob_.Status("GET", "/own",
                    {{"If", absl::StrCat("</dav", path, "> ([", tag, "])")}}),
        AnyOf(400, 412));
  }
  const std::string team = "/Shared%20with%20me/ann/team";
  EXPECT_EQ(bob_.Status("PROPFIND", team + "/inner", {{"Depth", "1"}}), 403);
  bob_.Transfer("COPY", team, "/copy");
  EXPECT_THAT(bob_.Get("/copy/inner/f"), Not(HasSubstr("secret")));
  ExpectUntouched();
}

TEST_F(FrontRightsTest, AShareForReadingTakesNoChangeAndEndsAtOnce) {
  STOA_ASSERT_OK(anns_.ShareWith(At("team"), "bob", ShareAccess::kRead));
  const std::string path = "/Shared%20with%20me/ann/team/inner/f";
  EXPECT_THAT(bob_.Hrefs("/"), testing::Contains("/dav/Shared%20with%20me/"));
  EXPECT_EQ(bob_.Get(path), "secret");
  for (const auto& [what, status] : BobsChanges(path)) {
    EXPECT_EQ(status, 403) << what;
  }
  EXPECT_EQ(bob_.TryLock("/Shared%20with%20me/ann").status, 403);
  STOA_ASSERT_OK(anns_.Unshare(At("team"), "bob"));
  EXPECT_EQ(bob_.Status("GET", path), 404);
  ExpectUntouched();
}

}  // namespace
}  // namespace stoa::fsstore
