#include "apps/subprocess.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <future>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "stoa/status.h"

namespace stoa::apps {
namespace {

constexpr absl::Duration kPollInterval = absl::Milliseconds(2);
constexpr size_t kQuotedErrorBytes = 2000;

// A nameless file in memory that both processes hold.
class MemoryFile {
 public:
  MemoryFile() : fd_(memfd_create("subprocess", MFD_CLOEXEC)) {
    fcntl(fd_, F_SETFL, O_APPEND);
  }
  ~MemoryFile() { close(fd_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int fd() const { return fd_; }
  bool Fill(absl::string_view bytes) const {
    return pwrite(fd_, bytes.data(), bytes.size(), 0) == std::ssize(bytes);
  }
  std::string ReadFrom(off_t offset) const {
    std::string bytes;
    char buffer[16 << 10];
    while (true) {
      const ssize_t count =
          pread(fd_, buffer, sizeof(buffer), offset + std::ssize(bytes));
      if (count <= 0) return bytes;
      bytes.append(buffer, count);
    }
  }

 private:
  const int fd_;
};

std::vector<std::string> EnvironmentWith(
    std::map<std::string, std::string> variables) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (absl::StartsWith(*entry, "STOA_")) continue;
    variables.insert(std::pair<std::string, std::string>(
        absl::StrSplit(*entry, absl::MaxSplits('=', 1))));
  }
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) {
    entries.push_back(absl::StrCat(name, "=", value));
  }
  return entries;
}

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(),
                         [](std::string& text) { return text.data(); });
  return pointers;
}

// Returns the exit code, and leaves the zombie, so that its id stays taken.
int WaitForExit(pid_t pid) {
  siginfo_t info = {};
  TEMP_FAILURE_RETRY(waitid(P_PID, pid, &info, WEXITED | WNOWAIT));
  return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

}  // namespace

class Subprocess::Child {
 public:
  Child() = default;
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (pid_ <= 0) return;
    kill(pid_, SIGKILL);
    exit_code_.wait();
    waitpid(pid_, nullptr, 0);
  }

  absl::Status Start(std::vector<std::string> command,
                     const SubprocessOptions& options) {
    if (command.empty()) return absl::InvalidArgumentError("no program to run");
    name_ = command.front();
    // The kernel kills the child when the thread that forked it ends, so that
    // must be a thread which waits for it.
    std::promise<absl::Status> promise;
    std::future<absl::Status> started = promise.get_future();
    exit_code_ = std::async(std::launch::async,
                            [&, promise = std::move(promise)]() mutable {
                              promise.set_value(Spawn(command, options));
                              return pid_ > 0 ? WaitForExit(pid_) : 0;
                            });
    return started.get();
  }

  pid_t pid() const { return pid_; }
  int exit_code() const { return exit_code_.get(); }
  std::string err() const { return err_.ReadFrom(0); }

  bool EndsWithin(absl::Duration limit) const {
    return exit_code_.wait_for(absl::ToChronoMilliseconds(std::min(
               limit, absl::Hours(24 * 365)))) == std::future_status::ready;
  }

  std::string TakeOutput() {
    std::string bytes = out_.ReadFrom(out_taken_);
    out_taken_ += std::ssize(bytes);
    return bytes;
  }

  // "NAME `what`", and the last that the child said about it.
  std::string Describe(absl::string_view what) const {
    std::string said = err();
    said.erase(0, said.size() - std::min(said.size(), kQuotedErrorBytes));
    absl::StripAsciiWhitespace(&said);
    return absl::StrCat(name_, " ", what, said.empty() ? "" : ": ", said);
  }

 private:
  absl::Status Spawn(std::vector<std::string>& command,
                     const SubprocessOptions& options) {
    const std::string cannot_run = absl::StrCat("cannot run ", name_);
    std::vector<std::string> environment = EnvironmentWith(options.environment);
    const std::vector<char*> argv = NullTerminated(command);
    const std::vector<char*> envp = NullTerminated(environment);
    const MemoryFile in;
    int failure[2];  // Carries errno, or closes on a successful exec.
    if (!in.Fill(options.input) || pipe2(failure, O_CLOEXEC) != 0) {
      return absl::ErrnoToStatus(errno, cannot_run);
    }
    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ == 0) {
      std::signal(SIGINT, SIG_DFL);
      std::signal(SIGPIPE, SIG_DFL);
      if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
          dup2(in.fd(), STDIN_FILENO) >= 0 &&
          dup2(out_.fd(), STDOUT_FILENO) >= 0 &&
          dup2(err_.fd(), STDERR_FILENO) >= 0 &&
          (options.folder.empty() || chdir(options.folder.c_str()) == 0)) {
        execvpe(argv[0], argv.data(), envp.data());
      }
      _exit(write(failure[1], &errno, sizeof(int)) > 0 ? 127 : 126);
    }
    int error = pid_ < 0 ? errno : 0;
    close(failure[1]);
    TEMP_FAILURE_RETRY(read(failure[0], &error, sizeof(error)));
    close(failure[0]);
    return absl::ErrnoToStatus(error, cannot_run);
  }

  std::string name_;
  pid_t pid_ = 0;
  MemoryFile out_;
  MemoryFile err_;
  off_t out_taken_ = 0;
  std::shared_future<int> exit_code_;
};

