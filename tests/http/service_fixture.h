#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "apps/service.h"
#include "stoa/accounts.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"
#include "tests/web/http_client.h"

namespace stoa::apps {

absl::Span<const http::Asset> ShopAssets();

// A service on a database of its own. POST /orders counts an order, for whoever
// may write to "orders".
class ServiceTest : public testing::Test {
 protected:
  static constexpr char kPassword[] = "a+b & c=ü%";

  // Leaves it to the test to add to `service_`, and to call Start.
  http::Routes& Create() {
    service_ = test::Must(Service::Create(database_, options_));
    service_->routes().AddAssets(ShopAssets());
    service_->routes().Add(
        "POST", "/orders", Who::With(Rights::kWrite, "orders"),
        [this](const http::Request& request) {
          return http::Response::Text(
              absl::StrCat("order ", ++orders_, " by ", request.user.name));
        });
    return service_->routes();
  }

  test::HttpClient Start() {
    if (service_ == nullptr) Create();
    auto addresses = test::Must(service_->Start());
    http_ = addresses["http"];
    grpc_ = addresses["grpc"];
    return test::HttpClient(http_);
  }

  // With the right to order.
  Login AddAnn() {
    STOA_EXPECT_OK(accounts_.AddUser("ann", kPassword));
    STOA_EXPECT_OK(accounts_.Grant("ann", Rights::kWrite, "orders"));
    return {"ann", kPassword};
  }

  // Handlers use what the test's own class and body hold.
  void TearDown() override { service_.reset(); }

  test::TempFolder folder_;
  Database database_ = test::Must(Open(folder_ / "db"));
  Accounts accounts_{database_};
  ServiceOptions options_{.name = "shop", .listen = {.http_port = 0}};
  std::atomic<int> orders_ = 0;
  std::unique_ptr<Service> service_;
  std::string http_;
  std::string grpc_;
};

}  // namespace stoa::apps
