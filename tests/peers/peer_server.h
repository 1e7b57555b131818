#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/subprocess.h"

namespace stoa::test {

// Runs `peers.sh ARGUMENT...` to its end.
apps::Finished RunPeersScript(std::vector<std::string> arguments);

// Runs `peers.sh set-up ARGUMENT...` and returns the addresses that it chose.
apps::Subprocess::Addresses SetUpPeer(std::vector<std::string> arguments);

// One JVM, run by `peers.sh run KIND FOLDER`. It dies with this object or this
// process. For one thread at a time. A call that fails ends the test.
class PeerServer {
 public:
  PeerServer(std::string kind, std::string folder);
  PeerServer(const PeerServer&) = delete;
  PeerServer& operator=(const PeerServer&) = delete;
  ~PeerServer() { Kill(); }

  const std::string& folder() const { return folder_; }
  // Launched, and neither killed nor paused since.
  bool awake() const { return script_.has_value() && !paused_; }
  // What `peers.sh role` says. Empty unless the server is awake and serves.
  std::string Role() const;
  // What the server has logged since it was launched.
  std::string Log() const;

  // Returns at once, so that several servers can start side by side.
  void Launch();
  // Waits until the server has begun to serve.
  const apps::Subprocess::Addresses& AwaitReady();
  // As kill -9. Returns once the ports are free. Does nothing if not running.
  void Kill();
  // As SIGSTOP and SIGCONT. Pause returns once every thread has stopped.
  void Pause();
  void Resume();

 private:
  std::string JvmId() const;

  const std::string kind_;
  const std::string folder_;
  std::optional<apps::Subprocess> script_;
  std::optional<apps::Subprocess::Addresses> addresses_;
  bool paused_ = false;
};

}  // namespace stoa::test
