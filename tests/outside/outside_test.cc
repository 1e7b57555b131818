#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tests/outside/project.h"
#include "tests/peers/real_zookeeper.h"
#include "tests/processes/process_cluster.h"
#include "tests/processes/stoa_program.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr char kExample[] = STOA_SOURCE_DIR "/examples/library";
constexpr char kGcc[] = "g++";
constexpr char kClang[] = "clang++-16";

// What all tests share, each part made when it is first needed.
class World {
 public:
  // Moved after the installation, to a name that needs quoting.
  std::string prefix() {
    std::string moved = folder_ / "moved prefix";
    if (!std::filesystem::exists(moved)) {
      MustRun({STOA_CMAKE, "--install", STOA_BUILD_DIR, "--prefix",
               folder_ / "first"});
      std::filesystem::rename(folder_ / "first", moved);
    }
    return moved;
  }

  // Holds the source as it is now, committed or not.
  std::string git_url() {
    const std::string repository = folder_ / "stoa.git";
    if (!std::filesystem::exists(repository)) {
      const apps::SubprocessOptions git = {
          .environment = {{"GIT_DIR", repository},
                          {"GIT_WORK_TREE", STOA_SOURCE_DIR},
                          {"GIT_CONFIG_GLOBAL", "/dev/null"}},
          .folder = STOA_SOURCE_DIR};
      MustRun({"git", "init", "--initial-branch=main"}, git);
      MustRun({"git", "add", "CMakeLists.txt", "apps", "cmake", "db"}, git);
      MustRun({"git", "-c", "user.name=test", "-c", "user.email=", "commit",
               "--message=All that a library needs"},
              git);
    }
    return "file://" + repository;
  }

  std::string cluster() {
    if (!cluster_) {
      cluster_.emplace(
          ProcessClusterOptions{.quorum = zookeeper_.emplace().quorum(),
                                .root = folder_ / "root",
                                .masters = 1,
                                .region_servers = 2,
                                .session_timeout = absl::Seconds(30)});
    }
    return cluster_->address();
  }

 private:
  TempFolder folder_;
  std::optional<RealZooKeeper> zookeeper_;
  std::optional<ProcessCluster> cluster_;
};

class OutsideTest : public testing::Test {
 protected:
  static void SetUpTestSuite() { world.emplace(); }
  static void TearDownTestSuite() { world.reset(); }

  static std::string FindInstalled() {
    return "-DCMAKE_PREFIX_PATH=" + world->prefix();
  }

  // A project that has only these lines of CMake after its first two.
  Project ProjectOf(absl::string_view lines) const {
    Write(folder_ / "source/CMakeLists.txt",
          absl::StrCat("cmake_minimum_required(VERSION 3.16)\n"
                       "project(outside CXX)\n",
                       lines));
    return {folder_ / "source", folder_ / "build"};
  }

  // The programs of examples/library.
  void CheckVisits(const std::string& build) const {
    const std::string whole = build + "/visits";
    const std::string remote = build + "/visits-remote";
    const std::string& visitor = folder_.path();
    EXPECT_EQ(MustRun({whole, folder_ / "visits", visitor}), "visit 1\n");
    EXPECT_EQ(MustRun({whole, folder_ / "visits", visitor}), "visit 2\n");
    EXPECT_EQ(MustRun({whole, world->cluster(), visitor}), "visit 1\n");
    EXPECT_EQ(MustRun({remote, world->cluster(), visitor}), "visit 2\n");

    EXPECT_THAT(test::Run({remote, folder_ / "other", visitor}).err,
                HasSubstr("is a folder, and this program, built with "
                          "Stoa::client, cannot run one"));
    EXPECT_FALSE(std::filesystem::exists(folder_ / "other"));

    const std::string in_server = MustRun({"nm", "--demangle", kStoaProgram});
    const std::string in_remote = MustRun({"nm", "--demangle", remote});
    for (const char* part :
         {"stoa::Region::", "stoa::Master::", "stoa::RegionServer::", "HFile",
          "MemStore", "stoa::hdfs::", "ZSTD_"}) {
      EXPECT_TRUE(absl::StrContains(in_server, part)) << part;
      EXPECT_FALSE(absl::StrContains(in_remote, part)) << part;
    }
  }

  // The program of `stoa new`.
  void CheckApp(const std::string& program) const {
    const std::string& metric = folder_.path();
    for (const std::string& db : {folder_ / "points", world->cluster()}) {
      MustRun({program, "add", "--db", db, metric, "42.5"});
      EXPECT_THAT(MustRun({program, "query", "--db", db, metric}),
                  HasSubstr(R"("mean":42.5)"));
    }
  }

  // Runs `stoa new`, and then the commands that it prints.
  void FollowNew(const std::string& stoa, const std::string& name,
                 const char* compiler) const {
    const std::string commands =
        MustRun({stoa, "new", name}, {.folder = folder_.path()});
    const std::string output =
        MustRun({"bash", "-e"},
                {.input = commands,
                 .environment = {{"CXX", compiler},
                                 {"CXXFLAGS", "-Werror"},
                                 {"CCACHE_BASEDIR", folder_.path()},
                                 {"CMAKE_BUILD_PARALLEL_LEVEL", "1"},
                                 {"CMAKE_CXX_COMPILER_LAUNCHER", "ccache"}},
                 .folder = folder_.path()});
    EXPECT_THAT(output, HasSubstr("100% tests passed"));
    CheckApp(absl::StrCat(folder_ / name, "/build/", name));
  }

  void BuildExample(const char* compiler) const {
    const Project example = {kExample, folder_ / "build", compiler};
    example.Configure({FindInstalled()});
    example.Build();
    CheckVisits(example.build);
  }

