#include "tests/fsstore_web/page.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tests/fsstore_web/fixture.h"

namespace stoa::fsstore::web {
namespace {

using test::Must;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using namespace std::string_literals;

// The tests share one browser. Each has its own server, and starts as ann.
class PageTest : public WebFixture {
 protected:
  static void SetUpTestSuite() { browser = std::make_unique<Page>(); }
  static void TearDownTestSuite() { browser.reset(); }

  void SetUp() override { page_.Resize(1200, 760); }
  void TearDown() override {
    // A refusal is logged too, and the page goes on to explain it.
    EXPECT_THAT(page_.ConsoleErrors(),
                Each(HasSubstr("Failed to load resource")));
    page_.Open("about:blank");
  }

  void Start(const std::string& user = "ann") {
    page_.LogIn(url_, user, kPassword);
    page_.AwaitText("#tools", "Upload");
  }

  // A file on the browser's side.
  std::string Local(const std::string& name, const std::string& content) {
    const std::filesystem::path path = local_ / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << content;
    return path;
  }

  void SetNetwork(bool offline, int upload_bytes_a_second) {
    page_.DevTools("Network.enable", "{}");
    page_.DevTools(
        "Network.emulateNetworkConditions",
        absl::StrFormat(R"({"offline": %s, "uploadThroughput": %d,
                                       "downloadThroughput": -1, "latency": 0})",
                        offline ? "true" : "false", upload_bytes_a_second));
  }

  static inline std::unique_ptr<Page> browser;
  Page& page_ = *browser;
  const std::string url_ = "http://" + address_;
  const test::TempFolder local_;
};

TEST_F(PageTest, OddNamesStayTextAndSurviveEveryStep) {
  const std::string file = "a%25 #+'é.txt";
  const std::string markup = "<img src=x onerror=alert(1)>";
  Put(markup, "x");
  Put("/gpj\u202e\u202c.exe", "x");
  Put("/._" + file, "Finder's");
  Put("/.DS_Store", "Finder's");
  Start();
  page_.Push("New folder");
  page_.Type("dialog input", kOddName + std::string(Page::kEnter));
  page_.Type("#choose-files", Local(file, "content"));
  page_.AwaitRows({kOddName, markup, file, "gpj\ufffd\ufffd.exe"});
  EXPECT_EQ(page_.Count("main img, main b"), 0);

  page_.Act(file, "Move");
  page_.Push(kOddName);
  page_.Push("Move here");
  page_.AwaitText("#notices", "Moved “" + file + "” to “" + kOddName + "”");
  EXPECT_EQ(Content(absl::StrCat(kOddName, "/", file)), "content");

  page_.OpenItem(kOddName);
  page_.OpenItem(file);
  page_.Reload();
  page_.AwaitText("dialog pre", "content");
  page_.Push("Download");
  EXPECT_EQ(page_.AwaitDownload(file), "content");
  page_.Back();
  page_.AwaitNoDialog();
  page_.AwaitText("#crumbs [aria-current]", kOddName);
  page_.Back();
  page_.AwaitRows({kOddName, markup, "gpj\ufffd\ufffd.exe"});

  page_.Type("#search input", "%25 #+"s + Page::kEnter);
  page_.AwaitRows({file});
  page_.Act(file, "Show in its folder");
  page_.AwaitText("#crumbs [aria-current]", kOddName);
  page_.Click("#crumbs a");
  page_.Select(kOddName);
  page_.Select(markup);
  page_.Push("Download");
  EXPECT_THAT(
      Unzip(page_.AwaitDownload("My files.zip")),
      ElementsAre(Pair(kOddName + "/"s, ""),
                  Pair(kOddName + "/"s + file, "content"), Pair(markup, "x")));
  EXPECT_EQ(Content("/.DS_Store"), "Finder's");
}

