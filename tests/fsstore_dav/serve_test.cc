// `fsstore serve` as a process, with real clients.

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "apps/subprocess.h"
#include "stoa/accounts.h"
#include "tests/fsstore_dav/fixture.h"
#include "tests/support/eventually.h"

namespace stoa::fsstore {
namespace {

using apps::Finished;
using apps::Subprocess;
using testing::HasSubstr;
using testing::Not;

constexpr char kProgram[] = STOA_PROGRAM_DIR "/fsstore";
constexpr char kPassword[] = "correct horse";

std::string Setting(const char* variable, const char* fallback) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : fallback;
}

class ServeTest : public testing::Test {
 protected:
  void Start(const std::vector<std::string>& options = {}) {
    std::vector<std::string> command = {kProgram, "serve",  "--db",
                                        db_,      "--port", "0"};
    command.insert(command.end(), options.begin(), options.end());
    server_ = Must(Subprocess::Start(command));
    addresses_ = Must(server_->WaitUntilReady());
    url_ = "http://" + addresses_["http"] + "/dav/";
  }

  std::string Run(const std::vector<std::string>& command,
                  apps::SubprocessOptions options = {}) {
    options.folder = folder_.path();
    const Finished finished =
        Must(Subprocess::Run(command, options, absl::Minutes(10)));
    EXPECT_EQ(finished.exit_code, 0) << finished.out << finished.err;
    return finished.out + finished.err;
  }

  DavClient AddAnn() {
    Run({kProgram, "user", "add", "ann", "--db", db_}, {.input = kPassword});
    return DavClient(addresses_["http"], {"ann", kPassword});
  }

  int64_t PeakResidentBytes() const {
    std::ifstream status(absl::StrCat("/proc/", server_->pid(), "/status"));
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    int64_t kilobytes = 0;
    EXPECT_TRUE(status >> kilobytes);
    return kilobytes << 10;
  }

  test::TempFolder folder_;
  const std::string db_ = folder_ / "our files";
  std::optional<Subprocess> server_;
  Subprocess::Addresses addresses_;
  std::string url_;
};

TEST_F(ServeTest, AFirstStartLeadsToTheFirstAccount) {
  Start({"--grpc-port", "0"});
  EXPECT_THAT(addresses_["grpc"], testing::StartsWith("127.0.0.1:"));
  EXPECT_EQ(DavClient(addresses_["http"], {}).Status("GET", "/"), 401);
  DavClient ann = AddAnn();
  EXPECT_EQ(ann.Put("/f", "kept"), 201);
  const std::string token = ann.Lock("/f");
  EXPECT_EQ(Run({kProgram, "cat", "--db", db_, "/home/ann/f"}), "kept");
  server_->Signal(SIGKILL);
  EXPECT_THAT(
      Must(server_->Wait()).err,
      testing::AllOf(HasSubstr("fsstore user add NAME --db '" + db_ + "'"),
                     HasSubstr("trash for 30d")));

  Start({"--keep-trash", "0s", "--upkeep-every", "1s"});
  DavClient again(addresses_["http"], {"ann", kPassword});
  EXPECT_EQ(again.Status("DELETE", "/f"), 423);
  EXPECT_EQ(again.Status("DELETE", "/f", {{"If", "(" + token + ")"}}), 204);
  {
    const FileStore store = Must(FileStore::Open(Must(Open(db_))));
    EXPECT_TRUE(test::Eventually([&] {
      return Must(store.AsAdministrator().ListTrash()).items.empty();
    }));
  }
  server_->Signal(SIGTERM);
  const Finished finished = Must(server_->Wait());
  EXPECT_EQ(finished.exit_code, 0);
  EXPECT_THAT(finished.err, Not(HasSubstr("user add")));
}

TEST_F(ServeTest, PassesAllOfLitmus) {
  Start();
  AddAnn();
  const std::string report = Run({"litmus", "-k", url_, "ann", kPassword});
  for (const char* summary : {"`basic': of 16 tests run: 16 passed",
                              "`copymove': of 13 tests run: 13 passed",
                              "`props': of 30 tests run: 30 passed",
                              "`locks': of 41 tests run: 41 passed",
                              "`http': of 4 tests run: 4 passed"}) {
    EXPECT_THAT(report, HasSubstr(summary));
  }
  EXPECT_THAT(report, Not(HasSubstr("WARNING")));
}

TEST_F(ServeTest, RcloneCopiesARealTreeAndFindsNoDifference) {
  Start();
  AddAnn();
  const std::string obscured(
      absl::StripAsciiWhitespace(Run({"rclone", "obscure", kPassword})));
  const auto rclone = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(),
                     {"rclone", "--config", "", "-v", "--retries", "1",
                      "--low-level-retries", "1"});
    return Run(arguments, {.environment = {{"RCLONE_WEBDAV_URL", url_},
                                           {"RCLONE_WEBDAV_VENDOR", "owncloud"},
                                           {"RCLONE_WEBDAV_USER", "ann"},
                                           {"RCLONE_WEBDAV_PASS", obscured}}});
  };
  // rclone waits 10 ms between requests, so the usual tree is a small one.
  const std::string tree =
      Setting("STOA_RCLONE_TREE", STOA_SOURCE_DIR "/fsstore");
  rclone({"copy", tree, ":webdav:a tree"});
  EXPECT_THAT(
      rclone({"check", "--download", tree, ":webdav:a tree"}),
      testing::AllOf(HasSubstr(": 0 differences found"),
                     testing::ContainsRegex("[1-9][0-9]+ matching files")));
  // It finds the times that it gave.
  EXPECT_THAT(rclone({"copy", tree, ":webdav:a tree"}),
              HasSubstr("There was nothing to transfer"));
}

