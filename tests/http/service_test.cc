#include "absl/time/clock.h"
#include "shop/shop.grpc.pb.h"
#include "tests/http/service_fixture.h"
#include "tests/support/certificates.h"
#include "tests/support/eventually.h"
#include "tests/web/grpc_client.h"
#include "tests/web/rights_table.h"

namespace stoa::apps {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Shop final : public shop::Shop::Service {
 public:
  explicit Shop(const std::unique_ptr<apps::Service>& service)
      : service_(service) {}

  grpc::Status Read(grpc::ServerContext* context, const shop::Note* /*request*/,
                    shop::Note* reply) override {
    return service_->Serve(*context, Who::With(Rights::kRead, "orders"),
                           [&](const User& user) {
                             reply->set_text(user.name);
                             return absl::OkStatus();
                           });
  }

  grpc::Status Watch(grpc::ServerContext* context, const shop::Note* request,
                     grpc::ServerWriter<shop::Note>* replies) override {
    return service_->Serve(*context, Who::LoggedIn(), [&](const User&) {
      while (replies->Write(*request)) absl::SleepFor(absl::Milliseconds(5));
      return absl::OkStatus();
    });
  }

  grpc::Status Forgetful(grpc::ServerContext* /*context*/,
                         const shop::Note* /*request*/,
                         shop::Note* /*reply*/) override {
    return grpc::Status::OK;
  }

 private:
  const std::unique_ptr<apps::Service>& service_;
};

class BothFrontsTest : public ServiceTest {
 protected:
  void SetUp() override { options_.listen.grpc_port = 0; }

  Service& CreateShop() {
    Create();
    service_->AddGrpc(shop_);
    return *service_;
  }

  Shop shop_{service_};
  std::atomic<bool> ready_ = false;
};

TEST_F(BothFrontsTest, EveryRouteAndMethodKeepsToItsRights) {
  const test::Authority authority;
  options_.always_requires_login = true;
  options_.listen.tls = authority.Issue("server");
  CreateShop();
  Start();
  const test::RightsTarget target = {database_, http_, &service_->routes(),
                                     grpc_, authority.Trust()};
  EXPECT_THAT(
      test::CheckRights(target,
                        {{"POST /orders", Who::With(Rights::kWrite, "orders")},
                         {"shop.Shop/Read", Who::With(Rights::kRead, "orders")},
                         {"shop.Shop/Watch", Who::LoggedIn()},
                         {"shop.Shop/Forgetful", Who::Anyone()}}),
      testing::IsEmpty());
  EXPECT_EQ(orders_, 1);
  STOA_EXPECT_ERROR(
      test::GrpcClient(grpc_, target.tls).Call("shop.Shop/Forgetful"),
      kCancelled, "");

  const std::vector<std::string> problems = test::CheckRights(
      target, {{"POST /orders", Who::With(Rights::kRead, "orders")},
               {"GET /gone", Who::Anyone()},
               {"shop.Shop/Read", Who::Anyone()},
               {"shop.Shop/Forgetful", Who::LoggedIn()}});
  for (const char* problem :
       {"POST /orders with no right to read", "POST /orders with enough rights",
        "GET /gone is listed, but not served", "shop.Shop/Read with no login",
        "shop.Shop/Watch is not listed", "shop.Shop/Forgetful with no login",
        "shop.Shop/Forgetful with a revoked token"}) {
    EXPECT_THAT(problems, Contains(StartsWith(problem)));
  }
  EXPECT_THAT(
      test::CheckRights({database_, http_, target.routes, "", target.tls}, {}),
      testing::ElementsAre("POST /orders is not listed"));

  STOA_ASSERT_OK(accounts_.AddUser("bob", std::nullopt));
  STOA_ASSERT_OK(accounts_.Grant("bob", Rights::kRead, kWholeDatabase));
  const test::GrpcClient bob(grpc_, authority.Issue("bob"));
  EXPECT_THAT(test::Must(bob.Call("shop.Shop/Read")), HasSubstr("bob"));
}

TEST_F(BothFrontsTest, ReadinessFollowsItsChecks) {
  CreateShop().AddReadinessCheck([this] {
    return ready_ ? absl::OkStatus() : absl::UnavailableError("warming up");
  });
  test::HttpClient client = Start();
  const test::GrpcClient grpc(grpc_);
  EXPECT_EQ(client.Get("/healthz").status, 200);
  EXPECT_EQ(client.Get("/readyz").status, 503);
  EXPECT_FALSE(test::Must(grpc.IsServing()));
  ready_ = true;
  EXPECT_EQ(client.Get("/readyz").status, 200);
  EXPECT_TRUE(test::Eventually([&] { return test::Must(grpc.IsServing()); }));
}

TEST_F(BothFrontsTest, CountsRequestsByRouteAndNotByWhatWasSent) {
  CreateShop().routes().Add(
      "GET", "/counted/*", Who::Anyone(),
      [](const http::Request&) { return http::Response(); });
  test::HttpClient client = Start();
  const test::GrpcClient grpc(grpc_);
  client.Get("/counted/private-1");
  client.Get("/counted/private-2");
  client.Send({"private-3", "/private-4"});
  STOA_EXPECT_OK(grpc.Call("shop.Shop/Read"));
  STOA_EXPECT_ERROR(grpc.Call("shop.Shop/private-5"), kUnimplemented, "");
  const std::string metrics = client.Get("/metrics").body;
  for (const char* line :
       {R"(stoa_http_requests_total{route="GET /counted/*",status="200"} 2)",
        R"(stoa_http_request_seconds_count{route="GET /counted/*"} 2)",
        R"(stoa_grpc_calls_total{method="/shop.Shop/Read",status="OK"})",
        "\nprocess_resident_memory_bytes "}) {
    EXPECT_THAT(metrics, HasSubstr(line));
  }
  EXPECT_THAT(metrics, Not(HasSubstr("private")));
}

}  // namespace
}  // namespace stoa::apps
