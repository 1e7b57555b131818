#pragma once

#include <memory>
#include <string>
#include <vector>

#include "apps/subprocess.h"

// The `stoa` program, in processes of its own.
namespace stoa::test {

inline constexpr char kStoaProgram[] = STOA_PROGRAM_DIR "/stoa";

// With `input` as standard input, in the UTC time zone.
apps::Finished RunStoa(std::vector<std::string> arguments,
                       std::string input = "");

// A `stoa start` on a free port, which it keeps through restarts.
class ServerProcess {
 public:
  // Returns once it is ready.
  explicit ServerProcess(std::string folder,
                         std::vector<std::string> options = {});

  void Start();
  apps::Finished Stop(int signal);

  const std::string& host_and_port() const { return host_and_port_; }
  std::string port() const;
  std::string address() const { return "stoa://" + host_and_port_; }

 private:
  const std::string folder_;
  const std::vector<std::string> options_;
  std::string host_and_port_ = ":0";
  std::unique_ptr<apps::Subprocess> process_;
};

}  // namespace stoa::test
