#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "stoa/database.h"
#include "stoa/login.h"
#include "stoa/rights.h"

namespace stoa::auth {

// What a caller has shown, on any front.
struct Proof {
  Login login;
  // The common name of a certificate that TLS has verified. `login` goes first.
  std::string certified_name;
  std::string address;  // The caller's IP address, without a port.
};

// Reads and writes HTTP's Authorization header, which gRPC calls carry too:
// Basic for a password, Bearer for a token. An empty one is no login.
absl::StatusOr<Login> ParseAuthorization(absl::string_view header);
std::string ToAuthorization(const Login& login);

struct GateOptions {
  // Whether a caller with no login is turned away. If not set, always.
  std::function<absl::StatusOr<bool>()> requires_login;
  // The token of a cluster's own servers, if it has any.
  std::string server_token;
};

class Ticket;

// Says who a caller is. Every front asks one of these. Thread-safe.
class Gate {
 public:
  static std::unique_ptr<Gate> New(Database database, GateOptions options);
  virtual ~Gate() = default;

  // Blocks for one read of the accounts. A password is hashed only the first
  // time that it is seen. A login that is given is checked even where none is
  // needed.
  //   UNAUTHENTICATED     no login where one is needed, or a wrong one
  //   RESOURCE_EXHAUSTED  too many wrong passwords of late; it was not checked
  //   UNAVAILABLE         the accounts cannot be read
  virtual absl::StatusOr<User> Admit(const Proof& proof) = 0;

  // The same, for a connection that lasts. The ticket follows changes to the
  // account, and must not outlive the gate.
  virtual absl::StatusOr<std::shared_ptr<const Ticket>> Issue(
      const Proof& proof) = 0;

  // If not, those two wait for nothing but `requires_login`.
  virtual bool NeedsAccounts(const Proof& proof) const = 0;
};

}  // namespace stoa::auth
