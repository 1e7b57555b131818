#include "tests/outside/project.h"

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

std::string OutputOf(apps::Finished finished) {
  if (finished.exit_code != 0) {
    throw std::runtime_error(absl::StrCat("exit code ", finished.exit_code,
                                          "\n", finished.out, finished.err));
  }
  return std::move(finished.out);
}

}  // namespace

apps::Finished Run(Words command, const apps::SubprocessOptions& options) {
  return Must(
      apps::Subprocess::Run(std::move(command), options, absl::Hours(1)));
}

std::string MustRun(Words command, const apps::SubprocessOptions& options) {
  return OutputOf(Run(std::move(command), options));
}

void Write(const std::string& path, absl::string_view text) {
  std::filesystem::create_directories(
      std::filesystem::path(path).parent_path());
  std::ofstream(path) << text;
}

apps::Finished Project::TryConfigure(const Words& options) const {
  Words command = {STOA_CMAKE,
                   "-GNinja",
                   "-S" + source,
                   "-B" + build,
                   "-DCMAKE_BUILD_TYPE=Debug",
                   "-DCMAKE_CXX_COMPILER=" + compiler,
                   "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache",
                   "-DCMAKE_CXX_FLAGS_DEBUG=-O0 -Werror"};
  command.insert(command.end(), options.begin(), options.end());
  return Run(std::move(command));
}

void Project::Configure(const Words& options) const {
  OutputOf(TryConfigure(options));
}

// One job at a time, since other suites run beside this one. The base folder
// lets the compiler's cache serve the next run, whose folder has another name.
void Project::Build() const {
  const std::string base = std::filesystem::path(build).parent_path();
  MustRun({STOA_CMAKE, "--build", build, "--parallel", "1"},
          {.environment = {{"CCACHE_BASEDIR", base}}});
}

}  // namespace stoa::test
