#include "db/console/new.h"

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/types/span.h"
#include "apps/http/routes.h"
#include "apps/output.h"
#include "db/console/new_name.h"
#include "db/fs/file_errors.h"
#include "db/fs/path.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::console {

// The files of apps/starter, from stoa_embed.
absl::Span<const apps::http::Asset> StarterFiles();

namespace {

// The folder above this program's: an install prefix, or a build folder.
std::optional<std::string> PrefixWithPackage() {
  std::error_code error;
  const std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe", error)
          .parent_path()
          .parent_path();
  if (!std::filesystem::exists(prefix / STOA_PACKAGE_FOLDER, error)) return {};
  return prefix.string();
}

std::string QuoteForCMake(absl::string_view text) {
  const std::string escaped = absl::StrReplaceAll(
      text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"$", "\\$"}, {";", "\\;"}});
  return absl::StrCat("\"", escaped, "\"");
}

std::string Rename(absl::string_view text, const std::string& name) {
  const std::string space = NamespaceForProject(name);
  return absl::StrReplaceAll(text, {{"namespace starter", "namespace " + space},
                                    {"starter:", space + ":"},
                                    {"starter", name}});
}

std::string PointToStoa(absl::string_view text, const std::string& prefix) {
  const std::string with_hint = absl::StrCat(
      "# The Stoa that wrote this project; -DCMAKE_PREFIX_PATH picks another.\n"
      "list(APPEND CMAKE_PREFIX_PATH ",
      QuoteForCMake(prefix), ")\nfind_package(Stoa");
  return absl::StrReplaceAll(text, {{"find_package(Stoa", with_hint}});
}

// The README's first block of commands.
absl::string_view FirstCommands(absl::string_view readme) {
  constexpr absl::string_view kOpening = "```sh\n";
  readme.remove_prefix(readme.find(kOpening) + kOpening.size());
  return readme.substr(0, readme.find("```"));
}

absl::Status WriteFile(const std::string& path, absl::string_view text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  return file ? absl::OkStatus() : FileError(errno, "write", path);
}

// Returns the commands to run next.
absl::StatusOr<std::string> WriteFiles(const std::string& name) {
  const std::optional<std::string> prefix = PrefixWithPackage();
  if (!prefix) {
    Log(LogLevel::kWarning,
        "Stoa's libraries do not lie beside this program; tell cmake where "
        "they are with -DCMAKE_PREFIX_PATH");
  }
  std::string commands = absl::StrCat("cd ", name, "\n");
  for (const apps::http::Asset& file : StarterFiles()) {
    std::string text = Rename(file.content, name);
    if (file.name == "CMakeLists.txt" && prefix) {
      text = PointToStoa(text, *prefix);
    } else if (file.name == "README.md") {
      absl::StrAppend(&commands, FirstCommands(text));
    }
    STOA_RETURN_IF_ERROR(WriteFile(JoinPath(name, file.name), text));
  }
  return commands;
}

absl::Status NewProject(const std::string& name) {
  STOA_RETURN_IF_ERROR(CheckProjectName(name));
  if (mkdir(name.c_str(), 0777) != 0) {
    if (errno != EEXIST) return FileError(errno, "create", name);
    return absl::AlreadyExistsError(absl::StrCat(
        "./", name, " exists already; choose another name, or move it away"));
  }
  const absl::StatusOr<std::string> commands = WriteFiles(name);
  if (!commands.ok()) {
    std::error_code ignored;
    std::filesystem::remove_all(name, ignored);
    return commands.status();
  }
  return apps::Print(absl::StrCat("# Wrote ./", name,
                                  ". To build, test and try it:\n", *commands));
}

}  // namespace

void AddNewCommand(apps::Command& program) {
  apps::Command command = program.AddCommand(
      "new", "Writes a working app, with a test, into a new folder");
  auto& name = command.Own<std::string>();
  command.Option("NAME", name, "Of the folder and of the program").Required();
  command.OnRun([&name] { return NewProject(name); });
}

}  // namespace stoa::console
