#pragma once

#include <atomic>
#include <list>
#include <string>
#include <thread>

#include "db/base/mutex.h"

namespace stoa::test {

// A network that can fail, between one client and a server on loopback.
// Thread-safe.
class Relay {
 public:
  explicit Relay(const std::string& server_address);
  ~Relay();

  const std::string& address() const { return address_; }

  // While it is cut, it hangs up on every connection.
  void Cut();
  void Mend();
  // Passes on the next request that contains `text`, and hangs up when the
  // server answers.
  void LoseAnswerTo(const std::string& text);
  int answers_lost() const { return answers_lost_; }

 private:
  struct Pair {
    int client;
    int server;
    bool doomed = false;
  };

  void Run();
  void Accept();
  // False if the pair is to be closed.
  bool Pump(Pair& pair);

  const int server_port_;
  const int listener_;
  std::string address_;
  std::atomic<bool> stopping_ = false;
  std::atomic<int> answers_lost_ = 0;
  Mutex mu_;
  bool cut_ = false;
  std::string fatal_text_;
  std::list<Pair> pairs_;
  std::thread thread_;
};

}  // namespace stoa::test
