#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "apps/subprocess.h"

// Other people's CMake projects, built as they would build them.
namespace stoa::test {

using Words = std::vector<std::string>;

// With time enough to compile the whole database.
apps::Finished Run(Words command, const apps::SubprocessOptions& options = {});

// Returns standard output. If the command fails it ends the test, and shows
// all that was printed.
std::string MustRun(Words command, const apps::SubprocessOptions& options = {});

// Writes a file, and makes its folder.
void Write(const std::string& path, absl::string_view text);

struct Project {
  // Into `build`, without optimizing, and with every warning an error.
  apps::Finished TryConfigure(const Words& options = {}) const;
  // A failure of these ends the test.
  void Configure(const Words& options = {}) const;
  void Build() const;

  std::string source;
  std::string build;
  std::string compiler = "g++";
};

}  // namespace stoa::test
