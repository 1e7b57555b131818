#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "fsstore/dav/lock_table.h"
#include "fsstore/dav/xml.h"
#include "fsstore/store/info.h"

// Properties: the live ones, which we compute, and the dead ones, which are
// clients' own and lie in Info::properties as XmlElement::Detached wrote them.
namespace stoa::fsstore::dav {

inline constexpr char kMultistatusStart[] = "<D:multistatus xmlns:D=\"DAV:\">";
inline constexpr char kMultistatusEnd[] = "</D:multistatus>\n";

struct Quota {
  int64_t used_bytes = 0;
  int64_t available_bytes = 0;
};

// What a live property is computed from.
struct Subject {
  const Info& info;
  absl::string_view active_locks;  // XML.
  const std::optional<Quota>& quota;
};

struct LiveProperty {
  enum class Setting : uint8_t {
    kProtected,
    kDeadOverrides,  // A dead property of this name takes its place.
    kSetsTime,       // Its value is an HTTP date, for Info::modified.
  };

  XmlName name;
  // Its content as XML; nullopt if the subject has no such property.
  std::optional<std::string> (*value)(const Subject&);
  bool in_allprop = true;
  Setting setting = Setting::kProtected;
};

absl::Span<const LiveProperty> LiveProperties();
// Null if there is none.
const LiveProperty* FindLiveProperty(const XmlName& name);

// A dead property's key in Info::properties, and back; nullopt for a key that
// is not ours.
std::string DeadKey(const XmlName& name);
std::optional<XmlName> DeadName(absl::string_view key);

// A DAV:activelock for a lock that covers the place, as its user sees that.
std::string ActiveLock(const Lock& lock, const Path& path,
                       absl::string_view location, NodeType type,
                       absl::Time now);

// A DAV:propstat. `properties` and `condition` are XML, and `status` is such as
// "200 OK".
std::string Propstat(absl::string_view properties, absl::string_view status,
                     absl::string_view condition = "");
// A DAV:response.
std::string ResponseElement(absl::string_view href,
                            absl::string_view propstats);

}  // namespace stoa::fsstore::dav
