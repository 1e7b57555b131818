#include "tests/processes/stoa_program.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <utility>

#include "absl/strings/str_cat.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

std::vector<std::string> StartArguments(const std::string& folder,
                                        std::vector<std::string> options) {
  options.insert(options.begin(), {"start", "--data", folder});
  return options;
}

}  // namespace

apps::Finished RunStoa(std::vector<std::string> arguments, std::string input) {
  arguments.insert(arguments.begin(), kStoaProgram);
  return Must(apps::Subprocess::Run(
      std::move(arguments),
      {.input = std::move(input), .environment = {{"TZ", "UTC"}}}));
}

StoaProcess::StoaProcess(std::vector<std::string> arguments)
    : arguments_(std::move(arguments)) {}

void StoaProcess::Start() {
  Launch();
  AwaitReady();
}

void StoaProcess::Launch() {
  if (process_) throw std::logic_error(host_and_port_ + " was not stopped");
  std::vector<std::string> command = {kStoaProgram};
  command.insert(command.end(), arguments_.begin(), arguments_.end());
  command.insert(command.end(), {"--port", port()});
  process_ = Must(apps::Subprocess::Start(std::move(command)));
}

void StoaProcess::AwaitReady() {
  auto addresses = Must(process_.value().WaitUntilReady());
  host_and_port_ = addresses.at("grpc");
  http_ = addresses["http"];
}

apps::Finished StoaProcess::Stop(int signal) {
  Signal(signal);
  return Wait();
}

apps::Finished StoaProcess::Wait() {
  apps::Finished finished = Must(process_.value().Wait());
  absl::StrAppend(&earlier_logs_, finished.err, "(ended with exit code ",
                  finished.exit_code, ")\n");
  process_.reset();
  return finished;
}

void StoaProcess::Pause() const {
  Signal(SIGSTOP);
  siginfo_t info = {};
  TEMP_FAILURE_RETRY(waitid(P_PID, process_.value().pid(), &info,
                            WSTOPPED | WEXITED | WNOWAIT));
  if (info.si_code != CLD_STOPPED) {
    throw std::runtime_error(host_and_port_ + " has ended");
  }
}

void StoaProcess::Resume() const { Signal(SIGCONT); }

std::string StoaProcess::Log() const {
  return process_ ? earlier_logs_ + process_->err() : earlier_logs_;
}

std::string StoaProcess::port() const {
  return host_and_port_.substr(host_and_port_.rfind(':') + 1);
}

ServerProcess::ServerProcess(const std::string& folder,
                             std::vector<std::string> options)
    : StoaProcess(StartArguments(folder, std::move(options))) {
  Start();
}

}  // namespace stoa::test
