#include "db/fs/posix_file_system.h"
#include "db/node/login_switch.h"
#include "stoa/log.h"
#include "tests/http/service_fixture.h"
#include "tests/support/certificates.h"
#include "tests/support/eventually.h"
#include "tests/web/browser.h"

namespace stoa::apps {
namespace {

using test::HttpClient;
using test::HttpHeaders;
using test::HttpResponse;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class LoginTest : public ServiceTest {
 protected:
  LoginTest() { options_.always_requires_login = true; }

  static std::string CookieOf(const HttpResponse& response) {
    const std::string cookie = response.Header("set-cookie");
    return cookie.substr(0, cookie.find(';'));
  }
};

TEST_F(ServiceTest, NeedsLoginsOnceTheDatabaseDoes) {
  HttpClient client = Start();
  EXPECT_EQ(client.Post("/orders").body, "order 1 by ");
  EXPECT_EQ(client.Get("/whoami", {{"Cookie", "shop_session=stale"}}).body,
            "{\"user\":\"\"}\n");
  EXPECT_EQ(HttpClient(http_, {.token = "wrong"}).Get("/whoami").status, 401);
  STOA_ASSERT_OK(SwitchLogins(*NewPosixFileSystem(folder_ / "db"), true));
  EXPECT_TRUE(
      test::Eventually([&] { return client.Get("/whoami").status == 401; }));
}

TEST_F(ServiceTest, LetsNobodyInWhileTheDatabaseCannotSay) {
  options_.database_requires_login = [] { return absl::UnknownError("down"); };
  HttpClient client = Start();
  EXPECT_EQ(client.Post("/orders").status, 503);
  EXPECT_EQ(client.Get("/readyz").status, 503);
  EXPECT_EQ(client.Get("/healthz").status, 200);
}

// 127.1 is 127.0.0.1 in a spelling that is not known as loopback.
TEST_F(ServiceTest, AnotherAddressNeedsTlsAndThenLogins) {
  options_.listen.bind = "127.1";
  STOA_EXPECT_ERROR(Service::Create(database_, options_), kInvalidArgument,
                    "--insecure");
  const test::Authority authority;
  options_.listen.tls = authority.Issue("server");
  Start();
  EXPECT_EQ(HttpClient(http_, {}, authority.Trust()).Post("/orders").status,
            401);
  options_.listen = {.bind = "127.1", .http_port = 0, .insecure = true};
  Create();
  EXPECT_EQ(Start().Post("/orders").status, 200);
}

TEST_F(ServiceTest, AnswersOnlyToItsOwnNames) {
  options_.listen.hosts = {"Shop.example"};
  HttpClient client = Start();
  for (const char* host :
       {"localhost:1", "10.1.2.3", "[::1]:80", "shop.EXAMPLE.:8080"}) {
    EXPECT_EQ(client.Get("/", {{"Host", host}}).status, 200) << host;
  }
  for (const char* host : {"other.example", "127.0.0.1.other.example",
                           "localhost.other.example", "x.shop.example"}) {
    const HttpResponse response = client.Get("/whoami", {{"Host", host}});
    EXPECT_EQ(response.status, 403) << host;
    EXPECT_THAT(response.body, HasSubstr("--host"));
  }
}

TEST_F(ServiceTest, RefusesChangesFromOtherOriginsWithAnyLoginOrNone) {
  HttpClient anonymous = Start();
  HttpClient basic(http_, AddAnn());
  HttpClient session(http_);
  ASSERT_EQ(session.LogIn("ann", kPassword).status, 200);
  const HttpHeaders forged[] = {{{"Sec-Fetch-Site", "cross-site"}},
                                {{"Sec-Fetch-Site", "same-site"}},
                                {{"Origin", "null"}},
                                {{"Origin", "http://127.0.0.1:1"}},
                                {{"Origin", "http://other.example"}}};
  for (HttpClient* client : {&anonymous, &basic, &session}) {
    for (const HttpHeaders& headers : forged) {
      for (const char* path : {"/orders", "/login", "/logout"}) {
        EXPECT_EQ(client->Post(path, "", headers).status, 403) << path;
      }
    }
  }
  for (const char* path : {"/orders", "/logout"}) {
    EXPECT_EQ(session.Post(path, "", {{"X-Requested-With", ""}}).status, 403);
  }
  EXPECT_EQ(orders_, 0);
  for (HttpClient* client : {&anonymous, &basic, &session}) {
    client->Post("/orders");
    client->Post("/orders", "", {{"Origin", client->url()}});
    client->Post("/orders", "", {{"Sec-Fetch-Site", "same-origin"}});
  }
  EXPECT_EQ(orders_, 9);
}

TEST_F(LoginTest, ChallengesOnlyClientsThatAreNotBrowsers) {
  HttpClient client = Start();
  EXPECT_THAT(client.Get("/whoami").Header("www-authenticate"),
              testing::StartsWith("Basic realm=\"shop\""));
  for (const HttpHeaders& headers :
       {HttpHeaders{{"X-Requested-With", "fetch"}},
        HttpHeaders{{"Sec-Fetch-Site", "same-origin"}},
        HttpHeaders{{"Sec-Fetch-Mode", "navigate"}},
        HttpHeaders{{"Cookie", "a=b; shop_session=stale"}}}) {
    const HttpResponse response = client.Get("/whoami", headers);
    EXPECT_EQ(response.status, 401);
    EXPECT_EQ(response.Header("www-authenticate"), "");
  }
}

TEST_F(LoginTest, ASessionEndsWithALogoutOrANewPassword) {
  AddAnn();
  HttpClient client = Start();
  const HttpResponse first = client.LogIn(" Ann ", kPassword);
  EXPECT_THAT(first.Header("set-cookie"),
              AllOf(HasSubstr("; HttpOnly"), HasSubstr("; SameSite=Strict")));
  EXPECT_EQ(client.Post("/orders").body, "order 1 by ann");
  EXPECT_LT(test::Must(accounts_.ListTokens("ann")).at(0).expires,
            absl::InfiniteFuture());

  const auto status_with = [&](const HttpResponse& login) {
    return HttpClient(http_)
        .Get("/whoami", {{"Cookie", CookieOf(login)}})
        .status;
  };
  const HttpResponse second = client.LogIn("ann", kPassword);
  EXPECT_EQ(status_with(first), 401);
  EXPECT_EQ(status_with(second), 200);
  EXPECT_EQ(client.Post("/logout").status, 200);
  EXPECT_EQ(status_with(second), 401);

  const HttpResponse third = client.LogIn("ann", kPassword);
  STOA_ASSERT_OK(accounts_.SetPassword("ann", "another password"));
  EXPECT_EQ(status_with(third), 401);
}

TEST_F(LoginTest, AUsersSessionsAreBounded) {
  AddAnn();
  Start();
  STOA_ASSERT_OK(accounts_.CreateToken("ann", "laptop", absl::Hours(1)));
  for (int i = 0; i < 55; ++i) {
    ASSERT_EQ(HttpClient(http_).LogIn("ann", kPassword).status, 200);
  }
  EXPECT_EQ(test::Must(accounts_.ListTokens("ann")).size(), 51U);
}

TEST_F(LoginTest, WrongPasswordsAreSlowedAndNeverLogged) {
  AddAnn();
  HttpClient client = Start();
  SetLogLevel(LogLevel::kDebug);
  testing::internal::CaptureStderr();
  EXPECT_EQ(client.Post("/login?password=sesame", "user=ann").status, 400);
  HttpResponse response;
  int tries = 0;
  do {
    response = client.LogIn("ann", absl::StrCat("sesame", ++tries));
    EXPECT_EQ(response.Header("set-cookie"), "");
  } while (response.status == 401 && tries < 100);
  SetLogLevel(LogLevel::kWarning);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              AllOf(HasSubstr("POST /login"), Not(HasSubstr("sesame"))));
  EXPECT_EQ(response.status, 429);
}

TEST_F(LoginTest, TakesOnlyItsOwnAuthoritysCertificates) {
  AddAnn();
  const test::Authority authority;
  options_.listen.tls = authority.Issue("server");
  EXPECT_EQ(Start().Get("/healthz").status, 0);
  const auto order = [&](const TlsFiles& tls) {
    return HttpClient(http_, {}, tls).Post("/orders");
  };
  EXPECT_EQ(order(authority.Issue("ann")).body, "order 1 by ann");
  EXPECT_EQ(order(authority.Issue("bob")).status, 401);
  EXPECT_EQ(order(authority.Trust()).status, 401);
  const test::Authority other;
  TlsFiles foreign = other.Issue("ann");
  foreign.ca = authority.Trust().ca;
  EXPECT_EQ(order(foreign).status, 401);

  HttpClient client(http_, {}, authority.Trust());
  EXPECT_THAT(client.LogIn("ann", kPassword).Header("set-cookie"),
              HasSubstr("; Secure"));
  EXPECT_EQ(client.Post("/orders").body, "order 2 by ann");

  // With no authority, no certificate counts.
  options_.listen.tls.ca.clear();
  Create();
  Start();
  EXPECT_EQ(order(authority.Issue("ann")).status, 401);
}

TEST_F(LoginTest, ABrowserLogsInAndNoOtherPageCanActForIt) {
  AddAnn();
  const std::string url = Start().url();
  test::Browser browser;
  browser.Open(url);
  browser.Type("#user:is(input)", "\"><b>ann");
  browser.Type("#password", absl::StrCat("wrong one", test::Browser::kEnter));
  browser.WaitFor("document.querySelector('#problem').textContent");
  EXPECT_EQ(browser.Evaluate("document.querySelector('#user').value"),
            "\"><b>ann");
  EXPECT_EQ(browser.Count("b"), 0);
  EXPECT_THAT(browser.ConsoleErrors(), testing::Each(HasSubstr("401")));

  browser.LogIn(url, "ann", kPassword);
  browser.WaitFor("document.querySelector('#user').textContent == 'ann'");
  browser.Click("#order");
  browser.WaitFor("document.querySelector('#answer').textContent");
  EXPECT_EQ(browser.Text("#answer"), "order 1 by ann");
  EXPECT_EQ(browser.Evaluate("document.cookie"), "");
  EXPECT_THAT(browser.ConsoleErrors(), testing::IsEmpty());

  // Another port is the same site, so the browser does send the cookie.
  const auto neighbour = test::Must(Service::Create(database_, options_));
  neighbour->routes().Add("GET", "/", Who::Anyone(), [&](const http::Request&) {
    return http::Response{
        .headers = {{"Content-Type", "text/html"},
                    {"Content-Security-Policy", ""}},
        .body = "<form method=post action=" + url + "/orders><button>Go"};
  });
  browser.Open("http://" + test::Must(neighbour->Start())["http"]);
  browser.Click("button");
  browser.WaitFor("document.body.innerText.includes('another origin')");
  EXPECT_EQ(orders_, 1);

  browser.Open("http://rebound.test" + http_.substr(http_.find(':')));
  EXPECT_THAT(browser.Text("body"), HasSubstr("not known as"));
}

}  // namespace
}  // namespace stoa::apps
