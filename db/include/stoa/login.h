#pragma once

#include <string>

namespace stoa {

// Who a caller is: a user with a password, or a token. All empty is no login.
struct Login {
  std::string user;
  std::string password;
  std::string token;  // From Accounts::CreateToken; it names its user.

  bool empty() const {
    return user.empty() && password.empty() && token.empty();
  }
};

// The paths of PEM files. TLS is on if any is given.
struct TlsFiles {
  // The authorities whose word is taken for the other end. A server with none
  // takes no client certificates; a client with none trusts the system's.
  std::string ca;
  // One's own chain and its key. A client's common name is its user's name.
  std::string certificate;
  std::string key;

  bool empty() const {
    return ca.empty() && certificate.empty() && key.empty();
  }
};

}  // namespace stoa
