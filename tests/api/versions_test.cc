#include "tests/api/fixture.h"

namespace stoa::test {
namespace {

class VersionsTest : public DatabaseTest {
 protected:
  void CreateKeeping(int versions) {
    Create({{.name = "f", .max_versions = versions},
            {.name = "g", .max_versions = versions}});
  }

  // Writes "v" to f:q at each timestamp.
  void PutAt(const char* row, std::initializer_list<Timestamp> timestamps) {
    for (const Timestamp time : timestamps) Apply(Put(row, "v", time));
  }

  std::string History(const char* row, TimeRange time = {}) {
    return Read(row, {.versions = kAllVersions, .time = time});
  }
};

TEST_F(VersionsTest, ReadsChooseVersionsByCountAndTime) {
  CreateKeeping(3);
  PutAt("r", {20, 40, 10, 30});
  Apply(Put("r", "rewritten", 30));
  AtEveryStage([&] {
    EXPECT_EQ(History("r"), "f:q@40=v f:q@30=rewritten f:q@20=v");
    EXPECT_EQ(Read("r", {.versions = 2}), "f:q@40=v f:q@30=rewritten");
    EXPECT_EQ(History("r", {20, 40}), "f:q@30=rewritten f:q@20=v");
    EXPECT_EQ(Read("r", {.time = {0, 30}}), "f:q=v");
    EXPECT_THAT(Keys({.time = {41, 50}}), IsEmpty());
  });
}

TEST_F(VersionsTest, TheServerStampsItsClock) {
  CreateKeeping(2);
  Apply(Put("r"));
  clock_.Advance(absl::Milliseconds(5));
  Apply(Put("r"));
  EXPECT_EQ(History("r"),
            absl::StrCat("f:q@", kStart + 5, "=v f:q@", kStart, "=v"));
}

TEST_F(VersionsTest, EachKindOfDeleteHidesItsShare) {
  CreateKeeping(5);
  const std::vector<std::pair<RowMutation, std::string>> cases = {
      {RowMutation("a").DeleteVersion("f", "q", 1), "f:p@1=v f:q@2=v g:q@1=v"},
      {RowMutation("b").DeleteVersion("f", "q"), "f:p@1=v f:q@1=v g:q@1=v"},
      {RowMutation("c").DeleteColumn("f", "q", 1), "f:p@1=v f:q@2=v g:q@1=v"},
      {RowMutation("d").DeleteColumn("f", "q"), "f:p@1=v g:q@1=v"},
      {RowMutation("e").DeleteFamilyVersion("f", 2), "f:p@1=v f:q@1=v g:q@1=v"},
      {RowMutation("f").DeleteFamily("f", 1), "f:q@2=v g:q@1=v"},
      {RowMutation("g").DeleteFamily("f"), "g:q@1=v"},
      {RowMutation("h").DeleteRow(1), "f:q@2=v"},
      {RowMutation("i").DeleteRow(), ""}};
  for (const auto& [deletion, left] : cases) {
    Apply(Put(deletion.row(), "v", 1)
              .Set("f", "q", "v", 2)
              .Set("f", "p", "v", 1)
              .Set("g", "q", "v", 1));
  }
  Flush();
  for (const auto& [deletion, left] : cases) Apply(deletion);
  AtEveryStage([&] {
    for (const auto& [deletion, left] : cases) {
      EXPECT_EQ(History(deletion.row().c_str()), left) << deletion.row();
    }
  });
}

TEST_F(VersionsTest, APutAfterADeleteShows) {
  CreateKeeping(1);
  for (const char* row : {"instant", "older", "together"})
    Apply(Put(row, "old"));
  Apply(RowMutation("instant").DeleteRow());
  Apply(Put("instant", "new"));
  Apply(RowMutation("older").DeleteColumn("f", "q"));
  Apply(Put("older", "new", 1));
  Apply(RowMutation("together").DeleteFamily("f").Set("f", "q", "new"));
  Apply(Put("undone").DeleteRow());
  AtEveryStage([&] {
    EXPECT_THAT(Cells(), ElementsAre("instant/f:q=new", "older/f:q=new",
                                     "together/f:q=new"));
  });
}

TEST_F(VersionsTest, DeletingAVersionBringsNoSurplusOneBack) {
  CreateKeeping(2);
  PutAt("r", {1, 2, 3});
  Apply(RowMutation("r").DeleteVersion("f", "q", 3));
  AtEveryStage([&] { EXPECT_EQ(History("r"), "f:q@2=v"); });
}

TEST_F(VersionsTest, ATimeRangeFindsNoOverwrittenVersion) {
  CreateKeeping(1);
  PutAt("flushed", {1});
  Flush();
  PutAt("flushed", {2});
  PutAt("r", {1, 2});
  AtEveryStage([&] {
    EXPECT_EQ(History("r", {0, 2}), "");
    EXPECT_THAT(Keys({.time = {0, 2}}), IsEmpty());
  });
}

TEST_F(VersionsTest, CellsExpireButForTheMinimumVersions) {
  Create({{.name = "f", .ttl = absl::Seconds(10)},
          {.name = "g",
           .max_versions = 3,
           .min_versions = 1,
           .ttl = absl::Seconds(10)}});
  Apply(Put("r").Set("g", "q", "older", kStart - 1).Set("g", "q", "newer"));
  clock_.Advance(absl::Seconds(9));
  EXPECT_EQ(Cells({.versions = 3}).size(), 3);
  clock_.Advance(absl::Seconds(2));
  AtEveryStage(
      [&] { EXPECT_THAT(Cells({.versions = 3}), ElementsAre("r/g:q=newer")); });
}

TEST_F(VersionsTest, ACellMayHaveATtlOfItsOwn) {
  CreateKeeping(1);
  Apply(Put("r", "brief").ExpireAfter(absl::Seconds(1)).Set("g", "q", "stays"));
  Apply(RowMutation("n").Increment("f", "n", 7).ExpireAfter(absl::Seconds(1)));
  AtEveryStage([&] { EXPECT_EQ(Read("r"), "f:q=brief g:q=stays"); });
  clock_.Advance(absl::Seconds(2));
  EXPECT_EQ(Must(table().Increment("n", "f", "n", 1)), 1);
  AtEveryStage([&] { EXPECT_EQ(Read("r"), "g:q=stays"); });
}

TEST_F(VersionsTest, ARawScanShowsMarkersAndWhatTheyHide) {
  CreateKeeping(1);
  PutAt("r", {1});
  Flush();
  Apply(RowMutation("r").DeleteColumn("f", "q", 5));
  EXPECT_THAT(Cells(), IsEmpty());
  EXPECT_THAT(Cells({.versions = kAllVersions, .raw = true}),
              ElementsAre("r/f:q deleted", "r/f:q=v"));
}

}  // namespace
}  // namespace stoa::test
