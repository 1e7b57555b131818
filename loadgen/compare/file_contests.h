#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "loadgen/compare/comparison.h"

namespace stoa::loadgen {

// fsstore's library beside a Java program that keeps the same rows in HBase.
std::vector<Contest> FileContests();

}  // namespace stoa::loadgen
