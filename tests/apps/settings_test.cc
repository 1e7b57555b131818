#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

#include "apps/program.h"
#include "apps/subprocess.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::apps {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

struct Values {
  std::string db;
  int http_port = 80;
  bool quiet = false;
  bool yes = false;
  std::string carrier;
  std::string password;
  std::vector<std::string> tags;
  absl::Duration keep = absl::Hours(48);
  int limit = 0;
};

struct Sources {
  std::string file;
  std::map<std::string, std::string> environment;
  std::vector<std::string> arguments;
};

class SettingsTest : public testing::Test {
 protected:
  // Runs `shop order ship`, and returns what it printed on standard error.
  std::string Run(const Sources& sources, int exit_code = 0) {
    got_ = Values();
    Program program("shop", "");
    Command ship = program.AddCommand("order", "").AddCommand("ship", "");
    ship.Option("--db", got_.db, "").Required();
    ship.Option("--http-port", got_.http_port, "").Range(0, 65535);
    const OptionRules quiet = ship.Flag("-q,--quiet", got_.quiet, "");
    ship.Option("--carrier", got_.carrier, "").Excludes(quiet);
    ship.Flag("--yes", got_.yes, "").CommandLineOnly();
    ship.Secret("--password", got_.password, "");
    ship.Option("--tag", got_.tags, "");
    ship.Option("--keep", got_.keep, "");
    ship.OnRun(absl::OkStatus);
    Command list = program.AddCommand("list", "");
    list.Option("--limit", got_.limit, "");
    list.Option("--http-port", got_.limit, "");

    const std::string path = Write("shop.toml", sources.file);
    std::vector<const char*> argv = {"shop", "order", "ship"};
    if (!sources.environment.contains("SHOP_CONFIG")) {
      argv.insert(argv.end(), {"--config", path.c_str()});
    }
    for (const std::string& word : sources.arguments)
      argv.push_back(word.c_str());
    for (const auto& [name, value] : sources.environment) {
      setenv(name.c_str(), value.c_str(), 1);
    }
    testing::internal::CaptureStderr();
    const int code = program.Run(static_cast<int>(argv.size()), argv.data());
    std::string error = testing::internal::GetCapturedStderr();
    for (const auto& variable : sources.environment) {
      unsetenv(variable.first.c_str());
    }
    EXPECT_EQ(code, exit_code) << sources.file << error;
    return error;
  }

  std::string Write(const std::string& name, const std::string& text) {
    std::ofstream(folder_ / name) << text;
    return folder_ / name;
  }

  test::TempFolder folder_;
  Values got_;
};

TEST_F(SettingsTest, AFlagBeatsTheEnvironmentWhichBeatsTheFile) {
  Sources sources = {"db = d\nlimit = 3\n"};
  const auto port = [&] { return Run(sources), got_.http_port; };
  EXPECT_EQ(port(), 80);
  sources.file += "http-port = 1\n[list]\nhttp-port = 9\n";
  EXPECT_EQ(port(), 1);
  sources.file += "[order]\nhttp-port = 2\n";
  EXPECT_EQ(port(), 2);
  sources.file += "[order.ship]\nhttp-port = 3\n";
  sources.environment = {{"SHOP_HTTP_PORT", ""}, {"SHOP_LIMIT", "5"}};
  EXPECT_EQ(port(), 3);
  sources.environment["SHOP_HTTP_PORT"] = "4";
  EXPECT_EQ(port(), 4);
  sources.arguments = {"--http-port", "5"};
  EXPECT_EQ(port(), 5);
  EXPECT_EQ(got_.limit, 0);

  Run({"db = from-file", {{"SHOP_CONFIG", folder_ / "shop.toml"}}});
  EXPECT_EQ(got_.db, "from-file");
}

