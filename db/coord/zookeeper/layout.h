#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "db/coord/zookeeper/session.h"

// The znodes, as docs/formats.md describes them. What many readers need is in
// the names, so that a watch on a folder's children tells them all of it.
namespace stoa::zk {

// The folders, and the fields in their children's names.
inline constexpr char kServers[] = "servers";    // Name, address.
inline constexpr char kDraining[] = "draining";  // Name.
inline constexpr char kMeta[] = "meta";          // Name, epoch.
inline constexpr char kMasters[] = "masters";    // Address, token, number.
inline constexpr char kStopped[] = "stopped";    // Name, kLeft or kBarred.

inline constexpr char kLeft[] = "left";      // The server ended its lease.
inline constexpr char kBarred[] = "barred";  // It is too late to join.

// What a znode holds, if it has no more to say.
inline constexpr char kFormat[] = "stoa 1";

std::string PathOf(absl::string_view folder,
                   std::initializer_list<absl::string_view> fields);

struct Child {
  std::string path;
  std::vector<std::string> fields;
};
// Leaves out children with another number of fields than that folder's.
std::vector<Child> ChildrenOf(absl::string_view folder, const Znode& listing);

// The candidates of a listing of kMasters, the winner first.
std::vector<Child> QueueOf(const Znode& listing);

std::string EncodeLease(absl::Duration length);
// The longest lease, if the data is not understood.
absl::Duration DecodeLease(absl::string_view data);

// NOT_FOUND if there is no cluster; FAILED_PRECONDITION for another format.
absl::Status CheckLayout(Znodes& znodes);
absl::Status EnsureLayout(Znodes& znodes);

}  // namespace stoa::zk
