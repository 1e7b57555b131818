#include "stoa/v1/admin.pb.h"
#include "stoa/v1/tables.pb.h"
#include "tests/auth/fixture.h"
#include "tests/web/rights_table.h"

namespace stoa::test {
namespace {

using apps::Who;
using RpcTableTest = SecureServerTest;

TEST_F(RpcTableTest, EveryMethodTurnsAwayWhomItShould) {
  v1::GetRequest get;
  get.set_table("t");
  get.set_row("row");
  v1::ScanRequest scan;
  scan.set_table("t");
  v1::MutateRequest mutate;
  mutate.set_table("t");
  mutate.mutable_mutation()->set_row("row");
  v1::AdminRequest flush;
  flush.set_operation(v1::AdminRequest::FLUSH);
  flush.set_name("t");
  const auto rule = [](const char* name, Rights rights, const auto& request) {
    return RightsRule{.name = name,
                      .who = Who::With(rights, "t"),
                      .body = request.SerializeAsString()};
  };

  // OperationTest goes through what Administer and Exchange can carry.
  EXPECT_THAT(
      CheckRights({.database = owner_,
                   .grpc = server_->port().name(),
                   .tls = authority_.Trust()},
                  {rule("stoa.v1.Tables/Get", Rights::kRead, get),
                   rule("stoa.v1.Tables/Scan", Rights::kRead, scan),
                   rule("stoa.v1.Tables/Mutate", Rights::kWrite, mutate),
                   rule("stoa.v1.Control/Administer", Rights::kAdmin, flush),
                   {"stoa.v1.Control/Hello", Who::LoggedIn()},
                   {.name = "stoa.v1.Control/Direct",
                    .who = Who::With(Rights::kAll, kWholeDatabase),
                    .may_refuse = true},
                   {"stoa.v1.Regions/Exchange", Who::LoggedIn()}}),
      testing::IsEmpty());
}

}  // namespace
}  // namespace stoa::test
