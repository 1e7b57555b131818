#include "db/console/new_name.h"

#include <dlfcn.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "stoa/bytes.h"

namespace stoa::console {
namespace {

constexpr size_t kMaxNameBytes = 64;

// CMake's own targets, and what it writes beside the program.
constexpr absl::string_view kTakenByCMake =
    " all all_build clean cmakefiles depend edit_cache help install "
    "list_install_components makefile package package_source preinstall "
    "rebuild_cache run_tests test testing zero_check ";

constexpr absl::string_view kKeywords =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch "
    "char class co_await co_return co_yield compl concept const const_cast "
    "consteval constexpr constinit continue decltype default delete do double "
    "dynamic_cast else enum explicit export extern false float for friend goto "
    "if inline int long mutable namespace new noexcept not not_eq nullptr "
    "operator or or_eq private protected public register reinterpret_cast "
    "requires return short signed sizeof static static_assert static_cast "
    "struct switch template this thread_local throw true try typedef typeid "
    "typename typeof union unsigned using virtual void volatile while xor "
    "xor_eq ";

// Namespaces, types and macros that every project sees.
constexpr absl::string_view kOtherGlobalNames =
    " absl dirent errno google grpc iovec itimerspec lconv linux main rusage "
    "sigcontext sigevent sigval std timespec timeval timex tm uint ulong unix "
    "ushort va_list ";

bool IsAmong(absl::string_view word, absl::string_view words) {
  return absl::StrContains(words, absl::StrCat(" ", word, " "));
}

// The C library's functions and variables are those that this program can find.
bool IsTaken(const std::string& word) {
  return IsAmong(word, kKeywords) || IsAmong(word, kOtherGlobalNames) ||
         absl::EndsWith(word, "_t") ||
         dlsym(RTLD_DEFAULT, word.c_str()) != nullptr;
}

absl::string_view Objection(absl::string_view name) {
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_';
  };
  if (absl::StrContains(name, '/')) {
    return "give a name, not a path: the project goes into the current folder";
  }
  if (name.empty() || !absl::ascii_isalpha(name.front()) ||
      !std::ranges::all_of(name, allowed)) {
    return "a name starts with a letter, and has only ASCII letters, digits, "
           "'-' and '_'";
  }
  if (name.size() > kMaxNameBytes) return "a name has at most 64 characters";
  const std::string lower = absl::AsciiStrToLower(name);
  if (IsAmong(lower, kTakenByCMake)) return "CMake uses that name itself";
  if (lower == "stoa" || absl::StartsWith(lower, "stoa_")) {
    return "Stoa's own targets have such names";
  }
  return "";
}

}  // namespace

absl::Status CheckProjectName(absl::string_view name) {
  const absl::string_view objection = Objection(name);
  if (objection.empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "a project cannot be called '", Printable(name), "': ", objection));
}

std::string NamespaceForProject(absl::string_view name) {
  const std::string word =
      absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"-", "_"}});
  return IsTaken(word) ? word + "_app" : word;
}

}  // namespace stoa::console
