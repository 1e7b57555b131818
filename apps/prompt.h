#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace stoa::apps {

// Reads a new password from standard input. A terminal is asked twice, as
// "PROMPT: ", and shows nothing of it. Otherwise it is the first line.
absl::StatusOr<std::string> ReadPassword(absl::string_view prompt = "Password");

// Asks "QUESTION [y/N] " on a terminal. OK means yes; anything else is
// CANCELLED. With no terminal it fails, and says to add --yes.
//
//   command.Flag("--yes", yes, "Do not ask").CommandLineOnly();
//   if (!yes) STOA_RETURN_IF_ERROR(Confirm("Delete all orders?"));
absl::Status Confirm(absl::string_view question);

}  // namespace stoa::apps
