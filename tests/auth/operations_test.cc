#include <functional>
#include <map>
#include <string>

#include "db/auth/guarded_admin.h"
#include "db/catalog/meta_rows.h"
#include "db/rpc/admin_calls.h"
#include "db/rpc/remote_transport.h"
#include "tests/auth/fixture.h"

namespace stoa::test {
namespace {

using enum Rights;
using testing::ElementsAre;
using v1::AdminRequest;

class OperationTest : public SecureServerTest {
 protected:
  std::shared_ptr<Transport> Dial(Login login) const {
    return Must(rpc::Dial(server_->port(), Must(rpc::DialOptions::From(
                                               {.login = std::move(login),
                                                .tls = authority_.Trust()}))));
  }
  RegionId RegionOf(const std::string& table) const {
    return Must(owner_.admin().DescribeTable(table)).regions.front().id;
  }
};

TEST_F(OperationTest, EachKindOfCallNeedsExactlyItsRights) {
  struct Case {
    Rights needed;
    Request request;
  };
  const auto write = [](RowMutation row) {
    return WriteRequest{{std::move(row)}};
  };
  const Case cases[] = {
      {kRead, GetRequest{"r"}},
      {kRead, ScanRequest{.plan = ScanPlan()}},
      {kRead,
       ScanRequest{.plan = ScanPlan{.aggregate = AggregateKind::kCount}}},
      {kWrite, write(RowMutation("r").Set("f", "q", "v"))},
      {kWrite, write(RowMutation("r").DeleteRow())},
      {kRead | kWrite, write(RowMutation("r").Increment("f", "n", 1))},
      {kRead | kWrite, write(RowMutation("r").Append("f", "q", ""))},
      {kRead | kWrite, write(RowMutation("r").IfAbsent("f", "q").DeleteRow())}};
  static_assert(std::variant_size_v<Request> == 4, "list the new kind of call");
  for (int bits = 0; bits <= static_cast<int>(kAll); ++bits) {
    const auto held = static_cast<Rights>(bits);
    const std::shared_ptr<Transport> server = Dial(NewUser(held, "t"));
    for (const Case& each : cases) {
      for (const std::string table : {"t", "other"}) {
        const bool allowed =
            table == "t" && (held & each.needed) == each.needed;
        EXPECT_EQ(
            CallAndWait(server->MetaServer(), RegionOf(table), each.request)
                .status.code(),
            allowed ? absl::StatusCode::kOk
                    : absl::StatusCode::kPermissionDenied)
            << "case " << &each - cases << " with '" << ToString(held)
            << "' on " << table;
      }
    }
  }
}

TEST_F(OperationTest, OnlyServersWriteMeta) {
  SwitchLogins(false);
  for (const Login& login : {Login(), NewUser(kAll, kWholeDatabase)}) {
    const std::shared_ptr<Transport> server = Dial(login);
    DataService& regions = server->MetaServer();
    STOA_EXPECT_ERROR(
        meta::Write(regions, {{RowMutation(meta::kIdsRow).DeleteRow()}}),
        kPermissionDenied, "own servers");
  }
}

TEST_F(OperationTest, MetaShowsOnlyTheTablesThatAUserHasARightOn) {
  const Login login = NewUser(kWrite, "shop:orders");
  const std::shared_ptr<Transport> server = Dial(login);
  STOA_EXPECT_OK(meta::ReadTables(server->MetaServer(), "shop:orders"));
  for (const char* table : {"", "t", "missing", kAccountsTable}) {
    STOA_EXPECT_ERROR(meta::ReadTables(server->MetaServer(), table),
                      kPermissionDenied, "");
  }
  const ScanPlan wider{.range = {meta::TableRow("shop:orders"), ""}};
  STOA_EXPECT_ERROR(
      CallAndWait(server->MetaServer(), kMetaRegion, ScanRequest{wider}).status,
      kPermissionDenied, "");
  EXPECT_THAT(Must(server->admin().ListTables()), ElementsAre("shop:orders"));
  EXPECT_THAT(Must(server->admin().ListNamespaces()), ElementsAre("shop"));
}

TEST_F(OperationTest, AScannerServesOnlyWhoeverOpenedIt) {
  const Table table = Must(owner_.OpenTable("t"));
  for (const char* row : {"a", "b", "c"}) {
    STOA_ASSERT_OK(table.Apply(RowMutation(row).Set("f", "q", "v")));
  }
  const std::shared_ptr<Transport> opener = Dial(NewUser(kRead, "t"));
  const std::shared_ptr<Transport> stranger = Dial(NewUser(kRead, "t"));
  const auto ask = [region = RegionOf("t")](Transport& server,
                                            ScanRequest scan) {
    return CallAndWait(server.MetaServer(), region, std::move(scan));
  };
  const uint64_t id =
      ask(*opener, {.plan = ScanPlan(), .page_bytes = 1}).scanner;
  EXPECT_FALSE(ask(*stranger, {.scanner = id, .page = 1}).status.ok());
  ask(*stranger, {.scanner = id, .close = true});
  EXPECT_FALSE(ask(*opener, {.scanner = id, .page = 1}).cells.empty());
}

TEST_F(OperationTest, EachAdminOperationNeedsItsRight) {
  // Where it needs kAdmin. The lists need nothing, and DESCRIBE_TABLE any
  // right.
  const std::map<std::string, std::string> scopes = {{"CREATE_NAMESPACE", "@x"},
                                                     {"DROP_NAMESPACE", "@x"},
                                                     {"CREATE_TABLE", "x"},
                                                     {"ALTER_TABLE", "x"},
                                                     {"DISABLE_TABLE", "x"},
                                                     {"ENABLE_TABLE", "x"},
                                                     {"TRUNCATE_TABLE", "x"},
                                                     {"DROP_TABLE", "x"},
                                                     {"FLUSH", "x"},
                                                     {"COMPACT", "x"},
                                                     {"MAJOR_COMPACT", "x"},
                                                     {"SPLIT", "x"},
                                                     {"MERGE", "x"},
                                                     {"MOVE", "*"},
                                                     {"DRAIN", "*"},
                                                     {"BALANCE", "*"},
                                                     {"SET_BALANCING", "*"},
                                                     {"DESCRIBE_CLUSTER", "*"},
                                                     {"CHECK", "*"},
                                                     {"DESCRIBE_TABLE", "x"},
                                                     {"LIST_NAMESPACES", ""},
                                                     {"LIST_TABLES", ""},
                                                     {"UNSPECIFIED", ""}};
  const auto* operations = AdminRequest::Operation_descriptor();
  for (int i = 0; i < operations->value_count(); ++i) {
    const std::string& name = operations->value(i)->name();
    ASSERT_TRUE(scopes.contains(name)) << "list the rights of " << name;
    const std::string& scope = scopes.at(name);
    AdminRequest request;
    request.set_operation(
        static_cast<AdminRequest::Operation>(operations->value(i)->number()));
    request.set_name("x");
    request.mutable_schema()->set_name("x");
    const auto is_denied = [&](const User& user) {
      return rpc::RunAdminRequest(request,
                                  *auth::GuardAdmin(owner_.admin(), user))
                 .code() ==
             static_cast<int>(absl::StatusCode::kPermissionDenied);
    };
    User elsewhere{"ann", {{"y", kAll}, {"@y", kAll}}};
    EXPECT_EQ(is_denied(elsewhere), !scope.empty()) << name;
    if (scope.empty()) continue;
    if (scope == "*") elsewhere.grants["x"] = kAll;
    elsewhere.grants[scope] = kRead | kWrite;
    EXPECT_EQ(is_denied(elsewhere), name != "DESCRIBE_TABLE") << name;
    EXPECT_FALSE(is_denied({"ann", {{scope, kAdmin}}})) << name;
  }
}

}  // namespace
}  // namespace stoa::test
