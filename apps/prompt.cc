#include "apps/prompt.h"

#include <termios.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "stoa/status.h"

namespace stoa::apps {
namespace {

constexpr size_t kLineBytes = 4096;

// Unbuffered, so that the rest of the input is left for the command.
absl::StatusOr<std::string> ReadLine() {
  std::string line;
  while (line.size() <= kLineBytes) {
    char next = 0;
    const ssize_t count = read(STDIN_FILENO, &next, 1);
    if (count < 0 && errno == EINTR) return absl::CancelledError("interrupted");
    if (count < 0) return absl::ErrnoToStatus(errno, "cannot read the input");
    if (count == 0 || next == '\n') {
      return std::string(
          absl::StripPrefix(absl::StripSuffix(line, "\r"), "\xEF\xBB\xBF"));
    }
    line += next;
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the input's line has over ", kLineBytes, " bytes"));
}

absl::StatusOr<std::string> Ask(const std::string& prompt) {
  std::fputs(prompt.c_str(), stderr);
  return ReadLine();
}

// Hides what is typed. Ctrl-C ends the read, not the process, which would leave
// the terminal without its echo.
class HiddenInput {
 public:
  HiddenInput() {
    struct sigaction interrupt = {};
    interrupt.sa_handler = [](int /*signal*/) {};
    sigaction(SIGINT, &interrupt, &old_action_);
    tcgetattr(STDIN_FILENO, &old_mode_);
    termios mode = old_mode_;
    mode.c_lflag = (mode.c_lflag & ~ECHO) | ECHONL;
    tcsetattr(STDIN_FILENO, TCSANOW, &mode);
  }
  ~HiddenInput() {
    tcsetattr(STDIN_FILENO, TCSANOW, &old_mode_);
    sigaction(SIGINT, &old_action_, nullptr);
  }
  HiddenInput(const HiddenInput&) = delete;
  HiddenInput& operator=(const HiddenInput&) = delete;

 private:
  struct sigaction old_action_ = {};
  termios old_mode_ = {};
};

}  // namespace

absl::StatusOr<std::string> ReadPassword(absl::string_view prompt) {
  if (isatty(STDIN_FILENO) == 0) {
    STOA_ASSIGN_OR_RETURN(std::string password, ReadLine());
    if (!password.empty()) return password;
    return absl::InvalidArgumentError(
        "the first line of standard input must be the password, but is empty");
  }
  const HiddenInput hidden;
  STOA_ASSIGN_OR_RETURN(std::string password, Ask(absl::StrCat(prompt, ": ")));
  STOA_ASSIGN_OR_RETURN(const std::string again, Ask("Once more: "));
  if (again == password) return password;
  return absl::InvalidArgumentError("the two passwords differ");
}

absl::Status Confirm(absl::string_view question) {
  if (isatty(STDIN_FILENO) == 0) {
    return absl::FailedPreconditionError(absl::StrCat(
        question, " There is no terminal to ask; add --yes to go ahead"));
  }
  STOA_ASSIGN_OR_RETURN(const std::string line,
                        Ask(absl::StrCat(question, " [y/N] ")));
  const std::string answer =
      absl::AsciiStrToLower(absl::StripAsciiWhitespace(line));
  if (answer == "y" || answer == "yes") return absl::OkStatus();
  return absl::CancelledError("nothing was changed");
}

}  // namespace stoa::apps
