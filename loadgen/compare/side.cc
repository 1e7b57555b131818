#include "loadgen/compare/side.h"

#include <sys/stat.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "apps/shutdown.h"
#include "stoa/status.h"

namespace stoa::loadgen {
namespace {

// Repeats a wait on a child until it succeeds, fails or is interrupted. Loading
// and compacting take as long as the data is large, so there is no deadline.
template <typename Wait>
auto Await(Wait wait) -> decltype(wait(absl::Duration())) {
  while (true) {
    auto result = wait(absl::Milliseconds(100));
    if (apps::StopRequested()) return absl::CancelledError("interrupted");
    if (!absl::IsDeadlineExceeded(result.status())) return result;
  }
}

absl::StatusOr<apps::Subprocess::Addresses> StartAndAwait(
    std::vector<std::string> command, std::optional<apps::Subprocess>& slot) {
  STOA_ASSIGN_OR_RETURN(apps::Subprocess started,
                        apps::Subprocess::Start(std::move(command)));
  apps::Subprocess& child = slot.emplace(std::move(started));
  return Await(
      [&](absl::Duration limit) { return child.WaitUntilReady(limit); });
}

}  // namespace

Side::~Side() {
  driver_.reset();
  if (server_) {
    // A server that ends by itself has waited for its children, so that nothing
    // writes to the folder any more.
    SignalAll(SIGCONT);
    server_->Signal(SIGTERM);
    server_->Wait().IgnoreError();
    server_.reset();
  }
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

absl::Status Side::MakeFolder(const std::filesystem::path& parent) {
  std::string folder = std::filesystem::absolute(parent / "loadgen-XXXXXX");
  if (mkdtemp(folder.data()) == nullptr) {
    return absl::ErrnoToStatus(errno,
                               "cannot make a folder in " + parent.string());
  }
  folder_ = folder;
  return absl::OkStatus();
}

absl::StatusOr<apps::Subprocess::Addresses> Side::StartServer(
    std::vector<std::string> command) {
  return StartAndAwait(std::move(command), server_);
}

absl::Status Side::StartDriver(std::vector<std::string> command) {
  const std::string pipe = folder_ / "requests";
  // Opening for reading as well does not wait for the driver.
  if (mkfifo(pipe.c_str(), S_IRUSR | S_IWUSR) == 0) requests_.open(pipe);
  if (!requests_.is_open()) {
    return absl::ErrnoToStatus(errno, "cannot make the pipe " + pipe);
  }
  command.insert(command.end(), {"--requests", pipe});
  STOA_RETURN_IF_ERROR(StartAndAwait(std::move(command), driver_).status());
  SignalAll(SIGSTOP);
  return absl::OkStatus();
}

absl::StatusOr<double> Side::Ask(const Request& request) {
  SignalAll(SIGCONT);
  requests_ << ToJsonLine(request) << std::flush;
  // Waiting for a line polls, which would take CPU from the round.
  apps::WaitForStop(absl::Seconds(request.round.seconds));
  STOA_ASSIGN_OR_RETURN(
      const std::string answer,
      Await([&](absl::Duration limit) { return driver_->ReadLine(limit); }));
  SignalAll(SIGSTOP);
  double rate = 0;
  if (absl::SimpleAtod(answer, &rate)) return rate;
  return absl::InternalError(absl::StrCat("a driver answered '", answer, "'"));
}

int64_t Side::StoredBytes() const {
  if (!server_) return 0;
  std::ifstream counts(absl::StrFormat("/proc/%d/io", server_->pid()));
  int64_t count = 0;
  for (std::string name; counts >> name >> count;) {
    if (name == "write_bytes:") return count;
  }
  return 0;
}

void Side::SignalAll(int signal) const {
  if (server_) {
    server_->Signal(signal);
    // A peer's JVMs are children of its script.
    std::ifstream children(absl::StrFormat("/proc/%d/task/%d/children",
                                           server_->pid(), server_->pid()));
    for (pid_t child = 0; children >> child;) kill(child, signal);
  }
  if (driver_) driver_->Signal(signal);
}

}  // namespace stoa::loadgen
