#include "tests/web/rights_table.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "stoa/accounts.h"
#include "tests/support/status.h"
#include "tests/web/grpc_client.h"

namespace stoa::test {
namespace {

using apps::Who;
using Code = absl::StatusCode;
using Grants = std::map<std::string, Rights>;

std::vector<RightsRule> OwnRules() {
  return {{"GET /healthz", Who::Anyone()},   {"GET /readyz", Who::Anyone()},
          {"GET /login", Who::Anyone()},     {"GET /login.css", Who::Anyone()},
          {"POST /login", Who::Anyone()},    {"POST /logout", Who::Anyone()},
          {"GET /metrics", Who::LoggedIn()}, {"GET /whoami", Who::LoggedIn()}};
}

bool IsHttp(const RightsRule& rule) {
  return absl::StrContains(rule.name, ' ');
}

class RightsCheck {
 public:
  explicit RightsCheck(const RightsTarget& target)
      : target_(target), accounts_(target.database) {
    if (!target.grpc.empty()) grpc_.emplace(target.grpc, target.tls);
  }

  std::vector<std::string> Run(std::vector<RightsRule> table) {
    const std::set<std::string> served = Served(table);
    for (const std::string& name : served) {
      if (!Lists(table, name)) problems_.push_back(name + " is not listed");
    }
    for (const RightsRule& rule : table) {
      if (served.contains(rule.name)) {
        Try(rule);
      } else {
        problems_.push_back(rule.name + " is listed, but not served");
      }
    }
    return std::move(problems_);
  }

 private:
  static bool Lists(const std::vector<RightsRule>& table,
                    const std::string& name) {
    return std::ranges::count(table, name, &RightsRule::name) > 0;
  }

  // Also adds the rules that go without saying.
  std::set<std::string> Served(std::vector<RightsRule>& table) const {
    std::set<std::string> names;
    if (grpc_) {
      for (const std::string& name : Must(grpc_->Methods())) names.insert(name);
    }
    if (target_.http.empty()) return names;
    std::vector<RightsRule> implied = OwnRules();
    for (const apps::http::Route& route : target_.routes->all()) {
      const std::string name = absl::StrCat(route.method, " ", route.pattern);
      names.insert(name);
      if (route.is_asset) implied.push_back({name, Who::Anyone()});
    }
    for (const RightsRule& rule : implied) {
      if (!Lists(table, rule.name)) table.push_back(rule);
    }
    return names;
  }

  void Try(const RightsRule& rule) {
    const Who& who = rule.who;
    if (!who.needs_login) return Expect(rule, "no login", {}, Code::kOk);

    Expect(rule, "no login", {}, Code::kUnauthenticated);
    Expect(rule, "a wrong token", {.token = "wrong"}, Code::kUnauthenticated);
    Expect(rule, "a revoked token", Revoked(), Code::kUnauthenticated);
    // Once a front: a hash takes long, and soon they would be rate-limited.
    if (tried_password_.insert(IsHttp(rule)).second) {
      Expect(rule, "a wrong password", {"nobody", "wrong password"},
             Code::kUnauthenticated);
    }
    for (const Rights right : {Rights::kRead, Rights::kWrite, Rights::kAdmin}) {
      if ((who.rights & right) == Rights::kNone) continue;
      Expect(rule, "no right to " + ToString(right),
             UserWith({{kWholeDatabase, Without(Rights::kAll, right)},
                       {"@elsewhere", Rights::kAll}}),
             Code::kPermissionDenied);
    }
    Grants enough;
    if (who.rights != Rights::kNone) enough[who.scope] = who.rights;
    Expect(rule, "enough rights", UserWith(enough), Code::kOk);
  }

  // kOk stands for any answer of the handler's.
  void Expect(const RightsRule& rule, absl::string_view caller,
              const Login& login, Code expected) {
    const absl::Status status =
        IsHttp(rule) ? CallHttp(rule, login) : CallGrpc(rule, login);
    const bool refused = absl::IsUnauthenticated(status) ||
                         (absl::IsPermissionDenied(status) && !rule.may_refuse);
    if (expected == Code::kOk ? !refused : status.code() == expected) return;
    problems_.push_back(absl::StrCat(rule.name, " with ", caller, ": expected ",
                                     absl::StatusCodeToString(expected),
                                     ", not ", status.ToString()));
  }

  absl::Status CallHttp(const RightsRule& rule, const Login& login) {
    const std::pair<std::string, absl::string_view> route =
        absl::StrSplit(rule.name, ' ');
    std::string start;  // The body may never end.
    const HttpResponse response =
        HttpClient(target_.http, login, target_.tls)
            .Send({.method = route.first,
                   .path = rule.path.empty() ? std::string(absl::StripSuffix(
                                                   route.second, "*"))
                                             : rule.path,
                   .headers = rule.headers,
                   .body = rule.body,
                   .sink = [&start](absl::string_view piece) {
                     start = std::string(piece.substr(0, 200));
                     return false;
                   }});
    if (response.status == 0) {
      problems_.push_back(absl::StrCat(rule.name, ": ", response.error));
    }
    const std::string text = absl::StrCat(response.status, " ", start);
    if (response.status == 401) return absl::UnauthenticatedError(text);
    if (response.status == 403) return absl::PermissionDeniedError(text);
    return absl::UnknownError(text);
  }

  absl::Status CallGrpc(const RightsRule& rule, const Login& login) const {
    STOA_ASSIGN_OR_RETURN(const std::string reply,
                          grpc_->Call(rule.name, rule.body, login));
    return rule.status_of_reply ? rule.status_of_reply(reply)
                                : absl::OkStatus();
  }

  // They log in by token, which takes no password hash.
  Login NewUser(const Grants& grants) {
    std::string name;
    absl::Status added;
    do {
      name = absl::StrCat("rights-check-", ++users_added_);
      added = accounts_.AddUser(name, std::nullopt);
    } while (absl::IsAlreadyExists(added));
    STOA_EXPECT_OK(added);
    if (target_.added) {
      STOA_EXPECT_OK(target_.added(target_.database, name));
    }
    for (const auto& [scope, rights] : grants) {
      STOA_EXPECT_OK(accounts_.Grant(name, rights, scope));
    }
    return {.token = Must(accounts_.CreateToken(name, ""))};
  }

  const Login& UserWith(const Grants& grants) {
    Login& login = users_[grants];
    if (login.empty()) login = NewUser(grants);
    return login;
  }

  const Login& Revoked() {
    if (revoked_.empty()) {
      revoked_ = NewUser({{kWholeDatabase, Rights::kAll}});
      STOA_EXPECT_OK(accounts_.RevokeToken(revoked_.token));
    }
    return revoked_;
  }

  const RightsTarget& target_;
  const Accounts accounts_;
  std::optional<GrpcClient> grpc_;
  std::map<Grants, Login> users_;
  int users_added_ = 0;
  Login revoked_;
  std::set<bool> tried_password_;
  std::vector<std::string> problems_;
};

}  // namespace

std::vector<std::string> CheckRights(const RightsTarget& target,
                                     std::vector<RightsRule> table) {
  return RightsCheck(target).Run(std::move(table));
}

}  // namespace stoa::test
