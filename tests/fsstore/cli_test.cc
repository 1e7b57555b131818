#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "apps/subprocess.h"
#include "tests/fsstore/fixture.h"
#include "tests/support/eventually.h"

namespace stoa::fsstore {
namespace {

namespace fs = std::filesystem;
using apps::Finished;
using apps::Subprocess;
using test::Must;
using testing::AllOf;
using testing::AnyOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class CliTest : public testing::Test {
 protected:
  Words Command(Words words) const {
    words.insert(words.end(), {"--db", db});
    words.insert(words.begin(), STOA_PROGRAM_DIR "/fsstore");
    return words;
  }

  Finished Run(Words words) const {
    return Must(
        Subprocess::Run(Command(std::move(words)), {.folder = local.path()}));
  }

  std::string Output(Words words) const {
    const Finished finished = Run(std::move(words));
    EXPECT_EQ(finished.exit_code, 0);
    EXPECT_THAT(
        finished.err,
        AnyOf("", "fsstore: starting a new file store in " + db + "\n"));
    return finished.out;
  }

  std::string Error(Words words) const {
    const Finished finished = Run(std::move(words));
    EXPECT_EQ(finished.exit_code, 1);
    return finished.err;
  }

  const test::TempFolder local;
  std::string db = local / "db";
};

TEST_F(CliTest, StoresListsAndFetches) {
  const std::string content("a\0b\n", 4);
  WriteLocal(local / "notes.txt", content);
  fs::permissions(local / "notes.txt", fs::perms(0640));

  EXPECT_EQ(Output({"mkdir", "-p", "/docs/old", "/empty"}), "");
  EXPECT_EQ(Output({"put", "notes.txt", "/docs"}),
            "copied 1 file and 0 folders, 4 bytes, to /docs/notes.txt\n");
  EXPECT_EQ(Output({"ls"}), "docs/\nempty/\n");
  EXPECT_EQ(Output({"ls", "/empty"}), "");
  EXPECT_EQ(Output({"ls", "/docs/notes.txt"}), "notes.txt\n");
  EXPECT_THAT(Output({"ls", "-l", "/docs"}),
              ContainsRegex("^-rw-r----- [^ ]+ +4 [-0-9T:]+Z notes.txt\n"
                            "drwxr-xr-x [^ ]+ +- [-0-9T:]+Z old/\n$"));
  EXPECT_THAT(Output({"stat", "/docs/notes.txt"}),
              AllOf(ContainsRegex("type: +file\n"), ContainsRegex("size: +4\n"),
                    ContainsRegex("mode: +0640\n")));
  EXPECT_EQ(Output({"cat", "/docs/notes.txt", "docs/notes.txt"}),
            content + content);
  Output({"get", "/docs/notes.txt", "copy"});
  EXPECT_TRUE(SameTree(local / "notes.txt", local / "copy"));

  EXPECT_THAT(Error({"cat", "/docs"}), HasSubstr("/docs: it is a folder"));
  EXPECT_THAT(Error({"stat", "/doc/x"}), HasSubstr("/doc: no such file"));
  EXPECT_THAT(Error({"mkdir", "/docs"}), HasSubstr("/docs: a folder"));
}

TEST_F(CliTest, ControlCharactersStayText) {
  Output({"mkdir", "/a\n\x1B[2J"});
  const std::string shown = R"(a\x0A\x1B[2J)";
  EXPECT_EQ(Output({"ls"}), shown + "/\n");
  EXPECT_THAT(Output({"ls", "-l"}), HasSubstr(shown));
  EXPECT_THAT(Output({"stat", "/a\n\x1B[2J"}), HasSubstr(shown));
  EXPECT_THAT(Error({"cat", "/a\n\x1B[2J"}), HasSubstr(shown));
}

TEST_F(CliTest, ReadsAndRefusedWritesCreateNoDatabase) {
  for (const char* command : {"ls", "cat", "stat", "rm", "du"}) {
    EXPECT_THAT(Error({command, "/"}), HasSubstr(db));
  }
  EXPECT_THAT(Error({"get", "/", "out"}), HasSubstr(db));

  EXPECT_THAT(Error({"put", "typo", "/"}), HasSubstr("typo: No such file"));
  EXPECT_THAT(Error({"mkdir", "/a/.."}), HasSubstr("cannot be a name"));
  WriteLocal(local / "small", "");
  for (const char* needs_folder : {"/a/", "/a/b"}) {
    EXPECT_THAT(Error({"put", "small", needs_folder}), HasSubstr(db));
  }
  EXPECT_THAT(Error({"mkdir", "/a/b"}), HasSubstr(db));
  EXPECT_THAT(LocalNames(local.path()), ElementsAre("small"));
}

TEST_F(CliTest, ANewStoreIsAnnounced) {
  EXPECT_THAT(Run({"mkdir", "/a"}).err, HasSubstr("new file store in " + db));
  EXPECT_EQ(Run({"mkdir", "/b"}).err, "");
}

TEST_F(CliTest, ReplacingIsReportedAndLosesNothing) {
  WriteLocal(local / "file", "first");
  Output({"put", "file", "/"});
  EXPECT_THAT(Output({"put", "file", "/"}),
              HasSubstr("skipped 1 identical file"));

  WriteLocal(local / "file", "second");
  EXPECT_THAT(Error({"put", "-n", "file", "/"}),
              HasSubstr("--force replaces it"));
  EXPECT_THAT(Error({"get", "/file", "."}), HasSubstr("--force replaces it"));
  EXPECT_EQ(Output({"cat", "/file"}), "first");
  EXPECT_EQ(ReadLocal(local / "file"), "second");

  EXPECT_THAT(Output({"put", "file", "/"}), HasSubstr("replaced 1 file"));
  EXPECT_EQ(Output({"cat", "/file", "--offset", "1", "--length", "3"}), "eco");

  const std::string versions = Output({"versions", "list", "/file"});
  const std::string first = versions.substr(versions.find('\n') + 1, 16);
  EXPECT_EQ(Output({"cat", "/file", "--as-of", first}), "first");
  Output({"versions", "restore", "/file", first});
  EXPECT_EQ(Output({"cat", "/file"}), "first");
  EXPECT_THAT(Output({"upkeep", "--keep-versions", "0s"}),
              HasSubstr("and 2 versions"));
}

TEST_F(CliTest, MovesCopiesDeletesAndRestores) {
  WriteLocal(local / "a/Notes.txt", "12345");
  Output({"put", "a", "/"});
  Output({"cp", "/a", "/b"});
  Output({"mv", "/b", "/a"});
  EXPECT_THAT(Error({"mv", "/a", "/a/b"}), HasSubstr("inside the source"));
  EXPECT_THAT(Error({"mv", "/a/Notes.txt", "/c/"}), HasSubstr("/c: no such"));
  Output({"cp", "/a/Notes.txt", "/a/b"});
  EXPECT_EQ(Output({"find", "notes"}), "/a/Notes.txt\n/a/b/Notes.txt\n");
  EXPECT_EQ(Output({"du", "/a"}),
            "10\t/a\t2 files, 2 folders, 5 bytes in earlier versions\n");
  EXPECT_EQ(Output({"ls", "/a", "--from", "O", "--limit", "1"}), "b/\n");

  Output({"rm", "/a/b"});
  Output({"mkdir", "/a/b"});
  EXPECT_THAT(Output({"trash", "list"}), HasSubstr(" /a/b/\n"));
  EXPECT_EQ(Output({"trash", "restore", "/a/b"}),
            "restored as /a/b (restored)\n");
  Output({"rm", "/a"});
  Output({"trash", "empty"});
  EXPECT_EQ(Output({"check"}), "ok: 0 files and 0 folders, 0 bytes\n");
}

TEST_F(CliTest, CheckFailsOnDamage) {
  Output({"mkdir", "/a"});
  STOA_ASSERT_OK(
      Must(Must(Open(db)).OpenTable("fsstore"))
          .Apply(
              RowMutation(std::string(16, '\0')).DeleteColumn("meta", "/a")));
  const Finished check = Run({"check"});
  EXPECT_EQ(check.exit_code, 1);
  EXPECT_THAT(check.out, ContainsRegex("^/a .*no path leads there\ndamaged"));
}

TEST_F(CliTest, UsersGetAHomeAndWhatIsPutThere) {
  WriteLocal(local / "password", "long enough\n");
  for (const char* user : {"Ann", "bob"}) {
    Words add = Command({"user", "add", user});
    add.insert(add.begin(), {"bash", "-c", R"(exec "$@" <password)", "add"});
    EXPECT_EQ(Must(Subprocess::Run(add, {.folder = local.path()})).exit_code,
              0);
  }
  EXPECT_EQ(Output({"ls", "/home"}), "ann/\nbob/\n");
  Output({"put", "password", "/home/ann/file"});
  Output({"chmod", "600", "/home/ann/file"});
  EXPECT_THAT(Output({"ls", "-l", "/home/ann"}), HasSubstr("-rw------- ann "));
  EXPECT_EQ(Output({"share", "/home/ann/file", "bob"}), "bob read\n");
  EXPECT_THAT(Error({"rm", "/home/ann"}), HasSubstr("cannot be moved"));

  const FileStore store = Must(FileStore::Open(Must(Open(db))));
  STOA_EXPECT_OK(Must(store.As("ann")).Write(At("/file"), "new"));
  EXPECT_EQ(Must(Must(store.As("bob")).Read(At("/Shared with me/ann/file"))),
            "new");
}

TEST_F(CliTest, ReadsCreateNoTable) {
  STOA_ASSERT_OK(Open(db));
  EXPECT_THAT(Error({"ls"}), HasSubstr("holds no file store"));
  EXPECT_THAT(Must(Must(Open(db)).admin().ListTables()), testing::IsEmpty());
}

TEST_F(CliTest, AnIncompleteCopyFails) {
  WriteLocal(local / "in/file", "x");
  fs::create_symlink("file", local / "in/link");
  EXPECT_THAT(Error({"put", "in", "/"}),
              AllOf(HasSubstr("in/link: it is a symbolic link"),
                    HasSubstr("1 item could not be copied")));
  EXPECT_EQ(Output({"ls", "/in"}), "file\n");
}

TEST_F(CliTest, AWriteThatFailsHalfwayLeavesTheOldFile) {
  WriteLocal(local / "file", RandomBytes(2'000'000));
  Output({"put", "file", "/"});
  WriteLocal(local / "out/file", "old");

  Words limited = Command({"get", "--force", "/file", local / "out"});
  limited.insert(
      limited.begin(),
      {"bash", "-c", R"(trap '' XFSZ; ulimit -f 1000; exec "$@")", "limited"});
  const Finished finished = Must(Subprocess::Run(limited));
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_THAT(finished.err, HasSubstr("out/file: File too large"));
  EXPECT_THAT(LocalNames(local / "out"), ElementsAre("file"));
  EXPECT_EQ(ReadLocal(local / "out/file"), "old");
}

TEST_F(CliTest, AKilledPutLeavesOnlyWholeFilesAndCanBeRepeated) {
  for (int i = 0; i < 2000; ++i) {
    WriteLocal(local / absl::StrCat("in/", i), RandomBytes(1000, i));
  }
  Subprocess server = Must(Subprocess::Start(
      {STOA_PROGRAM_DIR "/stoa", "start", "--data", db, "--port", "0"}));
  db = "stoa://" + Must(server.WaitUntilReady())["grpc"];
  const FileStore store = Must(FileStore::Open(Must(Open(db))));

  Subprocess put = Must(Subprocess::Start(Command({"put", local / "in", "/"})));
  ASSERT_TRUE(test::Eventually([&] {
    const auto page = store.AsAdministrator().List(At("/in"), {.limit = 1});
    return page.ok() && !page->items.empty();
  }));
  put.Signal(SIGKILL);
  STOA_ASSERT_OK(put.Wait());

  Output({"get", "/in", "part"});
  for (const std::string& name : LocalNames(local / "part")) {
    ASSERT_TRUE(SameTree(local / "in/" + name, local / "part/" + name));
  }
  Output({"put", "in", "/"});
  Output({"get", "/in", "whole"});
  EXPECT_TRUE(SameTree(local / "in", local / "whole"));
  EXPECT_THAT(Output({"check"}), HasSubstr("ok: 2000 files"));
}

}  // namespace
}  // namespace stoa::fsstore
