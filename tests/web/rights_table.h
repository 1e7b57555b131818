#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "apps/http/routes.h"
#include "apps/who.h"
#include "stoa/database.h"
#include "tests/web/http_client.h"

namespace stoa::test {

// Who is meant to get through to one route or method.
struct RightsRule {
  // "GET /api/orders", as the route was added, or "shop.v1.Orders/List". A name
  // may have several rules, with different bodies.
  std::string name;
  apps::Who who;
  std::string path;  // With its query. By default the pattern, less its "*".
  std::string body;  // For gRPC, a serialized message.
  HttpHeaders headers;
  // For a handler that has rules of its own, and may refuse whom `who` admits.
  bool may_refuse = false;
  // For a gRPC method that tells of a refusal inside its first reply.
  std::function<absl::Status(const std::string& reply)> status_of_reply;
};

// A running server that requires logins.
struct RightsTarget {
  Database database;  // With the right to add users, which the check does.
  std::string http;   // Either address may be empty.
  const apps::http::Routes* routes = nullptr;  // Needed with `http`.
  std::string grpc;
  TlsFiles tls;  // The client's: an authority, and no certificate.
  // Runs for each user that is added, as the hook of AddUserCommands does.
  std::function<absl::Status(const Database&, const std::string& name)> added;
};

// Tries each rule with no login, wrong logins, each needed right missing, and
// just enough rights; the last of these does run the handler. Returns what went
// against the table, and every route or method that it does not list. Assets
// and a Service's own routes need no rule.
//
//   EXPECT_THAT(CheckRights({database, addresses["http"], &service->routes(),
//                            addresses["grpc"]},
//                           {{"GET /api/orders", Who::With(kRead, "orders")},
//                            {"shop.v1.Orders/List", Who::LoggedIn()}}),
//               IsEmpty());
std::vector<std::string> CheckRights(const RightsTarget& target,
                                     std::vector<RightsRule> table);

}  // namespace stoa::test
