#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace stoa {

// A set of rights. None implies another.
enum class Rights : uint8_t {
  kNone = 0,
  kRead = 1,
  kWrite = 2,  // A condition, an increment or an append needs kRead too.
  kAdmin = 4,  // To create, alter, drop, flush, split and so on.
  kAll = 7,
};

constexpr Rights operator|(Rights a, Rights b) {
  return static_cast<Rights>(static_cast<int>(a) | static_cast<int>(b));
}
constexpr Rights operator&(Rights a, Rights b) {
  return static_cast<Rights>(static_cast<int>(a) & static_cast<int>(b));
}
constexpr Rights Without(Rights rights, Rights removed) {
  return static_cast<Rights>(static_cast<int>(rights) &
                             ~static_cast<int>(removed));
}

// Reads words such as "read,write" or "all", or HBase's letters such as "RW".
absl::StatusOr<Rights> ParseRights(absl::string_view text);
// Such as "read,write".
std::string ToString(Rights rights);

// Rights are granted on a scope: a table ("orders" or "shop:orders"), a
// namespace ("@shop"), or this one, which covers every table and the cluster.
inline constexpr char kWholeDatabase[] = "*";

// Whom a call is for, as of one moment.
struct User {
  // Has every right: whoever can read the database's files, its own servers,
  // and any caller while logins are off.
  static User Unrestricted() { return {"", {{kWholeDatabase, Rights::kAll}}}; }

  // What is granted on `scope` and on those that cover it.
  Rights RightsOn(absl::string_view scope) const;
  // PERMISSION_DENIED, naming what is missing, unless it has all of `needed`.
  absl::Status Check(Rights needed, absl::string_view scope) const;
  bool operator==(const User&) const = default;

  std::string name;                                   // Empty with no account.
  std::map<std::string, Rights, std::less<>> grants;  // By scope.
};

}  // namespace stoa
