#include "tests/console/stoa_program.h"

#include <utility>

#include "tests/support/status.h"

namespace stoa::test {

apps::Finished RunStoa(std::vector<std::string> arguments, std::string input) {
  arguments.insert(arguments.begin(), kStoaProgram);
  return Must(apps::Subprocess::Run(
      std::move(arguments),
      {.input = std::move(input), .environment = {{"TZ", "UTC"}}}));
}

ServerProcess::ServerProcess(std::string folder,
                             std::vector<std::string> options)
    : folder_(std::move(folder)), options_(std::move(options)) {
  Start();
}

void ServerProcess::Start() {
  std::vector<std::string> command = {kStoaProgram, "start",  "--data",
                                      folder_,      "--port", port()};
  command.insert(command.end(), options_.begin(), options_.end());
  process_ = std::make_unique<apps::Subprocess>(
      Must(apps::Subprocess::Start(std::move(command))));
  host_and_port_ = Must(process_->WaitUntilReady()).at("grpc");
}

apps::Finished ServerProcess::Stop(int signal) {
  process_->Signal(signal);
  return Must(process_->Wait());
}

std::string ServerProcess::port() const {
  return host_and_port_.substr(host_and_port_.rfind(':') + 1);
}

}  // namespace stoa::test
