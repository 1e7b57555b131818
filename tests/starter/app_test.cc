#include <gmock/gmock.h>

#include "apps/service.h"
#include "apps/starter/routes.h"
#include "apps/testing/fixture.h"
#include "stoa/accounts.h"
#include "tests/processes/stoa_program.h"
#include "tests/web/http_client.h"
#include "tests/web/rights_table.h"

namespace stoa::test {
namespace {

using apps::Who;
using starter::kTable;
using testing::HasSubstr;

class StarterTest : public DatabaseFixture {
 protected:
  std::string Serve(bool requires_login) {
    service_ = Must(apps::Service::Create(
        database(), {"starter", {.http_port = 0}, requires_login}));
    starter::AddRoutes(points_, service_->routes());
    return Must(service_->Start())["http"];
  }

  const starter::Points points_ = Must(starter::EnsurePoints(database()));
  std::unique_ptr<apps::Service> service_;
};

TEST_F(StarterTest, EveryRouteNeedsItsRight) {
  const std::string address = Serve(/*requires_login=*/true);
  EXPECT_THAT(
      CheckRights({database(), address, &service_->routes()},
                  {{"POST /api/points", Who::With(Rights::kWrite, kTable),
                    "/api/points?name=cpu&value=1"},
                   {"GET /api/samples", Who::With(Rights::kRead, kTable),
                    "/api/samples?name=cpu"}}),
      testing::IsEmpty());
}

TEST_F(StarterTest, ATimeMayBeSpelledInManyWays) {
  HttpClient client(Serve(/*requires_login=*/false));
  int spellings = 0;
  for (const char* time :
       {"2026-03-01", " 2026-03-01 00:00", "2026-03-01t00:00:00z",
        "2026-03-01T05:30+05:30", "2026-02-28 23:00:00.000 -0100"}) {
    const HttpResponse response = client.Post(
        absl::StrCat("/api/points?name=cpu&value=1&tags=n=", ++spellings,
                     "&time=", apps::http::PercentEncode(time)));
    EXPECT_EQ(response.status, 204) << time << response.body;
  }
  EXPECT_THAT(client.Get("/api/samples?name=cpu").body,
              HasSubstr(R"([{"time":"2026-03-01T00:00:00Z","count":5,)"));
}

TEST_F(StarterTest, BadParametersAreNamed) {
  HttpClient client(Serve(/*requires_login=*/false));
  for (const auto& [query, error] : std::map<std::string, std::string>{
           {"", "needs a name"},
           {"name=a&form=2026-03-01", "unknown parameter 'form'"},
           {"name=a&name=b", "parameter name: it is given more than once"},
           {"name=a&step=-5m", "parameter step: expected a length of time"},
           {"name=a&to=2026-02-30", "parameter to: expected a time"},
           {"name=a&to=01/03/2026", "parameter to: expected a time"},
           {"name=a&to=26-03-01", "parameter to: expected a time"},
           {"name=a&to=infinite-future", "parameter to: expected a time"},
           {"name=a&from=2026-03-02&to=2026-03-01", "from"}}) {
    const HttpResponse response = client.Get("/api/samples?" + query);
    EXPECT_EQ(response.status, 400) << query;
    EXPECT_THAT(response.body, HasSubstr(error));
  }
}

TEST(StarterRightsTest, OnlyTheFirstStartNeedsAnAdministrator) {
  const TempFolder folder;
  const ServerProcess server(folder / "db");
  const Database owner = Must(Open(server.address()));
  const Accounts accounts(owner);
  STOA_ASSERT_OK(accounts.AddUser("app", std::nullopt));
  STOA_ASSERT_OK(accounts.Grant("app", Rights::kRead | Rights::kWrite, kTable));
  const Database app = Must(
      Open(server.address(),
           {.login = {.token = Must(accounts.CreateToken("app", "test"))}}));

  STOA_EXPECT_ERROR(starter::EnsurePoints(app), kPermissionDenied,
                    "cannot create table starter:points");
  STOA_ASSERT_OK(starter::EnsurePoints(owner));
  const starter::Points points = Must(starter::EnsurePoints(app));
  STOA_EXPECT_OK(starter::Add(points, {.name = "cpu", .value = 1}));
  EXPECT_EQ(Must(starter::Read(points, {"cpu"})).size(), 1);
}

}  // namespace
}  // namespace stoa::test
