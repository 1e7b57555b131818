#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "stoa/admin.h"
#include "stoa/login.h"
#include "stoa/table.h"

namespace stoa {

// A cheap, copyable handle to a database. Safe to call from many threads. The
// database closes, after the calls in flight, when its last handle and the last
// of its tables are gone. If that happens inside a Callback it closes in the
// background, and the program must not end before it has.
class Database {
 public:
  class Impl;
  explicit Database(std::shared_ptr<Impl> impl);

  // NOT_FOUND if there is no such table.
  absl::StatusOr<Table> OpenTable(absl::string_view name) const;

  // Valid as long as this handle.
  Admin& admin() const;

  // Whether the database's servers turn away callers that have no login.
  absl::StatusOr<bool> RequiresLogin() const;

 private:
  std::shared_ptr<Impl> impl_;
};

struct OpenOptions {
  // Makes a new database if the folder is missing or empty.
  bool create = true;
  // Serves the folder on a private socket inside it, so that other programs
  // can open it while this one owns it. For programs that run for long.
  bool share = false;
  // For MemStores and the block cache of a folder; at least 16 MiB. 0 means a
  // quarter of the machine's or the cgroup's memory.
  int64_t memory_bytes = 0;
  // How long to wait for a server to answer, or for a folder's owner to leave.
  absl::Duration connect_timeout = absl::Seconds(10);

  // For a server or a cluster. Whoever can open a folder has every right.
  Login login;
  // Beyond loopback, a login goes only over TLS: with no files given, the
  // system's authorities must vouch for the server.
  TlsFiles tls;
  // Lets a login cross the network in the clear instead.
  bool insecure = false;
};

// Opens "zk://host:port,host:port/znode", a cluster; "stoa://host:port", a
// running server; or a folder, which runs the database inside this process. The
// API and its promises are the same.
absl::StatusOr<Database> Open(absl::string_view address,
                              const OpenOptions& options = {});

// Such as "0.1.0".
absl::string_view Version();

}  // namespace stoa
