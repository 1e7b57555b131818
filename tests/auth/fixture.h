#pragma once

#include <gmock/gmock.h>

#include <memory>
#include <string>

#include "db/node/folder_owner.h"
#include "stoa/accounts.h"
#include "tests/support/certificates.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {

inline constexpr char kPassword[] = "correct horse";

// A server with TLS and with logins on. It has the tables "t", "other" and
// "shop:orders", and the user "ann", who has kPassword and no rights.
class SecureServerTest : public testing::Test {
 protected:
  SecureServerTest();

  void SwitchLogins(bool on) const;
  std::string address() const { return "stoa://" + server_->port().name(); }
  absl::StatusOr<Database> LogIn(Login login) const;
  // Adds a user with just these rights, and returns a token.
  Login NewUser(Rights rights, const std::string& scope);

  const TempFolder folder_;
  const Authority authority_;
  const std::unique_ptr<FolderOwner> server_;
  const Database owner_;  // Through the folder's socket.
  const Accounts accounts_{owner_};

 private:
  int users_ = 0;
};

}  // namespace stoa::test
