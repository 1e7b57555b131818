#include <gmock/gmock.h>

#include "absl/strings/str_cat.h"
#include "db/auth/gate.h"
#include "db/auth/login_limiter.h"
#include "db/auth/tls.h"
#include "db/rpc/dial_options.h"
#include "stoa/accounts.h"
#include "tests/support/certificates.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

using enum Rights;

TEST(RightsTest, AreReadAsWordsOrLetters) {
  EXPECT_EQ(Must(ParseRights("Read, write")), kRead | kWrite);
  EXPECT_EQ(Must(ParseRights("RWA")), kAll);
  EXPECT_EQ(Must(ParseRights("all")), kAll);
  EXPECT_EQ(ToString(kAdmin | kRead), "read,admin");
  for (const char* bad : {"", "read,", "root", "rx"}) {
    STOA_EXPECT_ERROR(ParseRights(bad), kInvalidArgument, "is no right");
  }
}

TEST(RightsTest, AddUpFromDatabaseNamespaceAndTable) {
  const User user{
      "ann",
      {{"*", kRead}, {"@shop", kWrite}, {"shop:a", kAdmin}, {"t", kAll}}};
  EXPECT_EQ(user.RightsOn("shop:a"), kAll);
  EXPECT_EQ(user.RightsOn("shop:ab"), kRead | kWrite);
  EXPECT_EQ(user.RightsOn("shop"), kRead);
  EXPECT_EQ(user.RightsOn("default:t"), kAll);
  EXPECT_EQ(user.RightsOn("shop:t"), kRead | kWrite);
  EXPECT_EQ(user.RightsOn("@default"), kRead);
  STOA_EXPECT_ERROR(user.Check(kAll, "@shop"), kPermissionDenied,
                    "user 'ann' lacks the right 'admin' on namespace 'shop'");
}

TEST(RightsTest, OnlyAnAdministratorsGrantOnEverythingCoversTheAccounts) {
  EXPECT_EQ((User{"a", {{"*", kRead | kWrite}}}.RightsOn(kAccountsTable)),
            kNone);
  EXPECT_EQ((User{"a", {{"*", kAll}}}.RightsOn(kAccountsTable)), kAll);
}

TEST(AuthorizationTest, RoundTripsAndRefusesOtherSchemes) {
  const Login login = Must(
      auth::ParseAuthorization(auth::ToAuthorization({"ann", "a:b \xff"})));
  EXPECT_EQ(login.user, "ann");
  EXPECT_EQ(login.password, "a:b \xff");
  EXPECT_EQ(Must(auth::ParseAuthorization("bearer  x")).token, "x");
  for (const char* bad : {"Digest x", "Basic !", "Basic YW5u", "Bearer"}) {
    STOA_EXPECT_ERROR(auth::ParseAuthorization(bad), kUnauthenticated, "Basic");
  }
}

TEST(LoginLimiterTest, AllowsAFewGuessesAndThenOneEveryTenSeconds) {
  auth::LoginLimiter limiter;
  int guesses = 0;
  for (int second = 0; second <= 1000; ++second) {
    while (limiter.Wait({"ann", "a"}, absl::Seconds(second)) ==
           absl::ZeroDuration()) {
      limiter.NoteFailure({"ann", "a"}, absl::Seconds(second));
      limiter.NoteSuccess({"ann", "a"});  // As by a client beside the guesser.
      ++guesses;
    }
  }
  EXPECT_EQ(guesses, 105);
}

TEST(LoginLimiterTest, PacesSpreadGuessesButLocksNobodyOutOfAFamiliarPlace) {
  auth::LoginLimiter limiter;
  const absl::Duration now = absl::Hours(1);
  limiter.NoteSuccess({"ann", "home"});
  for (int i = 0; i < 50; ++i) {
    limiter.NoteFailure({"ann", absl::StrCat("host", i)}, now);
    limiter.NoteFailure({absl::StrCat("user", i), "home"}, now);
  }
  EXPECT_GT(limiter.Wait({"ann", "new"}, now), absl::ZeroDuration());
  EXPECT_GT(limiter.Wait({"bob", "home"}, now), absl::ZeroDuration());
  EXPECT_EQ(limiter.Wait({"bob", "new"}, now), absl::ZeroDuration());
  EXPECT_EQ(limiter.Wait({"ann", "home"}, now), absl::ZeroDuration());
}

TEST(TlsTest, BeyondLoopbackNeedsTlsAndLoginsOrConsent) {
  const Authority authority;
  const TlsFiles tls = authority.Issue("server");
  STOA_EXPECT_ERROR(auth::Protect("0.0.0.0", false, {}), kInvalidArgument,
                    "--insecure");
  EXPECT_TRUE(Must(auth::Protect("", false, {tls})).always_requires_login);
  EXPECT_FALSE(Must(auth::Protect("", true, {tls})).always_requires_login);
  EXPECT_FALSE(
      Must(auth::Protect("", false, {.insecure = true})).always_requires_login);
  STOA_EXPECT_ERROR(auth::Protect("", false, {authority.Trust()}),
                    kInvalidArgument, "--tls-certificate");
}

TEST(TlsTest, WrongFilesAreNamed) {
  const Authority authority;
  const TlsFiles one = authority.Issue("one");
  const auto load = auth::TlsText::Load;
  STOA_EXPECT_ERROR(load({one.ca + "x"}), kNotFound, "ca.pemx");
  STOA_EXPECT_ERROR(load({one.key}), kInvalidArgument, "no certificate");
  STOA_EXPECT_ERROR(load({"", one.certificate}), kInvalidArgument, "together");
  STOA_EXPECT_ERROR(load({"", one.certificate, one.ca}), kInvalidArgument,
                    "no private key");
  STOA_EXPECT_ERROR(load({"", one.certificate, authority.Issue("two").key}),
                    kInvalidArgument, "is not the key");
}

TEST(TlsTest, ALoginLeavesTheMachineOnlyUnderTls) {
  const auto dial = rpc::DialOptions::From;
  EXPECT_TRUE(Must(dial({.login = {.token = "x"}})).tls_elsewhere);
  EXPECT_FALSE(Must(dial({.login = {.token = "x"}})).tls_on_loopback);
  EXPECT_FALSE(
      Must(dial({.login = {.token = "x"}, .insecure = true})).tls_elsewhere);
  STOA_EXPECT_ERROR(dial({.login = {"ann", "", "x"}}), kInvalidArgument,
                    "either");
  STOA_EXPECT_ERROR(dial({.login = {"ann"}}), kInvalidArgument, "password");
  STOA_EXPECT_ERROR(dial({.login = {.token = "x\n"}}), kInvalidArgument,
                    "character");
}

}  // namespace
}  // namespace stoa::test
