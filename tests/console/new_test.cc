#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "apps/subprocess.h"
#include "db/console/new_name.h"
#include "tests/processes/stoa_program.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

// tests/outside builds and runs what `stoa new` writes.
namespace stoa::console {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class NewTest : public testing::Test {
 protected:
  apps::Finished New(const std::string& name,
                     const std::string& stoa = test::kStoaProgram) const {
    return test::Must(
        apps::Subprocess::Run({stoa, "new", name}, {.folder = folder_.path()}));
  }

  std::string Read(const std::string& path) const {
    std::ifstream file(folder_ / path);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  const test::TempFolder folder_;
};

TEST_F(NewTest, RenamesEverything) {
  EXPECT_THAT(New("my-shop").out, HasSubstr("\ncd my-shop\ncmake "));
  EXPECT_THAT(Read("my-shop/main.cc"), HasSubstr("namespace my_shop {"));
  EXPECT_THAT(Read("my-shop/.gitignore"), HasSubstr("/build/"));
  for (const auto& file :
       std::filesystem::directory_iterator(folder_ / "my-shop")) {
    EXPECT_THAT(Read("my-shop/" + file.path().filename().string()),
                Not(HasSubstr("starter")));
  }
}

TEST_F(NewTest, NeverOverwrites) {
  ASSERT_EQ(New("shop").exit_code, 0);
  std::ofstream(folder_ / "shop/main.cc") << "mine";
  std::ofstream(folder_ / "notes") << "mine too";
  for (const char* name : {"shop", "notes"}) {
    const apps::Finished again = New(name);
    EXPECT_EQ(again.exit_code, 1);
    EXPECT_THAT(again.err, HasSubstr("exists already"));
  }
  EXPECT_EQ(Read("shop/main.cc"), "mine");
  EXPECT_EQ(Read("notes"), "mine too");
}

TEST_F(NewTest, RefusesBadNamesWithTheReason) {
  for (const auto& [name, reason] :
       std::vector<std::pair<std::string, std::string>>{
           {"a/b", "not a path"},
           {"2fast", "starts with a letter"},
           {"my shop", "only ASCII letters"},
           {"café", "only ASCII letters"},
           {std::string(65, 'a'), "at most 64"},
           {"test", "CMake uses that name"},
           {"Stoa", "Stoa's own"}}) {
    EXPECT_THAT(New(name).err, HasSubstr(reason));
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_F(NewTest, LeavesNothingBehindIfItCannotWrite) {
  const apps::Finished full = test::Must(apps::Subprocess::Run(
      {"bash", "-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" new shop",
       test::kStoaProgram},
      {.folder = folder_.path()}));
  EXPECT_EQ(full.exit_code, 1);
  EXPECT_THAT(full.err, HasSubstr("File too large"));
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
}

TEST_F(NewTest, SaysSoIfTheLibrariesAreElsewhere) {
  std::filesystem::create_directory(folder_ / "bin");
  std::filesystem::copy(test::kStoaProgram, folder_ / "bin");
  EXPECT_THAT(New("shop", folder_ / "bin/stoa").err,
              HasSubstr("-DCMAKE_PREFIX_PATH"));
  EXPECT_THAT(Read("shop/CMakeLists.txt"), Not(HasSubstr("CMAKE_PREFIX_PATH")));
}

TEST(NamespaceForProjectTest, AvoidsWordsThatAreTaken) {
  EXPECT_EQ(NamespaceForProject("My-Shop"), "my_shop");
  for (const std::string word :
       {"class", "default", "index", "log", "std", "linux", "size_t"}) {
    EXPECT_EQ(NamespaceForProject(word), word + "_app");
  }
}

}  // namespace
}  // namespace stoa::console