  // The example and a new app, inside a project that fetches Stoa.
  Project ConfigureFetching(const char* compiler) const {
    MustRun({kStoaProgram, "new", "shop"}, {.folder = folder_.path()});
    Project project = {STOA_SOURCE_DIR "/tests/outside/fetching",
                       folder_ / "build", compiler};
    project.Configure(
        {"-DURL=" + world->git_url(),
         absl::StrCat("-DPROJECTS=", kExample, ";", folder_ / "shop")});
    return project;
  }

  void BuildFetching(const char* compiler) const {
    if (std::getenv("STOA_FETCH_CONTENT") == nullptr) {
      GTEST_SKIP() << "compiles the database; see `scripts/test.sh outside`";
    }
    const Project project = ConfigureFetching(compiler);
    project.Build();
    CheckVisits(project.build + "/library");
    MustRun({project.build + "/shop/shop_test"});
    CheckApp(project.build + "/shop/shop");
  }

  static inline std::optional<World> world;
  const TempFolder folder_;
};

TEST_F(OutsideTest, ExampleByFindPackageWithGcc) { BuildExample(kGcc); }
TEST_F(OutsideTest, ExampleByFindPackageWithClang) { BuildExample(kClang); }

TEST_F(OutsideTest, NewAppFromAnInstalledStoaWithClang) {
  FollowNew(world->prefix() + "/bin/stoa", "My-shop", kClang);
}

// The C library has a function of this name.
TEST_F(OutsideTest, NewAppFromTheBuildFolderWithGcc) {
  FollowNew(kStoaProgram, "index", kGcc);
}

TEST_F(OutsideTest, FetchContentConfiguresAsAGuest) {
  ConfigureFetching(kGcc).Configure(
      {absl::StrCat("-DPROJECTS=", kExample),
       "-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON",
       "-DCMAKE_DISABLE_FIND_PACKAGE_benchmark=ON"});
}

TEST_F(OutsideTest, FetchContentWithGcc) { BuildFetching(kGcc); }
TEST_F(OutsideTest, FetchContentWithClang) { BuildFetching(kClang); }

TEST_F(OutsideTest, InstallsProgramsAndProtosAndNothingPrivate) {
  for (const char* program : {"stoa", "adaggregator", "fsstore", "loadgen"}) {
    MustRun({world->prefix() + "/bin/" + program, "--version"});
  }
  const std::string files = MustRun({"find", "."}, {.folder = world->prefix()});
  EXPECT_THAT(files, HasSubstr("./share/stoa/proto/stoa/v1/tables.proto"));
  for (const char* part : {"/internal", "/starter", "/db/", "include/apps"}) {
    EXPECT_THAT(files, Not(HasSubstr(part)));
  }
  const apps::Finished leaks =
      test::Run({"grep", "-r", "-F", "-e", STOA_SOURCE_DIR, "-e",
                 STOA_BUILD_DIR, world->prefix() + "/lib/cmake"});
  EXPECT_EQ(leaks.exit_code, 1) << leaks.out << leaks.err;
}

// Stoa::client comes first, and must not take the folder away.
TEST_F(OutsideTest, AnOldProjectUsesEveryHeaderTargetAndFunction) {
  const Project project = ProjectOf(R"cmake(
    set(CMAKE_CXX_STANDARD 14)
    find_package(Stoa REQUIRED)
    find_package(Stoa 0.1 REQUIRED COMPONENTS testing)
    stoa_protos(messages . shop/order.proto)
    add_executable(all_of_it main.cc)
    stoa_embed(all_of_it Pages page.txt)
    target_link_libraries(all_of_it Stoa::client messages Stoa::testing)
  )cmake");
  Write(project.source + "/page.txt", "hello");
  Write(project.source + "/shop/order.proto",
        "syntax = 'proto3'; package shop; message Order { string text = 1; }");
  const std::string includes =
      MustRun({"find", "-name", "*.h", "-printf", "#include <%P>\n"},
              {.folder = world->prefix() + "/include/stoa-0.1"});
  Write(project.source + "/main.cc", includes + R"(
    #include <iostream>
    #include "shop/order.pb.h"
    absl::Span<const stoa::apps::http::Asset> Pages();
    int main(int, char** argv) {
      shop::Order order;
      order.set_text(std::string(Pages()[0].content));
      std::cout << order.text() << " " << stoa::Open(argv[1]).status();
    })");
  project.Configure({FindInstalled()});
  project.Build();
  EXPECT_EQ(MustRun({project.build + "/all_of_it", folder_ / "data"}),
            "hello OK");
}

TEST_F(OutsideTest, AMissingLibraryIsNamedOnlyIfTheComponentNeedsIt) {
  const Project project =
      ProjectOf("find_package(Stoa REQUIRED COMPONENTS ${WANTED})");
  project.Configure({FindInstalled(), "-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON",
                     "-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON", "-DWANTED=db"});
  EXPECT_THAT(project.TryConfigure({"-DWANTED=apps"}).err,
              HasSubstr("apt install libcli11-dev\n"));
  EXPECT_THAT(project.TryConfigure({"-DWANTED=engine"}).err,
              HasSubstr("no component 'engine'"));
}

TEST_F(OutsideTest, TheScriptsInstallEveryDeclaredDependency) {
  const std::string unlisted =
      MustRun({"awk",
               "FNR == NR { listed[$1]; next } "
               "/^stoa_dependency/ { seen = 1; if (!($2 in listed)) print $2 } "
               "END { exit !seen }",
               "scripts/packages.txt", "cmake/Dependencies.cmake"},
              {.folder = STOA_SOURCE_DIR});
  EXPECT_EQ(unlisted, "");
}

}  // namespace
}  // namespace stoa::test
