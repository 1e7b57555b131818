#include "apps/program.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

#include "apps/output.h"

namespace stoa::apps {
namespace {

using testing::HasSubstr;

class ProgramTest : public testing::Test {
 protected:
  enum class Order : uint8_t { kOldest, kNewest };

  ProgramTest() {
    Command list = program_.AddCommand("list", "Prints orders");
    list.Option("--limit", limit_, "At most this many").Range(1, 999);
    const OptionRules open = list.Flag("--open", open_, "Not yet shipped");
    list.Option("--carrier", carrier_, "Shipped by").Excludes(open);
    list.Option("--cache", cache_, "Memory to use");
    list.Choice("--order", order_,
                {{"oldest", Order::kOldest}, {"newest", Order::kNewest}},
                "First");
    list.Option("CUSTOMER", customers_, "Whose orders").Required();
    list.OnRun([this] {
      ran_ = true;
      return action_();
    });
  }

  int Run(std::vector<const char*> arguments) {
    arguments.insert(arguments.begin(), "shop");
    return program_.Run(static_cast<int>(arguments.size()), arguments.data());
  }

  std::string ErrorOf(std::vector<const char*> arguments, int exit_code) {
    testing::internal::CaptureStderr();
    EXPECT_EQ(Run(std::move(arguments)), exit_code);
    return testing::internal::GetCapturedStderr();
  }

  Program program_{"shop", "Keeps orders."};
  int limit_ = 10;
  bool open_ = false;
  std::optional<std::string> carrier_;
  ByteSize cache_ = {64 << 20};
  Order order_ = Order::kOldest;
  std::vector<std::string> customers_;
  std::function<absl::Status()> action_ = absl::OkStatus;
  bool ran_ = false;
};

TEST_F(ProgramTest, FillsTheTargetsAndKeepsTheirDefaults) {
  EXPECT_EQ(Run({"list", "[a,b]", "--open", "--order=newest", "--cache",
                 "1.5kb", "list", "--", "-c"}),
            0);
  EXPECT_TRUE(ran_);
  EXPECT_TRUE(open_);
  EXPECT_EQ(order_, Order::kNewest);
  EXPECT_EQ(cache_.bytes, 1536);
  EXPECT_THAT(customers_, testing::ElementsAre("[a,b]", "list", "-c"));
  EXPECT_EQ(limit_, 10);
  EXPECT_EQ(carrier_, std::nullopt);
}

TEST_F(ProgramTest, NamesWhatIsWrongWithTheArguments) {
  const std::pair<std::vector<const char*>, const char*> cases[] = {
      {{"lst"}, "no command 'lst'; choose from list; see 'shop --help'"},
      {{"--lst"}, "unexpected argument '--lst'"},
      {{"list"}, "CUSTOMER"},
      {{"list", "a", "--limt", "3"}, "'--limt'; see 'shop list --help'"},
      {{"list", "a", "--limit", "0"}, "from 1 to 999, not '0'"},
      {{"list", "a", "--limit", "1.5"}, "expected a whole number"},
      {{"list", "a", "--cache", "-1MB"}, "expected a size"},
      {{"list", "a", "--order", "any"}, "one of oldest, newest, not 'any'"},
      {{"list", "a", "--open", "--carrier", "x"}, "excludes"}};
  for (const auto& [arguments, problem] : cases) {
    EXPECT_THAT(ErrorOf(arguments, 2), HasSubstr(problem));
  }
  EXPECT_FALSE(ran_);
}

TEST_F(ProgramTest, ListsTheChoicesForAnUnknownCommand) {
  Command print = program_.AddCommand("print", "Prints a report");
  print.CallCommands("report");
  print.AddCommand("sales", "By month");
  print.AddCommand("stock", "By article");
  EXPECT_EQ(ErrorOf({"print", "nope"}, 2),
            "shop: there is no report 'nope'; choose from sales, stock; see "
            "'shop print --help'\n");
}

TEST_F(ProgramTest, HelpShowsDefaultsAndRunsNothing) {
  testing::internal::CaptureStdout();
  EXPECT_EQ(Run({"list", "--help"}), 0);
  EXPECT_THAT(testing::internal::GetCapturedStdout(),
              testing::AllOf(HasSubstr("64MB"), HasSubstr("oldest|newest")));
  EXPECT_FALSE(ran_);
}

TEST_F(ProgramTest, AFailureIsOneLine) {
  action_ = [] { return absl::NotFoundError("no such\ncustomer"); };
  EXPECT_EQ(ErrorOf({"list", "a"}, 1), "shop: no such customer\n");
}

TEST_F(ProgramTest, OutputThatCannotBeWrittenIsAFailure) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  action_ = [] { return Print("lost\n"); };
  const auto run_on_full_disk = [this] {
    if (std::freopen("/dev/full", "w", stdout)) std::_Exit(Run({"list", "a"}));
  };
  EXPECT_EXIT(run_on_full_disk(), testing::ExitedWithCode(1),
              "cannot write to standard output");
}

}  // namespace
}  // namespace stoa::apps
