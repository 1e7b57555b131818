#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "apps/subprocess.h"
#include "tests/support/status.h"

namespace stoa::loadgen {

inline constexpr char kLoadgen[] = STOA_PROGRAM_DIR "/loadgen";
inline constexpr char kPeers[] = STOA_SOURCE_DIR "/scripts/peers/peers.sh";
// Enough to fetch a peer's jars and start it on a busy machine.
inline constexpr absl::Duration kPeerTimeout = absl::Minutes(10);

inline apps::Finished RunLoadgen(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), kLoadgen);
  return test::Must(apps::Subprocess::Run(arguments, {}, kPeerTimeout));
}

// Expects success, and returns what it printed with --json.
inline nlohmann::json RunForJson(std::vector<std::string> arguments) {
  arguments.emplace_back("--json");
  const apps::Finished finished = RunLoadgen(arguments);
  EXPECT_EQ(finished.exit_code, 0) << finished.err;
  return nlohmann::json::parse(finished.out);
}

inline void ExpectFailure(const apps::Finished& finished,
                          const std::string& cause) {
  EXPECT_NE(finished.exit_code, 0);
  EXPECT_THAT(finished.err, testing::HasSubstr(cause));
}

}  // namespace stoa::loadgen