TEST_F(SettingsTest, AStrongerSourceReplacesListsAndWhatItExcludes) {
  const std::string file = "db = d\nquiet = Yes\ntag = a\ntag = [b, 'c,d']\n";
  Run({file});
  EXPECT_TRUE(got_.quiet);
  EXPECT_THAT(got_.tags, ElementsAre("a", "b", "c,d"));
  Run({file, {{"SHOP_TAG", "x,y\nz"}}, {"--carrier", "post"}});
  EXPECT_FALSE(got_.quiet);
  EXPECT_THAT(got_.tags, ElementsAre("x,y", "z"));
  Run({file + "carrier = post", {{"SHOP_QUIET", "off"}}});
  EXPECT_EQ(got_.carrier, "post");
  Run({file, {}, {"--quiet=false"}});
  EXPECT_FALSE(got_.quiet);
  EXPECT_THAT(Run({file + "carrier = post"}, 2),
              HasSubstr("exclude each other"));
}

TEST_F(SettingsTest, ReadsFilesAsPeopleSaveThem) {
  const std::string plain = "db = a b,c#d\nhttp-port = 7\ntag = [x, y]\n";
  std::string utf16 = "\xFF\xFE";
  for (const char c : plain) utf16 += {c, '\0'};
  for (const std::string& file :
       {plain, utf16,
        std::string(
            "\xEF\xBB\xBF"
            "DB=\"a b,c#d\"\r\n\r\nHTTP_PORT=7\r\nTag=x\r\nTag\u00A0=\u00A0y"),
        std::string(
            "; title\r[Order Ship]\r\tdb: 'a b,c#d' # why\r"
            "httpPort : 7 ; why\r--tag = [\r 'x', # why\r \"y\",\r]")}) {
    Run({file});
    EXPECT_EQ(got_.db, "a b,c#d");
    EXPECT_EQ(got_.http_port, 7);
    EXPECT_THAT(got_.tags, ElementsAre("x", "y"));
  }
}

TEST_F(SettingsTest, NamesWhatIsWrong) {
  const std::pair<Sources, const char*> cases[] = {
      {{}, "--db is required"},
      {{"\nhtp_port = 1"},
       "shop.toml: line 2: htp_port: shop has no such setting; did you mean "
       "http-port?"},
      {{"[list]\ncarrier = x"}, "carrier: list has no such setting"},
      {{"[lisst]\nlimit = 1"},
       "[lisst] is no command of shop; did you mean list?"},
      {{"http-port = 70000"}, "line 1: http-port: expected a number from 0 to"},
      {{"quiet = maybe"}, "expected true or false"},
      {{"keep = 30"}, "such as 30d"},
      {{"db = a\ndb = b"}, "line 2: db: it is set twice"},
      {{"db = [a, b]"}, "one value"},
      {{"tag = [a,\n\n"}, "line 1: expected a list"},
      {{"db = “a”"}, "straight quotes"},
      {{"yes = true"}, "only for the command line"},
      {{"config = other"}, "cannot name another"},
      {{"", {{"SHOP_YES", "1"}}}, "only for the command line"},
      {{"", {{"SHOP_HTTP_PROT", "1"}}}, "did you mean SHOP_HTTP_PORT?"},
      {{"", {{"SHOP_HTTP_PORT", "x"}}},
       "SHOP_HTTP_PORT in the environment: expected"},
      {{"", {{"SHOP_CONFIG", folder_ / "gone"}}}, "No such file"},
      {{"", {{"SHOP_CONFIG", "/dev/zero"}}}, "over 1 MiB"},
      {{"", {}, {"--carier", "x"}}, "did you mean --carrier?"}};
  for (const auto& [sources, problem] : cases) {
    EXPECT_THAT(Run(sources, 2), HasSubstr(problem));
  }
}

TEST_F(SettingsTest, PassesOverWhatKubernetesSets) {
  Run({"db = d",
       {{"SHOP_SERVICE_HOST", "10.0.0.1"},
        {"SHOP_HTTP_PORT", "tcp://10.0.0.1:8"},
        {"SHOP_PORT_8_TCP_PROTO", "tcp"}}});
  EXPECT_EQ(got_.http_port, 80);
}