TEST_F(PageTest, UploadsFoldersAndLosesNothing) {
  Put("/tree/old.txt", "old");
  Put("/a.txt", "first");
  Start();
  Local("tree/sub/new.txt", "new");
  std::filesystem::create_directory(local_ / "tree/empty");
  page_.Drop({local_ / "tree", Local("a.txt", std::string(100'000, '2'))});
  page_.Push("Keep both");
  page_.AwaitText("#uploads", "2 files uploaded");
  page_.AwaitRows({"tree", "a (2).txt", "a.txt"});
  EXPECT_EQ(Content("/a.txt"), "first");
  EXPECT_EQ(Content("/a (2).txt").size(), 100'000);
  EXPECT_EQ(Content("/tree/old.txt"), "old");
  EXPECT_EQ(Content("/tree/sub/new.txt"), "new");
  STOA_EXPECT_OK(ann_.Stat(At("/tree/empty")));

  Local("tree/old.txt", "changed");
  page_.Type("#choose-folder", local_ / "tree");
  page_.Click("dialog .option");
  page_.Push("Skip");
  page_.AwaitText("#uploads", "0 files uploaded, 2 skipped");
  EXPECT_EQ(Content("/tree/old.txt"), "old");

  page_.Type("#choose-files", Local("a.txt", "third"));
  page_.Push("Replace");
  page_.AwaitText("#uploads", "1 file uploaded");
  EXPECT_EQ(Content("/a.txt"), "third");
  page_.Act("a.txt", "Versions");
  page_.Click("dialog li:last-child [title=Download]");
  EXPECT_EQ(page_.AwaitDownload("a.txt"), "first");
  page_.Push("Restore");
  page_.AwaitText("dialog", "current one again");
  EXPECT_EQ(Content("/a.txt"), "first");
  EXPECT_EQ(page_.Count("dialog li"), 3);
}

TEST_F(PageTest, UploadsCanBeCancelledAndRetried) {
  Put("/big", "old");
  Start();
  SetNetwork(false, 200'000);
  page_.Type("#choose-files", Local("big", std::string(30 << 20, 'x')));
  page_.Push("Replace");
  page_.WaitFor("document.querySelector('#uploads li progress').value > 0");
  page_.Push("Cancel all");
  page_.AwaitText("#uploads", "0 files uploaded, 1 cancelled");

  SetNetwork(true, -1);
  page_.Type("#choose-files", Local("small", "new"));
  page_.AwaitText("#uploads", "The server cannot be reached");
  SetNetwork(false, -1);
  page_.Push("Try again");
  page_.AwaitText("#uploads", "1 file uploaded");
  EXPECT_EQ(Content("/small"), "new");
  EXPECT_EQ(Content("/big"), "old");
}

TEST_F(PageTest, PreviewsWorkAndUploadedScriptsNeverRun) {
  const std::string script = "localStorage.trace = 'ran'";
  const std::string svg = absl::StrCat(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30">)",
      "<script>", script, "</script></svg>");
  const std::string html = "<p>hello</p><script>" + script + "</script>";
  Put("/a.svg", svg);
  Put("/b.html", html);
  Put("/c.pdf", html);
  Put("/latin.txt", "caf\xE9");
  Put(
      "/long.txt", "x" + [] {
        std::string text;
        while (text.size() < 300'000) text += "é";
        return text;
      }());
  Start();
  const auto preview = [&](const std::string& name, const std::string& shows) {
    page_.OpenItem(name);
    page_.WaitFor("document.querySelector('.stage > *')" + shows);
    page_.Push("Close");
    page_.AwaitNoDialog();
  };
  preview("a.svg", ".naturalWidth === 40");
  preview("b.html", ".textContent.startsWith('<p>hello</p><script>')");
  preview("c.pdf", ".contentDocument.contentType === 'application/pdf'");
  preview("latin.txt", ".textContent === 'café'");
  preview("long.txt", ".textContent.match(/^This is the first 256 KB.*xé+$/)");

  for (const char* path :
       {"/api/file/a.svg", "/api/file/b.html", "/dav/a.svg"}) {
    page_.Open(url_ + path);
    EXPECT_EQ(page_.Count("script"), 1);
    EXPECT_EQ(page_.Evaluate("origin"), "null");
  }
  page_.ConsoleErrors();  // The browser's word on what it blocked.
  page_.Open(url_);
  EXPECT_EQ(page_.Evaluate("localStorage.length"), "0");

  // Opened from the disk, the same file does leave its trace.
  page_.Open("file://" + Local("a.svg", svg));
  EXPECT_EQ(page_.Evaluate("localStorage.trace"), "ran");
}

TEST_F(PageTest, RestoringSaysWhereItWent) {
  Put("/old/a.txt", "first");
  Put("/junk", "x");
  Start();
  page_.Act("junk", "Delete");
  page_.AwaitRows({"old"});
  page_.OpenItem("old");
  page_.Act("a.txt", "Delete");
  page_.AwaitText("#message", "This folder is empty");
  Must(ann_.Move(At("/old"), At("/new")));
  Put("/new/a.txt", "second");

  page_.Push("Open trash");
  page_.AwaitRows({"a.txt", "junk"});
  page_.Act("a.txt", "Restore");
  page_.AwaitText("#notices",
                  "Restored “a.txt” to My files / new. The name “a.txt” was "
                  "taken, so it is now “a (restored).txt”.");
  page_.Push("Show");
  page_.AwaitRows({"a (restored).txt", "a.txt"});
  EXPECT_EQ(Content("/new/a.txt"), "second");
  EXPECT_EQ(Content("/new/a (restored).txt"), "first");

  // What somebody else has removed is named, and the rest goes on.
  page_.Click("[aria-label='Select all']");
  Must(ann_.Move(At("/new/a.txt"), At("/a.txt")));
  page_.Push("Delete");
  page_.Click("dialog .danger");
  page_.AwaitText("dialog li", "“a.txt”");
  page_.Push("Close");
  page_.AwaitRows({"a.txt"});

  page_.Click("[data-section=trash]");
  page_.Act("junk", "Delete for good");
  page_.Click("dialog .danger");
  page_.AwaitRows({"a (restored).txt"});
  page_.Push("Empty trash");
  page_.Click("dialog .danger");
  page_.AwaitText("#message", "The trash is empty");
  EXPECT_THAT(Must(ann_.ListTrash()).items, IsEmpty());
}

TEST_F(PageTest, SharesWithAnotherUserWhoIsOnAPhone) {
  Put("/team/plan.txt", "the plan");
  Start();
  page_.Act("team", "Share");
  page_.Type("dialog input", "nobody"s + Page::kEnter);
  page_.AwaitText("dialog .error", "nobody");
  page_.Type("dialog input", Page::kControl + "a"s);
  page_.Type("dialog input", "bob"s + Page::kEnter);
  page_.AwaitText("dialog li", "bob");
  page_.Push("Stop sharing with bob");
  page_.WaitFor("!document.querySelector('dialog li')");
  EXPECT_THAT(Must(ann_.ListShares(At("/team"))), IsEmpty());
  page_.Type("dialog input", "bob");
  page_.Push("Done");
  page_.AwaitText(Page::Row("team"), "Shared");
  page_.Click("#account");
  page_.Push("Sign out");
  page_.WaitFor("location.pathname === '/login'");

  // A link leads through the login page.
  page_.Resize(360, 700);
  page_.Open(url_ + "/#/files/Shared with me/ann");
  page_.Type("#user:is(input)", "bob");
  page_.Type("#password", kPassword + std::string(Page::kEnter));
  page_.OpenItem("team");
  page_.AwaitRows({"plan.txt"});
  EXPECT_EQ(page_.Text("#tools [title]:last-child"), "Download all");
  page_.Click(Page::Row("plan.txt") + " button");
  EXPECT_EQ(page_.Text("dialog div").find("Delete"), std::string::npos);
  EXPECT_EQ(page_.Evaluate(R"([...document.querySelectorAll('button, a, input')]
      .filter((e) => e.getBoundingClientRect().right > innerWidth).length)"),
            "0");
  page_.Push("Copy");
  page_.Push("My files");
  page_.Push("Copy here");
  page_.AwaitText("#notices", "Copied");
  EXPECT_EQ(Must(bob_.Read(At("/plan.txt"))), "the plan");

  page_.Click("#account");
  page_.Push("Use on your desktop");
  EXPECT_EQ(page_.Evaluate("document.querySelector('dialog input').value"),
            url_ + "/dav/");
}

TEST_F(PageTest, WorksByKeyboardAlone) {
  for (const char* name : {"b 10.txt", "B 9.txt", "c.txt"}) {
    Put("/docs/"s + name, name);
  }
  Start();
  const auto await_active = [&](const std::string& name) {
    page_.WaitFor(
        R"(!document.querySelector('dialog') && document.getElementById(
        document.activeElement.getAttribute('aria-activedescendant'))
        .querySelector('bdi').textContent === ')" +
        name + "'");
  };
  page_.Press(Page::kEnter);
  page_.AwaitRows({"B 9.txt", "b 10.txt", "c.txt"});
  page_.Press(Page::kDown + std::string(Page::kEnter));
  page_.AwaitText("dialog pre", "b 10.txt");
  page_.Press(Page::kEscape);
  await_active("b 10.txt");

  page_.Press(Page::kF2);
  page_.Press("c"s + Page::kEnter);
  page_.AwaitText("dialog .error", "A file with this name exists.");
  page_.Press("2"s + Page::kEnter);
  await_active("c2.txt");
  EXPECT_EQ(Content("/docs/c2.txt"), "b 10.txt");

  page_.Press(Page::kShift + std::string(Page::kF10));
  page_.Press(Page::kEnter);
  EXPECT_EQ(page_.AwaitDownload("c2.txt"), "b 10.txt");
  await_active("c2.txt");

  page_.Press(Page::kShift + std::string(Page::kUp));
  page_.AwaitText("#selection", "2 selected");
  page_.Press(Page::kDelete);
  page_.Press(Page::kTab);
  page_.Press(Page::kEnter);
  page_.AwaitRows({"B 9.txt"});
  await_active("B 9.txt");
}

// STOA_WEB_ENTRIES=100000 tries the size that the manual names.
TEST_F(PageTest, ALargeFolderIsPagedIntoFewRows) {
  const char* const wanted = std::getenv("STOA_WEB_ENTRIES");
  const int entries = wanted == nullptr ? 2200 : std::stoi(wanted);
  const auto name = [](int number) { return absl::StrFormat("%07d", number); };
  Must(ann_.MakeFolder(At("/large")));
  {
    constexpr int kWriters = 16;
    std::vector<std::jthread> writers(kWriters);
    for (int first = 0; first < kWriters; ++first) {
      writers[first] = std::jthread([&, first] {
        for (int number = first; number < entries; number += kWriters) {
          Must(ann_.MakeFolder(At("/large/" + name(number))));
        }
      });
    }
  }
  Start();
  page_.OpenItem("large");
  page_.AwaitText("#summary", "1,000 items so far");
  page_.Evaluate("document.getElementById('grid').scrollTop = 1e9");
  page_.AwaitText("#summary", "2,000 items so far");

  const std::string last = name(entries - 1);
  page_.Press(Page::kEnd);
  page_.AwaitText(".row.active", last);
  EXPECT_EQ(page_.Evaluate("document.getElementById('grid').ariaRowCount"),
            absl::StrCat(entries + 1));
  EXPECT_LT(page_.Count(".row"), 40);

  page_.Press(Page::kEnter);
  page_.AwaitText("#message", "This folder is empty");
  page_.Back();
  page_.AwaitText(".row.active", last);
}

}  // namespace
}  // namespace stoa::fsstore::web
