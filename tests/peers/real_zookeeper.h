#pragma once

#include <deque>
#include <string>

#include "tests/peers/peer_server.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {

// ZooKeeper on loopback, each server its own process, numbered from 0. The tick
// is 500 ms, and a session may last from 1 s to an hour. Followers give up on a
// silent leader after 3 s. For one thread at a time. A call that fails ends the
// test.
class RealZooKeeper {
 public:
  explicit RealZooKeeper(int servers = 1);

  // "127.0.0.1:PORT,...", in the order of the servers. It never changes.
  const std::string& quorum() const { return quorum_; }

  // Waits until a server that is not paused leads, or serves alone.
  int Leader();

  void Kill(int server);
  void Pause(int server);
  // Start keeps the server's ports and data. Both wait until all servers that
  // are awake serve, unless those are too few for a majority.
  void Start(int server);
  void Resume(int server);

  // Kills all servers, deletes their data and starts them on the same ports.
  void Wipe();

 private:
  void StartAll();
  void AwaitService();

  TempFolder folder_;
  std::string quorum_;
  std::deque<PeerServer> servers_;
};

}  // namespace stoa::test
