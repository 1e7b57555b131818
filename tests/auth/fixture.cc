#include "tests/auth/fixture.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "db/fs/posix_file_system.h"
#include "db/node/login_switch.h"

namespace stoa::test {

SecureServerTest::SecureServerTest()
    : server_(Must(FolderOwner::Start(
          folder_.path(), Must(FolderLock::Acquire(folder_.path())),
          {.share = true, .memory_bytes = 64 << 20},
          rpc::Endpoint::Tcp("127.0.0.1", 0),
          {Must(auth::TlsText::Load(authority_.Issue("server")))}))),
      owner_(Must(Open(folder_.path()))) {
  SwitchLogins(true);
  STOA_EXPECT_OK(accounts_.AddUser("ann", kPassword));
  STOA_EXPECT_OK(owner_.admin().CreateNamespace("shop"));
  for (const char* table : {"t", "other", "shop:orders"}) {
    STOA_EXPECT_OK(owner_.admin().CreateTable({table, {{"f"}}}));
  }
}

void SecureServerTest::SwitchLogins(bool on) const {
  STOA_EXPECT_OK(stoa::SwitchLogins(*NewPosixFileSystem(folder_.path()), on));
}

absl::StatusOr<Database> SecureServerTest::LogIn(Login login) const {
  return Open(address(),
              {.login = std::move(login), .tls = authority_.Trust()});
}

Login SecureServerTest::NewUser(Rights rights, const std::string& scope) {
  const std::string name = absl::StrCat("user", ++users_);
  STOA_EXPECT_OK(accounts_.AddUser(name, std::nullopt));
  if (rights != Rights::kNone) {
    STOA_EXPECT_OK(accounts_.Grant(name, rights, scope));
  }
  return {.token = Must(accounts_.CreateToken(name, "test"))};
}

}  // namespace stoa::test