TEST_F(SettingsTest, ASecretIsNeverAFlagAndNeverShown) {
  const std::string file = Write("secret", "\xEF\xBB\xBF in a # file\r\n");
  const std::string config = "db = d\npassword = \"se#\\\"same\"\n";
  Run({config});
  EXPECT_EQ(got_.password, "se#\"same");
  Run({config, {{"SHOP_PASSWORD_FILE", file}}});
  EXPECT_EQ(got_.password, " in a # file");
  Run({"db = d\npassword-file = " + file, {{"SHOP_PASSWORD", "sesame"}}});
  EXPECT_EQ(got_.password, "sesame");

  const std::pair<Sources, const char*> cases[] = {
      {{"", {}, {"--password", "sesame"}},
       "use --password-file or the variable SHOP_PASSWORD"},
      {{"", {}, {"--password=sesame"}}, "list of processes"},
      {{"", {}, {"--pasword=sesame"}}, "'--pasword'"},
      {{"", {}, {"--password-file", Write("empty", "\n")}}, "is empty"},
      {{"password sesame"}, "line 1: expected NAME = VALUE"},
      {{"password sesame=="}, "line 1: expected NAME = VALUE"},
      {{"pasword = sesame"}, "did you mean password?"},
      {{"password = \"sesame"}, "closing quote"},
      {{"password = \"\\sesame\""}, "backslash"},
      {{"password = #sesame"}, "needs quotes"},
      {{"password = sesame\npassword-file = " + file}, "conflicts"},
      {{"", {{"SHOP_PASWORD", "sesame"}}}, "SHOP_PASSWORD?"}};
  for (const auto& [sources, problem] : cases) {
    EXPECT_THAT(Run(sources, 2),
                AllOf(HasSubstr(problem), Not(HasSubstr("sesame"))));
  }
  testing::internal::CaptureStdout();
  Run({"", {{"SHOP_PASSWORD", "sesame"}}, {"--help"}});
  EXPECT_THAT(
      testing::internal::GetCapturedStdout(),
      AllOf(HasSubstr("SHOP_PASSWORD"), HasSubstr("--db VALUE REQUIRED"),
            HasSubstr("=2d"), Not(HasSubstr("sesame"))));
}

TEST_F(SettingsTest, AChildInheritsNoSettingOfStoas) {
  setenv("STOA_INHERITED", "no", 1);
  const Finished child = test::Must(
      Subprocess::Run({"env"}, {.environment = {{"STOA_GIVEN", "yes"}}}));
  unsetenv("STOA_INHERITED");
  EXPECT_THAT(child.out, AllOf(HasSubstr("STOA_GIVEN=yes"),
                               Not(HasSubstr("STOA_INHERITED"))));
}

TEST(ValuesTest, ReadsLengthsOfTimeAndPairs) {
  for (const auto& [text, hours] : {std::pair("30d", 720.0),
                                    {"1H30m", 1.5},
                                    {" 2 Weeks 1 day", 360},
                                    {"0.5d", 12},
                                    {"0", 0}}) {
    absl::Duration time;
    STOA_EXPECT_OK(ParseValue(text, time));
    EXPECT_EQ(time, absl::Hours(hours)) << text;
  }
  for (const char* text :
       {"", "d", "-1d", "1d2", "1 month", "1,5h", "99999999999999999999w"}) {
    absl::Duration time;
    STOA_EXPECT_ERROR(ParseValue(text, time), kInvalidArgument, "30d") << text;
  }
  NameValue pair;
  STOA_EXPECT_OK(ParseValue("sasl.password=a=b", pair));
  EXPECT_THAT(pair, testing::FieldsAre("sasl.password", "a=b"));
  STOA_EXPECT_ERROR(ParseValue("=b", pair), kInvalidArgument, "NAME=VALUE");
}

}  // namespace
}  // namespace stoa::apps
