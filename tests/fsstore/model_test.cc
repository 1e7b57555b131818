// In each round two servers make one change each, interleaved call by call, and
// either may be killed at any step. A third runs upkeep or a check among them.
// What users then see must be what the model gives for some order of the two.

#include "tests/fsstore/model.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "tests/fsstore/fixture.h"
#include "tests/fsstore/stepped_server.h"

namespace stoa::fsstore {
namespace {

using test::Must;
using enum Operation::Kind;

absl::Status Perform(const Files& files, const Operation& op) {
  if (op.kind <= kWrite) {
    return files.Write(op.path, op.content, {op.kind == kCreate}).status();
  }
  if (op.kind == kMakeFolder) return files.MakeFolder(op.path).status();
  if (op.kind <= kMoveOver) {
    return files.Move(op.path, op.to, {op.kind == kMoveOver}).status();
  }
  if (op.kind == kDelete) return files.Delete(op.path);
  if (op.kind == kPurge) return files.Purge(op.trash_id);
  return files.Restore(op.trash_id).status();
}

// What users can see.
struct Sight {
  struct Item {
    std::string guid;
    Strings contents;
  };

  static Sight Of(const Files& files) {
    Sight sight = {.trash = Trash(files)};
    const auto walk = Must(files.StartWalk(Path()));
    while (const std::optional<Found> found = Must(walk->Next())) {
      const std::string path = found->path.text();
      sight.items[path] = {found->info.id, found->info.is_folder()
                                               ? Strings()
                                               : Contents(files, path)};
    }
    return sight;
  }

  // Also tells the model the ids that it has not seen yet.
  bool Fits(Model& model) const {
    size_t seen = 0;
    std::set<std::string> known;
    for (const auto& [number, node] : model.nodes) known.insert(node.trash_id);
    for (auto& [number, node] : model.nodes) {
      if (node.parent == Model::kTrash) {
        const auto item =
            std::ranges::find_if(trash, [&, &node = node](auto& i) {
              return node.trash_id.empty()
                         ? !known.contains(i.id) && i.path.name() == node.name
                         : i.id == node.trash_id;
            });
        if (item == trash.end()) return false;
        known.insert(node.trash_id = item->id);
        ++seen;
      } else if (const std::optional<std::string> path = model.PathOf(number)) {
        const auto item = items.find(*path);
        if (item == items.end()) return false;
        if (node.guid.empty()) node.guid = item->second.guid;
        if (node.guid != item->second.guid) return false;
        if (node.contents != item->second.contents) return false;
        ++seen;
      }
    }
    return seen == items.size() + trash.size();
  }

  std::map<std::string, Item> items;
  std::vector<TrashItem> trash;
};

enum class Fate { kDone, kRefused, kUnknown };

class ModelTest : public StoreFixture, public testing::WithParamInterface<int> {
 protected:
  ModelTest() {
    options.patience = absl::ZeroDuration();
    options.abandon_after = absl::ZeroDuration();
    options.max_versions = 1000;
    Reopen();
    for (auto& server : servers_) server.emplace(node, options);
  }

  size_t Roll(size_t sides) { return random_() % sides; }
  std::string OneOf(const Strings& texts) { return texts[Roll(texts.size())]; }

  // Few names, so that they collide. Those of files are those of drafts, whose
  // versions end when they are moved over another file.
  Operation Draw(const Sight& sight, int serial) {
    Strings folders = {"/"};
    Strings files;
    for (const auto& [path, item] : sight.items) {
      (item.contents.empty() ? folders : files).push_back(path);
    }
    constexpr std::array kKinds = {
        kCreate, kWrite,    kWrite,    kMakeFolder, kMakeFolder, kMove, kMove,
        kMove,   kMoveOver, kMoveOver, kDelete,     kRestore,    kPurge};
    Operation op = {.kind = kKinds[Roll(kKinds.size())], .serial = serial};
    if (sight.items.size() > 10 && op.kind <= kMakeFolder && Roll(2) == 0) {
      op.kind = kDelete;
    }
    const bool on_folder =
        op.kind == kMakeFolder ||
        ((op.kind == kMove || op.kind == kDelete) && Roll(3) != 0);
    const Path fresh =
        At(OneOf(folders) + "/" +
           (on_folder ? OneOf({"a", "b", "c"}) : OneOf({"x.tmp", "y.tmp"})));
    const Strings existing =
        on_folder ? Strings(folders.begin() + 1, folders.end()) : files;
    if (op.kind <= kMakeFolder) {
      op.path = fresh;
      op.content =
          absl::StrCat(serial, std::string(Roll(3) == 0 ? 1100 : 0, '.'));
    } else if (op.kind <= kDelete && !existing.empty()) {
      op.path = At(OneOf(existing));
      if (op.kind != kDelete) op.to = fresh;
      if (op.kind == kMoveOver && Roll(2) == 0) op.to = At(OneOf(files));
    } else if (op.kind > kDelete && !sight.trash.empty()) {
      op.trash_id = sight.trash[Roll(sight.trash.size())].id;
    } else {
      return Draw(sight, serial);
    }
    return op;
  }

