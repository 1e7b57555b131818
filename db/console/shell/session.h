#pragma once

#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "apps/database.h"
#include "db/console/shell/layout.h"
#include "db/console/shell/syntax.h"
#include "stoa/database.h"

namespace stoa::shell {

// Runs statements against one database, and prints their results.
class Session {
 public:
  // `share` is as in OpenOptions.
  Session(apps::DatabaseOptions db, bool share, Layout layout)
      : db_(std::move(db)), share_(share), layout_(layout) {}

  // Does nothing if the database is open.
  absl::Status Open(bool create);

  absl::Status Run(const Statement& statement);

  // Whether `exit` has been run.
  bool ended() const { return ended_; }

 private:
  const apps::DatabaseOptions db_;
  const bool share_;
  const Layout layout_;
  std::optional<Database> database_;
  bool ended_ = false;
};

}  // namespace stoa::shell
