// Runs random histories against the database and against a simple model.
//
//   STOA_SEEDS       how many histories to run
//   STOA_FIRST_SEED  the seed of the first
//   STOA_STORY=1     prints each step as it is made
//
// A seed fixes the requests and the faults, but not the timing of the
// database's own threads, so a failure may take some repeats to come back.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "db/base/check.h"
#include "stoa/log.h"
#include "tests/simulation/steps.h"

namespace stoa::simulation {
namespace {

constexpr int kDefaultSeeds = 150;
constexpr size_t kLinesShown = 40;

int Setting(const char* variable, int otherwise) {
  const char* const text = std::getenv(variable);
  int value = otherwise;
  STOA_CHECK(text == nullptr || absl::SimpleAtoi(text, &value));
  return value;
}

auto Seeds() {
  const int first = Setting("STOA_FIRST_SEED", 1);
  return testing::Range(first, first + Setting("STOA_SEEDS", kDefaultSeeds));
}

using SimulationTest = testing::TestWithParam<int>;

TEST_P(SimulationTest, AgreesWithTheModel) {
  World world(GetParam());
  world.print_story = Setting("STOA_STORY", 0) != 0;
  SetLogLevel(world.print_story ? LogLevel::kInfo : LogLevel::kError);

  const absl::Status status = RunHistory(world);
  const auto shown =
      world.story.end() - std::min(world.story.size(), kLinesShown);
  EXPECT_TRUE(status.ok())
      << "The last steps:\n"
      << absl::StrJoin(shown, world.story.end(), "\n") << "\n\n"
      << status << "\n\nTo replay it: STOA_FIRST_SEED=" << GetParam()
      << " STOA_SEEDS=1 STOA_STORY=1 build/tests/simulation_test";
}

INSTANTIATE_TEST_SUITE_P(Seed, SimulationTest, Seeds(),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace stoa::simulation
