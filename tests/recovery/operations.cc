#include "tests/recovery/operations.h"

#include <utility>

namespace stoa::test {
namespace {

using Run = std::function<absl::Status()>;

// The master is looked up beforehand: a call does not follow an election.
auto Ask(std::function<absl::Status(Admin&)> call) {
  return [call = std::move(call)](Scene& scene) -> Run {
    Admin& master = scene.cluster().master(kMaster);
    return [call, &master] { return call(master); };
  };
}

auto Kill(const char* server) {
  return [server](Scene& scene) -> Run {
    return [server, &scene] {
      scene.cluster().Kill(server);
      return absl::OkStatus();
    };
  };
}

auto HasFiles(int64_t count) {
  return [count](Scene& scene) {
    const StoreStatus mob = scene.RegionOf("a").stores[1];
    return mob.files == count && mob.mob_files == count;
  };
}

bool HasLeftItsServer(Scene& scene) {
  return scene.RegionOf("a").server != kRegionServer;
}

bool MetaHasLeft(Scene& scene) {
  return scene.cluster().coordinator().MetaAddress() != kMetaServer;
}

Run PrepareMerge(Scene& scene) {
  return Ask([one = scene.RegionOf("a").id, other = scene.RegionOf("h").id](
                 Admin& admin) { return admin.Merge("t", one, other); })(scene);
}

Run PrepareMove(Scene& scene) {
  return Ask([region = scene.RegionOf("a").id](Admin& admin) {
    return admin.Move("t", region, kSpareServer);
  })(scene);
}

}  // namespace

std::vector<Operation> AllOperations() {
  return {
      {.name = "Flush",
       .prepare = Ask([](Admin& admin) { return admin.Flush("t"); }),
       .least_steps = 50,
       .has_worked = HasFiles(3)},
      {.name = "Compaction",
       .prepare = Ask(
           [](Admin& admin) { return admin.Compact("t", Compaction::kMajor); }),
       .least_steps = 100,
       .has_worked = HasFiles(1)},
      {.name = "Split",
       .prepare = Ask([](Admin& admin) { return admin.Split("t", "d"); }),
       .least_steps = 40,
       .shape = "t(f,m)/d/h/p u(f)/h=4"},
      {.name = "Merge",
       .prepare = PrepareMerge,
       .least_steps = 50,
       .shape = "t(f,m)/p u(f)/h=4"},
      {.name = "Move",
       .prepare = PrepareMove,
       .least_steps = 40,
       .has_worked = HasLeftItsServer,
       .names_a_server = true},
      {.name = "Drain",
       .prepare =
           Ask([](Admin& admin) { return admin.Drain(kRegionServer, true); }),
       .least_steps = 100,
       .has_worked = HasLeftItsServer,
       .names_a_server = true},
      {.name = "MoveOfMeta",
       .prepare =
           Ask([](Admin& admin) { return admin.Drain(kMetaServer, true); }),
       .least_steps = 80,
       .has_worked = MetaHasLeft,
       .names_a_server = true},
      {.name = "Recovery",
       .prepare = Kill(kRegionServer),
       .least_steps = 80,
       .has_worked = HasLeftItsServer},
      {.name = "RecoveryOfMeta",
       .prepare = Kill(kMetaServer),
       .least_steps = 60,
       .has_worked = MetaHasLeft},
      {.name = "Create",
       .prepare = Ask([](Admin& admin) {
         return admin.CreateTable({.name = "v", .families = {{.name = "f"}}},
                                  {"h", "p"});
       }),
       .least_steps = 30,
       .shape = "t(f,m)/h/p u(f)/h=4 v(f)/h/p=0"},
      {.name = "Alter",
       .prepare = Ask([](Admin& admin) {
         return admin.AlterTable(
             "u", {.add_families = {{.name = "g"}}, .drop_families = {"f"}});
       }),
       .least_steps = 20,
       .shape = "t(f,m)/h/p u(g)/h=0"},
      {.name = "Disable",
       .prepare = Ask([](Admin& admin) { return admin.DisableTable("u"); }),
       .least_steps = 30,
       .shape = "t(f,m)/h/p disabled u(f)/h=4"},
      {.name = "Truncate",
       .prepare = Ask([](Admin& admin) { return admin.TruncateTable("u"); }),
       .least_steps = 30,
       .shape = "t(f,m)/h/p u(f)/h=0"},
      {.name = "Drop",
       .prepare = Ask([](Admin& admin) { return admin.DropTable("u"); }),
       .least_steps = 20,
       .shape = "t(f,m)/h/p"},
  };
}

}  // namespace stoa::test
