#pragma once

#include <sys/types.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace stoa::apps {

// Long enough for a busy machine: it only ends a wait that would hang.
inline constexpr absl::Duration kSubprocessTimeout = absl::Minutes(2);

struct SubprocessOptions {
  std::string input;  // All of standard input.
  // Beside the parent's, less its STOA_ variables: they are the parent's own,
  // and `stoa` would take them for settings.
  std::map<std::string, std::string> environment;
  std::string folder;  // Where it runs.
};

// How a child ended.
struct Finished {
  int exit_code = 0;  // As in a shell: 128 + N after signal N.
  std::string out;    // Without the lines that were already read.
  std::string err;
};

// A child process, for one thread at a time. Both of its outputs are kept in
// memory, so it never waits for a reader. It is killed when this object is
// destroyed or this process dies; its own children are not, so a script should
// `exec` its server. A wait that runs out is DEADLINE_EXCEEDED.
//
//   STOA_ASSIGN_OR_RETURN(auto server, Subprocess::Start({"stoa", "start"}));
//   STOA_ASSIGN_OR_RETURN(auto addresses, server.WaitUntilReady());
//   Use(addresses["grpc"]);
//   server.Signal(SIGTERM);
//   STOA_ASSIGN_OR_RETURN(Finished finished, server.Wait());
class Subprocess {
 public:
  using Addresses = std::map<std::string, std::string>;

  // `command` is the program, as a path or a name on PATH, and its arguments.
  static absl::StatusOr<Subprocess> Start(
      std::vector<std::string> command, const SubprocessOptions& options = {});
  // Starts and waits. An exit code other than 0 is a result, not an error.
  static absl::StatusOr<Finished> Run(
      std::vector<std::string> command, const SubprocessOptions& options = {},
      absl::Duration timeout = kSubprocessTimeout);

  Subprocess(Subprocess&& other) noexcept;
  Subprocess& operator=(Subprocess&& other) noexcept;
  ~Subprocess();

  pid_t pid() const;
  bool running() const;
  // Standard error so far.
  std::string err() const;

  // The next line of standard output, without its newline. OUT_OF_RANGE, with
  // the end of standard error, once the child has ended and none is left.
  absl::StatusOr<std::string> ReadLine(
      absl::Duration timeout = kSubprocessTimeout);
  // Reads up to the line that starts with the word "ready", and returns its
  // name=value pairs.
  absl::StatusOr<Addresses> WaitUntilReady(
      absl::Duration timeout = kSubprocessTimeout);

  // Does nothing to a child that has ended.
  void Signal(int signal) const;
  absl::StatusOr<Finished> Wait(absl::Duration timeout = kSubprocessTimeout);

 private:
  class Child;
  explicit Subprocess(std::unique_ptr<Child> child);

  std::unique_ptr<Child> child_;
  std::string unread_;  // Output taken from the child but not yet returned.
};

}  // namespace stoa::apps
