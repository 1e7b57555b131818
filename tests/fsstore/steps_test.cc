// Kills or pauses a server at each step of each change.

#include <gmock/gmock.h>

#include <map>

#include "absl/strings/str_cat.h"
#include "tests/fsstore/fixture.h"
#include "tests/fsstore/stepped_server.h"

namespace stoa::fsstore {
namespace {

using test::Must;
using testing::AnyOf;
using testing::IsEmpty;
using Change = std::function<absl::Status(const Files&)>;

const std::string kLarge(1100, 'L');

Change Move(const char* from, const char* to) {
  return [=](const Files& files) {
    return files.Move(At(from), At(to), {.overwrite = true}).status();
  };
}

Change Write(const char* path, const std::string& content) {
  return [=](const Files& files) {
    return files.Write(At(path), content).status();
  };
}

const std::map<std::string, Change> kChanges = {
    {"Create", Write("/a/new", "new")},
    {"CreateLarge", Write("/a/new", kLarge)},
    {"Overwrite", Write("/a/f", "new")},
    {"OverwriteLarge", Write("/a/f", kLarge)},
    {"MoveFile", Move("/a/f", "/b/d/f")},
    {"MoveFolder", Move("/a", "/b/d/e/a")},
    {"MoveOver", Move("/b/g", "/a/f")},
    {"MoveLargeOver", Move("/b/large", "/a/f")},
    {"MoveBack", Move("/doc~", "/doc")},
    {"EndOfASave", [](const Files& f) { return f.Delete(At("/doc~")); }},
    {"Delete", [](const Files& f) { return f.Delete(At("/b")); }},
    {"CopyFolder",
     [](const Files& f) { return f.Copy(At("/a"), At("/b/a")).status(); }},
    {"Restore",
     [](const Files& f) -> absl::Status {
       STOA_ASSIGN_OR_RETURN(const auto trash, f.ListTrash());
       return f.Restore(trash.items.at(0).id).status();
     }},
    {"EmptyTrash", [](const Files& f) { return f.EmptyTrash(); }}};

class StepsTest : public StoreFixture,
                  public testing::WithParamInterface<std::string> {
 protected:
  StepsTest() {
    options.patience = absl::ZeroDuration();
    options.abandon_after = absl::ZeroDuration();
    Reopen();
    server.emplace(node, options);
  }

  // Also shows that nothing of the scene before has leaked.
  void SetScene() {
    for (const std::string& name : Names(*root, "/")) {
      STOA_ASSERT_OK(root->Delete(At(name)));
    }
    STOA_ASSERT_OK(root->EmptyTrash());
    ASSERT_EQ(CountRows(), 2);
    ASSERT_EQ(CountBlobs(), 0);
    Plant(*root, {"/a/c/", "/a/f", "/b/d/e/", "/b/g", "/doc", "/t/u/v"});
    Must(root->Write(At("/t/large"), kLarge));
    STOA_ASSERT_OK(root->Delete(At("/t")));
    Must(root->Move(At("/doc"), At("/doc~")));
    for (const std::string& content : {kLarge, std::string("small"), kLarge}) {
      Must(root->Write(At("/doc"), content));
    }
    Must(root->Write(At("/b/large"), kLarge));
  }

  // All that a user can see.
  std::string Describe() const {
    std::string text;
    const auto walk = Must(root->StartWalk(At("/")));
    while (const std::optional<Found> found = Must(walk->Next())) {
      const std::string path = found->path.text();
      absl::StrAppend(&text, path, " ");
      if (found->info.is_folder()) continue;
      for (const std::string& content : Contents(*root, path)) {
        absl::StrAppend(&text, "[", content == kLarge ? "large" : content,
                        "] ");
      }
    }
    for (const TrashItem& item : Trash(*root)) {
      absl::StrAppend(&text, "trash:", item.path.text(), " ");
    }
    return text;
  }

  void Start(const Change& change) {
    server->Start([&change](const FileStore& store) {
      return change(store.AsAdministrator());
    });
  }

  // Calls `interrupt` with the server stopped before each write of the change.
  void AtEachStep(const Change& change, absl::FunctionRef<void()> interrupt) {
    for (int step = 0; !HasFailure(); ++step) {
      SCOPED_TRACE(absl::StrCat("after ", step, " writes"));
      SetScene();
      Start(change);
      for (int writes = 0; !server->Done(); server->Step()) {
        if (server->NextIsWrite() && writes++ == step) break;
      }
      if (server->Done()) {
        STOA_EXPECT_OK(server->Finish());
        EXPECT_GT(step, 0);
        return;
      }
      ExpectSound();
      interrupt();
      ExpectSound();
      const std::string state = Describe();
      STOA_ASSERT_OK(store->Upkeep());
      EXPECT_EQ(Describe(), state);
      const CheckReport report = Must(store->Check());
      EXPECT_THAT(report.problems, IsEmpty());
      EXPECT_EQ(report.unfinished, 0);
    }
  }

  // The state after these changes, made in this order and undisturbed.
  std::string Outcome(const std::vector<Change>& changes) {
    SetScene();
    for (const Change& change : changes) change(*root).IgnoreError();
    return Describe();
  }

  std::optional<SteppedServer> server;
};

TEST_P(StepsTest, AKillLeavesTheStateBeforeOrAfter) {
  const Change& change = kChanges.at(GetParam());
  const std::string before = Outcome({});
  const std::string after = Outcome({change});
  ASSERT_NE(before, after);
  int commits = 0;
  std::string last = before;
  AtEachStep(change, [&] {
    server->Kill();
    const std::string state = Describe();
    EXPECT_THAT(state, AnyOf(before, after));
    commits += std::exchange(last, state) != state ? 1 : 0;
  });
  EXPECT_LE(commits, 1);
}

TEST_P(StepsTest, WhoeverMeetsWhatAKillLeftCanMakeTheChange) {
  const Change& change = kChanges.at(GetParam());
  const std::string before = Outcome({});
  const std::string after = Outcome({change});
  AtEachStep(change, [&] {
    server->Kill();
    if (Describe() == before) STOA_EXPECT_OK(change(*root));
    EXPECT_EQ(Describe(), after);
  });
}

TEST_P(StepsTest, APausedServerIsFencedByUpkeep) {
  const Change& change = kChanges.at(GetParam());
  const std::string before = Outcome({});
  const std::string after = Outcome({change});
  AtEachStep(change, [&] {
    STOA_EXPECT_OK(store->Upkeep());
    const absl::Status result = server->Finish();
    EXPECT_TRUE(result.ok() || absl::IsUnavailable(result)) << result;
    EXPECT_EQ(Describe(), result.ok() ? after : before);
  });
}

TEST_P(StepsTest, APausedServerLeavesNothingInWhatWasPurgedMeanwhile) {
  AtEachStep(kChanges.at(GetParam()), [&] {
    for (const char* folder : {"/b", "/a"})
      root->Delete(At(folder)).IgnoreError();
    STOA_EXPECT_OK(root->EmptyTrash());
    server->Finish().IgnoreError();
    EXPECT_THAT(Describe(),
                testing::Not(testing::ContainsRegex("(^| )/[ab][ /]")));
  });
}

INSTANTIATE_TEST_SUITE_P(, StepsTest, testing::ValuesIn([] {
                           Strings names;
                           for (const auto& change : kChanges) {
                             names.push_back(change.first);
                           }
                           return names;
                         }()),
                         [](const auto& test) { return test.param; });

using RivalsTest = StepsTest;

TEST_F(RivalsTest, OfTwoMovesThatWouldMakeALoopOneIsRefused) {
  const Change first = Move("/a", "/b/d/e/a");
  const Change second = Move("/b/d", "/a/c/d");
  const std::string first_wins = Outcome({first});
  const std::string second_wins = Outcome({second});
  SteppedServer rival(node, options);
  // The rival is stopped at each of its own steps too.
  for (int steps = 0, more = 1; more != 0 && !HasFailure(); ++steps) {
    more = 0;
    AtEachStep(first, [&] {
      rival.Start([&](const FileStore& store) {
        return second(store.AsAdministrator());
      });
      for (int writes = 0; !rival.Done(); rival.Step()) {
        if (rival.NextIsWrite() && writes++ == steps) break;
      }
      more += rival.Done() ? 0 : 1;
      const bool won = server->Finish().ok();
      EXPECT_NE(rival.Finish().ok(), won);
      EXPECT_EQ(Describe(), won ? first_wins : second_wins);
    });
  }
}

TEST_F(RivalsTest, AWriteToEitherFileOfAMergeIsNeverLost) {
  for (const auto& [name, file] : {std::pair("MoveOver", "/b/g"),
                                   {"MoveOver", "/a/f"},
                                   {"MoveLargeOver", "/b/large"},
                                   {"EndOfASave", "/doc"}}) {
    const Change& merge = kChanges.at(name);
    const Change write = Write(file, "rival");
    const std::string merge_first = Outcome({merge, write});
    const std::string write_first = Outcome({write, merge});
    AtEachStep(merge, [&] {
      STOA_EXPECT_OK(write(*root));
      STOA_EXPECT_OK(server->Finish());
      EXPECT_THAT(Describe(), AnyOf(merge_first, write_first));
    });
  }
}

TEST_F(RivalsTest, AMoveByCopySucceedsIfItsSourceChangesMeanwhile) {
  const Change move = Move("/doc", "/a/f");
  AtEachStep(move, [&] {
    STOA_EXPECT_OK(root->Write(At("/doc"), "rival"));
    STOA_EXPECT_OK(server->Finish());
    EXPECT_THAT(Contents(*root, "/a/f"), testing::ElementsAre(kLarge, "/a/f"));
    EXPECT_EQ(Must(root->Read(At("/doc"))), "rival");
  });
}

TEST_F(RivalsTest, OfTwoEqualMovesOneIsRefused) {
  const Change move = Move("/a/f", "/b/renamed");
  for (int calls = 0, more = 1; more != 0; ++calls) {
    SetScene();
    Start(move);
    for (int i = 0; i < calls; ++i) more = server->Step() ? 1 : 0;
    const bool won = move(*root).ok();
    EXPECT_NE(server->Finish().ok(), won) << calls;
  }
}

}  // namespace
}  // namespace stoa::fsstore
