#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <thread>

#include "absl/status/status.h"
#include "db/protocol/transport.h"
#include "fsstore/store/file_store.h"

namespace stoa::fsstore {

// An fsstore server whose calls reach the database only when the test lets
// them, one at a time. So the test decides how servers interleave, where one is
// paused, and where it is killed.
class SteppedServer {
 public:
  SteppedServer(std::shared_ptr<Transport> database, StoreOptions options);
  ~SteppedServer();

  using Job = std::function<absl::Status(const FileStore&)>;
  // Runs the job on a thread of its own, as far as its first call.
  void Start(Job job);
  // Whether the job has ended and every call of it has been made.
  bool Done();
  // Not once Done.
  bool NextIsWrite();
  // Lets the next call through. False if it was Done.
  bool Step();
  // Lets all calls through, and returns the job's result.
  absl::Status Finish();
  // Fails this call and all later ones of the job. What the server had sent
  // before has arrived.
  void Kill();

 private:
  class Gate;

  const std::shared_ptr<Gate> gate_;
  std::optional<FileStore> store_;
  std::thread thread_;
  absl::Status result_;
};

}  // namespace stoa::fsstore
