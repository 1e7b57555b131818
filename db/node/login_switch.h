#pragma once

#include <atomic>
#include <memory>

#include "absl/status/statusor.h"
#include "db/base/periodic_task.h"
#include "db/fs/file_system.h"

// Whether a database needs logins even on loopback. A file in its root says so:
// only the owner of the data can change that, and no restart forgets it.
namespace stoa {

absl::StatusOr<bool> LoginsAreOn(FileSystem& fs);
absl::Status SwitchLogins(FileSystem& fs, bool on);

// Follows the switch, for those who must not wait for HDFS. Thread-safe.
class LoginSwitch {
 public:
  // `fs` must outlive the result.
  static absl::StatusOr<std::unique_ptr<LoginSwitch>> Watch(FileSystem& fs);

  // As last read.
  bool on() const { return on_; }

 private:
  LoginSwitch(FileSystem& fs, bool on);

  std::atomic<bool> on_;
  PeriodicTask reader_;
};

}  // namespace stoa