absl::StatusOr<Subprocess> Subprocess::Start(std::vector<std::string> command,
                                             const SubprocessOptions& options) {
  auto child = std::make_unique<Child>();
  STOA_RETURN_IF_ERROR(child->Start(std::move(command), options));
  return Subprocess(std::move(child));
}

absl::StatusOr<Finished> Subprocess::Run(std::vector<std::string> command,
                                         const SubprocessOptions& options,
                                         absl::Duration timeout) {
  STOA_ASSIGN_OR_RETURN(Subprocess child, Start(std::move(command), options));
  return child.Wait(timeout);
}

Subprocess::Subprocess(std::unique_ptr<Child> child)
    : child_(std::move(child)) {}
Subprocess::Subprocess(Subprocess&& other) noexcept = default;
Subprocess& Subprocess::operator=(Subprocess&& other) noexcept = default;
Subprocess::~Subprocess() = default;

pid_t Subprocess::pid() const { return child_->pid(); }

bool Subprocess::running() const {
  return !child_->EndsWithin(absl::ZeroDuration());
}

std::string Subprocess::err() const { return child_->err(); }

absl::StatusOr<std::string> Subprocess::ReadLine(absl::Duration timeout) {
  const absl::Time deadline = absl::Now() + timeout;
  for (bool ended = false;; ended = child_->EndsWithin(kPollInterval)) {
    unread_ += child_->TakeOutput();
    const size_t newline = unread_.find('\n');
    if (newline != std::string::npos) {
      std::string line = unread_.substr(0, newline);
      unread_.erase(0, newline + 1);
      return line;
    }
    if (ended && !unread_.empty()) return std::exchange(unread_, "");
    if (ended) {
      return absl::OutOfRangeError(child_->Describe(
          absl::StrCat("ended with exit code ", child_->exit_code())));
    }
    if (absl::Now() > deadline) {
      return absl::DeadlineExceededError(
          child_->Describe("did not print a line in time"));
    }
  }
}

absl::StatusOr<Subprocess::Addresses> Subprocess::WaitUntilReady(
    absl::Duration timeout) {
  const absl::Time deadline = absl::Now() + timeout;
  while (true) {
    STOA_ASSIGN_OR_RETURN(const std::string line,
                          ReadLine(deadline - absl::Now()));
    const std::vector<absl::string_view> words = absl::StrSplit(line, ' ');
    if (words.front() != "ready") continue;
    Addresses addresses;
    for (const absl::string_view word : words) {
      const size_t equals = word.find('=');
      if (equals == absl::string_view::npos) continue;
      addresses.emplace(word.substr(0, equals), word.substr(equals + 1));
    }
    return addresses;
  }
}

void Subprocess::Signal(int signal) const { kill(child_->pid(), signal); }

absl::StatusOr<Finished> Subprocess::Wait(absl::Duration timeout) {
  if (!child_->EndsWithin(timeout)) {
    return absl::DeadlineExceededError(child_->Describe("did not end in time"));
  }
  unread_ += child_->TakeOutput();
  return Finished{child_->exit_code(), unread_, child_->err()};
}

}  // namespace stoa::apps