  std::array<Operation, 2> DrawPair(const Sight& sight, int round) {
    while (true) {
      const Operation a = Draw(sight, 2 * round + 1);
      const Operation b = Draw(sight, 2 * round + 2);
      // The test could not tell which of the two in the trash is which.
      const bool twins = a.kind == kDelete && b.kind == kDelete &&
                         a.path.name() == b.path.name() &&
                         a.path.text() != b.path.text();
      if (!twins) return {a, b};
    }
  }

  std::array<Fate, 2> Race(const std::array<Operation, 2>& ops) {
    for (const int i : {0, 1}) {
      servers_[i]->Start([&op = ops[i]](const FileStore& store) {
        return Perform(store.AsAdministrator(), op);
      });
    }
    const size_t chore = Roll(8);
    servers_[2]->Start([chore](const FileStore& store) -> absl::Status {
      if (chore == 0) return store.Upkeep().status();
      if (chore > 2) return absl::OkStatus();
      STOA_ASSIGN_OR_RETURN(const CheckReport report, store.Check());
      if (report.problems.empty()) return absl::OkStatus();
      return absl::DataLossError(absl::StrJoin(report.problems, "\n"));
    });
    // Each makes this many writes before it is killed; a third of them in time.
    std::array lives = {Roll(18), Roll(18)};
    std::array killed = {false, false};
    while (!std::ranges::all_of(servers_, [](auto& s) { return s->Done(); })) {
      const size_t i = Roll(3);
      SteppedServer& server = *servers_[i];
      for (size_t burst = 1 + Roll(Roll(4) == 0 ? 40 : 3);
           burst > 0 && !server.Done(); --burst) {
        if (i < 2 && server.NextIsWrite() && lives[i]-- == 0) {
          killed[i] = true;
          server.Kill();
        }
        server.Step();
      }
    }
    STOA_EXPECT_OK(servers_[2]->Finish());
    return {FateOf(servers_[0]->Finish(), killed[0]),
            FateOf(servers_[1]->Finish(), killed[1])};
  }

  static Fate FateOf(const absl::Status& result, bool killed) {
    if (result.ok()) return Fate::kDone;
    // Upkeep gives up uploads at once here.
    if (killed || result.message().find("given up") != std::string::npos) {
      return Fate::kUnknown;
    }
    EXPECT_TRUE(absl::IsNotFound(result) || absl::IsAlreadyExists(result) ||
                absl::IsFailedPrecondition(result))
        << result;
    return Fate::kRefused;
  }

  static std::set<Model> After(const std::set<Model>& models,
                               const Operation& op, Fate fate) {
    std::set<Model> after;
    for (Model model : models) {
      if (fate == Fate::kUnknown) after.insert(model);
      if (model.Apply(op) != (fate == Fate::kRefused)) after.insert(model);
    }
    return after;
  }

  std::mt19937 random_{static_cast<uint32_t>(GetParam())};
  std::array<std::optional<SteppedServer>, 3> servers_;
};

TEST_P(ModelTest, TwoServersWithKillsAgreeWithTheModel) {
  constexpr int kRounds = 150;
  // What lies inside the trash cannot be seen, so several may be right.
  std::set<Model> models = {{}};
  Sight sight;
  std::map<Fate, int> fates;
  for (int round = 0; round < kRounds && !HasFailure(); ++round) {
    const auto ops = DrawPair(sight, round);
    SCOPED_TRACE(absl::StrCat("round ", round, ": ", ops[0].ToString(), " | ",
                              ops[1].ToString()));
    const auto fate = Race(ops);
    sight = Sight::Of(*root);
    std::set<Model> fitting;
    for (const int i : {0, 1}) {
      ++fates[fate[i]];
      for (Model model :
           After(After(models, ops[i], fate[i]), ops[1 - i], fate[1 - i])) {
        if (sight.Fits(model)) fitting.insert(std::move(model));
      }
    }
    ASSERT_FALSE(fitting.empty()) << "fates " << static_cast<int>(fate[0])
                                  << " " << static_cast<int>(fate[1]);
    models = std::move(fitting);
  }
  EXPECT_EQ(fates.size(), 3);

  ExpectSound();
  STOA_ASSERT_OK(store->Upkeep());
  const CheckReport report = Must(store->Check());
  EXPECT_THAT(report.problems, testing::IsEmpty());
  EXPECT_EQ(report.unfinished, 0);
  EXPECT_EQ(CountRows(), 2 + report.files + report.folders);
  EXPECT_TRUE(std::ranges::any_of(models, [&](const Model& model) {
    return std::ssize(model.nodes) == report.files + report.folders;
  }));
}

INSTANTIATE_TEST_SUITE_P(Seed, ModelTest,
                         testing::Range(0, Setting("STOA_SEEDS", 4)));

}  // namespace
}  // namespace stoa::fsstore
