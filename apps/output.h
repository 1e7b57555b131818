#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace stoa::apps {

// Writes to standard output, buffered. Program::Run reports a failed write in
// any case, also one through std::cout; this lets a long listing stop early.
absl::Status Print(absl::string_view text);

// An error if this or any earlier write to standard output failed.
absl::Status FlushOutput();

// Tells whoever started a server that it can serve, and where:
// {{"grpc", "127.0.0.1:7000"}} prints "ready grpc=127.0.0.1:7000" at once.
absl::Status PrintReady(
    const std::vector<std::pair<std::string, std::string>>& addresses = {});

}  // namespace stoa::apps
