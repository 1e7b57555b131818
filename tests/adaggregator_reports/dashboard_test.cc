#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "stoa/accounts.h"
#include "tests/adaggregator_reports/fixture.h"
#include "tests/support/eventually.h"
#include "tests/web/browser.h"

namespace stoa::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

constexpr char kMarkup[] = "<img src=x>広告";

// One browser goes through all of it, since starting one is slow.
class DashboardTest : public DataSetFixture {
 protected:
  // Waits until the element is shown and has the text.
  void Await(const std::string& selector, const std::string& text) {
    browser.WaitFor(
        absl::StrCat("(e => e.checkVisibility() && e.innerText.includes(`",
                     text, "`))(document.querySelector(`", selector, "`))"));
  }

  void AwaitChart(const std::string& impressions) {
    browser.WaitFor(absl::StrCat(
        "Chart.getChart('chart').data.datasets[1].data.join().endsWith('",
        impressions, "')"));
  }

  void LogInToNothing() {
    const Accounts accounts(database());
    STOA_ASSERT_OK(accounts.AddUser("ann", "ann's password"));
    RequireLogins();
    url = "http://" + Serve({"--http-port=0"}).at("http");
    browser.Open(url);
    browser.WaitFor("location.pathname == '/login'");
    browser.LogIn(url, "ann", "ann's password");
    Await("#outage", "ad_hours");
    STOA_ASSERT_OK(accounts.Grant("ann", Rights::kRead, kWholeDatabase));
    Await("#welcome", "Nothing has been counted");
  }

  void SeeOldEventsArrive() {
    std::string events = absl::StrCat(
        "spring,impression,2024-10-27T00:10Z\n"
        "spring,impression,2024-10-27T01:10Z\n"
        "spring,impression,2024-10-27T01:20Z\n",
        kMarkup, ",click,2024-10-27T01:20Z\n");
    for (int i = 1; i <= 6; ++i) {
      absl::StrAppend(&events, "bad", i, ",click,<b>soon</b>\n");
    }
    Import(events);
    Await("#badge", "Complete");
    browser.ConsoleErrors();  // The refusals so far.
    browser.Open(url);
    Await("#impressions", "3");
    Await("#ctr", "33.33%");
    Await("#top", kMarkup);
    Await("#reject-list", "bad1,click,<b>soon</b>");
    browser.Click("#later");
    Await("#reject-list", "bad6");
    EXPECT_EQ(browser.Count("main img, main b"), 0);
  }

  void ChooseAndDownload() {
    browser.Click("[data-rank=clicks]");
    Await("#top tr", kMarkup);
    browser.Click("#top a");
    Await("#subject", kMarkup);
    browser.Command("POST", "/back");
    Await("#subject", "All campaigns");

    browser.Type("#search", "SP");
    Await("#matches li", "spring");
    browser.Press(absl::StrCat(Browser::kDown, Browser::kEnter));
    Await("#ctr", "0.00%");
    browser.Type("#zone", "Europe/Berlin");
    browser.WaitFor("location.search.includes('Berlin')");
    browser.Click("#range [value=dates]");
    Await("#no-events", "No events");
    for (const char* field : {"#first", "#last"}) {
      browser.Evaluate(
          absl::StrCat("(e => (e.value = '2024-10-27', e.dispatchEvent(new "
                       "Event('change'))))(document.querySelector('",
                       field, "'))"));
    }
    browser.WaitFor("Chart.getChart('chart').data.labels.length == 25");
    AwaitChart("0,0,1,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0");

    browser.Click("#download[href]");
    const std::string file = browser.download_folder() + "/spring.csv";
    ASSERT_TRUE(Eventually([&] { return std::filesystem::exists(file); }));
    std::ostringstream csv;
    csv << std::ifstream(file).rdbuf();
    EXPECT_THAT(csv.str(),
                HasSubstr("spring,2024-10-27T02:00:00+02:00,1,0,0.000000\n"
                          "spring,2024-10-27T02:00:00+01:00,2,0,0.000000\n"));
  }

  void WatchItChange() {
    browser.Click("#range [value='24h']");
    Await("#no-events", "No events");
    const int64_t hour = tables().HourOf(absl::ToUnixSeconds(absl::Now()));
    Write({Hour("spring", hour - 3600, 1234, 5)});
    Await("#impressions", "1,234");
    browser.WaitFor(
        "Chart.getChart('chart').data.datasets[1].data.includes(1234)");
    SavePartition([](auto& partition) {
      partition.end = 107;
      partition.lost = {{10, 15}};
    });
    Await("#gaps", "lost 5 offsets");
    Await("#lag", "7");
    browser.Resize(360, 700);
    browser.WaitFor("document.documentElement.scrollWidth <= innerWidth");
    EXPECT_THAT(browser.ConsoleErrors(), IsEmpty());
  }

  void MeetFailures() {
    browser.Open(url + "/?zone=Asia/Kolkata");
    Await("#refusal", "--align-to +05:30");
    browser.Click("#logout");
    browser.WaitFor("location.pathname == '/login'");
    browser.LogIn(url, "ann", "ann's password");
    Await("#badge", "Incomplete");
    server->Signal(SIGKILL);
    Await("#outage", "does not answer");
  }

  Browser browser;
  std::string url;
};

TEST_F(DashboardTest, ServesAUserFromLoginToOutage) {
  LogInToNothing();
  SeeOldEventsArrive();
  ChooseAndDownload();
  WatchItChange();
  MeetFailures();
}

}  // namespace
}  // namespace stoa::test