TEST_F(ServeTest, AHugeFolderIsListedInBoundedMemoryAndHandledWhole) {
  const int entries = std::stoi(Setting("STOA_FOLDER_ENTRIES", "1200"));
  Login login;
  {
    const Database database = Must(Open(db_, {.memory_bytes = 64 << 20}));
    STOA_ASSERT_OK(Accounts(database).AddUser("ann", std::nullopt));
    login.token = Must(Accounts(database).CreateToken("ann", ""));
    const Files files = Must(Must(FileStore::Open(database)).As("ann"));
    STOA_ASSERT_OK(files.MakeFolder(At("big")));
    std::atomic<int> next = 0;
    std::vector<std::jthread> writers(8);
    for (std::jthread& writer : writers) {
      writer = std::jthread([&] {
        for (int i = next++; i < entries; i = next++) {
          STOA_ASSERT_OK(files.Write(At(absl::StrFormat("big/%07d", i)), "x"));
        }
      });
    }
  }
  Start();
  DavClient ann(addresses_["http"], login);

  // Returns the size of the listing, which must name each file once, in order.
  const auto list = [&](const std::string& folder, const std::string& more) {
    int seen = 0;
    int64_t bytes = 0;
    std::string unread;
    const auto sink = [&](absl::string_view piece) {
      bytes += std::ssize(piece);
      unread.append(piece.data(), piece.size());
      size_t start = 0;
      for (size_t end; (end = unread.find('\n', start)) != std::string::npos;
           start = end + 1) {
        const std::string next =
            absl::StrFormat("<D:response><D:href>/dav%s/%07d<", folder, seen);
        if (unread.compare(start, next.size(), next) == 0) ++seen;
      }
      unread.erase(0, start);
      return true;
    };
    const HttpResponse response =
        ann.http().Send({.method = "PROPFIND",
                         .path = "/dav" + folder,
                         .headers = {{"Depth", "1"}},
                         .body = "<propfind xmlns='DAV:'><allprop/><include>" +
                                 more + "</include></propfind>",
                         .sink = sink});
    EXPECT_EQ(response.error, "");
    EXPECT_EQ(seen, entries);
    return bytes;
  };
  // Missing properties make a small folder's listing as long as a huge one's.
  constexpr int64_t kListingBytes = 128 << 20;
  std::string padding;
  while (std::ssize(padding) * entries < kListingBytes) {
    absl::StrAppend(&padding, "<", std::string(450, 'p'), padding.size(), "/>");
  }
  const int64_t before = PeakResidentBytes();
  EXPECT_GT(list("/big", padding), kListingBytes);
  // A sanitizer holds on to what is freed.
  if (!STOA_SANITIZED) {
    EXPECT_LT(PeakResidentBytes() - before, kListingBytes / 2);
  }

  EXPECT_EQ(ann.Transfer("MOVE", "/big", "/moved"), 201);
  EXPECT_EQ(ann.Transfer("COPY", "/moved", "/copy"), 201);
  EXPECT_EQ(ann.Status("DELETE", "/moved"), 204);
  list("/copy", "");
  EXPECT_EQ(ann.Get(absl::StrFormat("/copy/%07d", entries - 1)), "x");
  EXPECT_THAT(ann.Hrefs("/"), testing::ElementsAre("/dav/", "/dav/copy/"));
}

}  // namespace
}  // namespace stoa::fsstore
