#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/subprocess.h"

// The `stoa` program, in processes of its own.
namespace stoa::test {

inline constexpr char kStoaProgram[] = STOA_PROGRAM_DIR "/stoa";

// With `input` as standard input, in the UTC time zone.
apps::Finished RunStoa(std::vector<std::string> arguments,
                       std::string input = "");

// `stoa ARGUMENT... --port N`, on a free port that it keeps through restarts.
// It dies with this object. For one thread at a time. A call that fails ends
// the test.
class StoaProcess {
 public:
  // Not yet started.
  explicit StoaProcess(std::vector<std::string> arguments);

  // Returns once it is ready.
  void Start();
  // The two halves of Start, so that several can start side by side.
  void Launch();
  void AwaitReady();

  // Waits for the end that the signal brings, as Wait does.
  apps::Finished Stop(int signal);
  void Signal(int signal) const { process_.value().Signal(signal); }
  apps::Finished Wait();

  // As SIGSTOP and SIGCONT. Pause returns once every thread has stopped.
  void Pause() const;
  void Resume() const;

  // Launched, and not ended since; it may be paused.
  bool running() const { return process_ && process_->running(); }
  // Standard error, of all of its runs.
  std::string Log() const;

  const std::string& command() const { return arguments_.front(); }
  const std::string& host_and_port() const { return host_and_port_; }
  std::string port() const;
  // Empty without --http-port.
  const std::string& http() const { return http_; }
  std::string address() const { return "stoa://" + host_and_port_; }

 private:
  const std::vector<std::string> arguments_;
  std::string host_and_port_ = ":0";
  std::string http_;
  std::optional<apps::Subprocess> process_;
  std::string earlier_logs_;
};

// A `stoa start`.
class ServerProcess : public StoaProcess {
 public:
  // Returns once it is ready.
  explicit ServerProcess(const std::string& folder,
                         std::vector<std::string> options = {});
};

}  // namespace stoa::test
