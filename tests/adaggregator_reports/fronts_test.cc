#include "adaggregator/serve/fronts.h"

#include <gmock/gmock.h>
#include <grpcpp/channel.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "stoa/accounts.h"
#include "stoa/ads/v1/reports.grpc.pb.h"
#include "tests/adaggregator_reports/fixture.h"
#include "tests/web/grpc_client.h"
#include "tests/web/rights_table.h"

namespace stoa::test {
namespace {

namespace v1 = ads::v1;
using Json = nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr char kEvents[] =
    "a+b 広,impression,2024-03-01 10:00\n"
    "a+b 広,click,2024-03-01 12:30\n"
    "A,impression,2024-03-01 23:00\n"
    "b,click,soon\n"
    "b,click,\xFF\x1B\n";

class FrontsTest : public DataSetFixture {};

TEST_F(FrontsTest, HttpGivesWhatTheCommandPrints) {
  HttpClient client(Serve({"--http-port=0"}).at("http"));
  EXPECT_EQ(client.Get("/api/report").status, 404);
  EXPECT_EQ(client.Get("/readyz").status, 200);
  Import(kEvents);
  const std::map<std::string, std::vector<std::string>> requests = {
      {"", {"--format=json"}},
      {"format=csv&campaign=a%2Bb+%E5%BA%83&to=2024-03-01T14:00%2B01:00",
       {"--format=csv", "--campaign=a+b 広", "--to=2024-03-01T14:00+01:00"}},
      {"format=table&top=1&rank=clicks", {"--top=1", "--rank=clicks"}},
      {"sum=true&by=day&time_zone=Asia/Tokyo&from=2024-02-29",
       {"--format=json", "--sum", "--by=day", "--time-zone=Asia/Tokyo",
        "--from=2024-02-29"}}};
  for (const auto& [query, options] : requests) {
    const HttpResponse response = client.Get("/api/report?" + query);
    EXPECT_EQ(response.status, 200) << response.body;
    EXPECT_EQ(response.body, RunReport(options).out);
    EXPECT_EQ(response.Header("stoa-completeness"), "complete; lag=0");
  }
  for (const char* wrong :
       {"report?campain=A", "report?campaign=", "report?by=week",
        "report?campaign=A&campaign=b", "report?time_zone=Asia/Kolkata",
        "report?download=true", "campaigns?limit=501", "rejects?page=%21"}) {
    EXPECT_EQ(client.Get(absl::StrCat("/api/", wrong)).status, 400) << wrong;
  }
  EXPECT_EQ(Json::parse(client.Get("/api/campaigns?prefix=a").body),
            R"({"campaigns": ["A", "a+b 広"]})"_json);

  const std::string next =
      Json::parse(client.Get("/api/rejects?limit=1").body)["next_page"];
  Json last = Json::parse(client.Get("/api/rejects?page=" + next).body);
  EXPECT_EQ(last["rejects"].at(0)["record"], R"(b,click,\xFF\x1B)");
  EXPECT_EQ(last["next_page"], "");

  SavePartition([](auto& partition) { partition.lost = {{10, 15}}; });
  const HttpResponse saved = client.Get("/api/report?format=csv&download=true");
  EXPECT_EQ(saved.body, "\uFEFF" + RunReport({"--format=csv"}).out);
  EXPECT_EQ(saved.Header("stoa-completeness"),
            "incomplete; lag=0; as-of=2024-03-02T00:00:05Z");
  EXPECT_THAT(saved.Header("content-disposition"),
              HasSubstr("campaigns-incomplete.csv"));

  server->Signal(SIGTERM);
  EXPECT_EQ(Must(server->Wait()).exit_code, 0);
}

TEST_F(FrontsTest, GrpcStreamsAYear) {
  Import(kEvents);
  SavePartition([](auto& partition) { partition.end = 107; });
  const auto addresses = Serve({"--grpc-port=0"});
  EXPECT_FALSE(addresses.contains("http"));
  const GrpcClient client(addresses.at("grpc"));
  v1::GetReportRequest request;
  request.set_campaign("a+b 広");
  request.set_from_time("2024-01-01");
  request.set_to_time("2025-01-01");
  request.set_time_zone("Europe/Berlin");
  grpc::ClientContext context;
  const auto stream =
      v1::Reports::NewStub(client.channel())->GetReport(&context, request);
  v1::GetReportReply all;
  for (v1::GetReportReply reply; stream->Read(&reply);) all.MergeFrom(reply);
  ASSERT_TRUE(stream->Finish().ok());
  ASSERT_EQ(all.rows_size(), 366 * 24);
  const v1::ReportRow& row = all.rows(60 * 24 + 11);
  EXPECT_EQ(absl::StrCat(row.campaign(), row.period(), row.impressions()),
            "a+b 広2024-03-01T11:00:00+01:001");
  EXPECT_FALSE(all.rows(0).has_ctr());
  EXPECT_EQ(all.total().ctr(), 1);
  EXPECT_EQ(all.completeness().state(), v1::Completeness::BEHIND);
  EXPECT_EQ(all.completeness().as_of(), "2024-03-02T01:00:05+01:00");

  const auto call = [&]<typename Reply>(const std::string& method, Reply reply,
                                        const std::string& message = "") {
    EXPECT_TRUE(reply.ParseFromString(
        Must(client.Call("stoa.ads.v1.Reports/" + method, message))));
    return reply;
  };
  EXPECT_THAT(call("FindCampaigns", v1::FindCampaignsReply()).campaigns(),
              ElementsAre("A", "a+b 広"));
  const auto progress = call("GetProgress", v1::GetProgressReply());
  EXPECT_EQ(progress.counted(), 3);
  EXPECT_EQ(progress.sources().at(1).lag(), 7);
  EXPECT_EQ(
      call("ListRejects", v1::ListRejectsReply()).rejects().at(1).record(),
      "b,click,\xFF\x1B");

  request.clear_campaign();
  request.set_top(1);
  request.set_rank(v1::GetReportRequest::CLICKS);
  EXPECT_EQ(call("GetReport", v1::GetReportReply(), request.SerializeAsString())
                .rows()
                .at(0)
                .campaign(),
            "a+b 広");
  request.set_by(v1::GetReportRequest::DAY);
  STOA_EXPECT_ERROR(
      client.Call("stoa.ads.v1.Reports/GetReport", request.SerializeAsString()),
      kInvalidArgument, "ranks totals");
}

TEST_F(FrontsTest, EveryRouteAndMethodNeedsReadOnEachTableOfItsDataSet) {
  Import(kEvents, {"--table=eu"});
  RequireLogins();
  // Each table in turn is the one that callers lack.
  const std::vector<std::string> tables = {"eu_hours", "eu_sources",
                                           "eu_rejects"};
  for (const std::string& table : tables) {
    const auto fronts = Must(ads::Fronts::Create(
        database(), {.table = "eu"}, {.http_port = 0, .grpc_port = 0}));
    const auto addresses = Must(fronts->service().Start());
    const auto grant_others = [&](const Database& db, const std::string& user) {
      absl::Status status = Accounts(db).Grant(user, Rights::kRead, "ad_hours");
      for (const std::string& other : tables) {
        if (other == table) continue;
        status.Update(Accounts(db).Grant(user, Rights::kRead, other));
      }
      return status;
    };
    const apps::Who readers = apps::Who::With(Rights::kRead, table);
    EXPECT_THAT(CheckRights({database(), addresses.at("http"),
                             &fronts->service().routes(), addresses.at("grpc"),
                             /*tls=*/{}, grant_others},
                            {{"GET /api/report", readers},
                             {"GET /api/campaigns", readers},
                             {"GET /api/progress", readers},
                             {"GET /api/rejects", readers},
                             {"stoa.ads.v1.Reports/GetReport", readers},
                             {"stoa.ads.v1.Reports/FindCampaigns", readers},
                             {"stoa.ads.v1.Reports/GetProgress", readers},
                             {"stoa.ads.v1.Reports/ListRejects", readers}}),
                testing::IsEmpty());
  }
}

}  // namespace
}  // namespace stoa::test
