#include "fsstore/dav/properties.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "fsstore/dav/href.h"
#include "fsstore/serve/conditions.h"
#include "fsstore/serve/download.h"

namespace stoa::fsstore::dav {
namespace {

using Value = std::optional<std::string>;

constexpr char kWindows[] = "urn:schemas-microsoft-com:";
constexpr char kDeadPrefix[] = "dav1 ";  // With the version of the format.

Value ResourceType(const Subject& subject) {
  return subject.info.is_folder() ? "<D:collection/>" : "";
}

Value DisplayName(const Subject& subject) { return XmlText(subject.info.name); }

Value Created(const Subject& subject) {
  return absl::FormatTime("%E4Y-%m-%d%ET%H:%M:%SZ", subject.info.created,
                          absl::UTCTimeZone());
}

Value Modified(const Subject& subject) {
  return HttpDate(subject.info.modified);
}

Value Etag(const Subject& subject) { return EntityTag(subject.info); }

Value Length(const Subject& subject) {
  if (subject.info.is_folder()) return std::nullopt;
  return absl::StrCat(subject.info.size);
}

Value Type(const Subject& subject) {
  if (subject.info.is_folder()) return std::nullopt;
  return std::string(ContentType(subject.info.name));
}

Value SupportedLocks(const Subject& subject) {
  if (!subject.info.may.write) return "";
  return "<D:lockentry><D:lockscope><D:exclusive/></D:lockscope>"
         "<D:locktype><D:write/></D:locktype></D:lockentry>"
         "<D:lockentry><D:lockscope><D:shared/></D:lockscope>"
         "<D:locktype><D:write/></D:locktype></D:lockentry>";
}

Value ActiveLocks(const Subject& subject) {
  return std::string(subject.active_locks);
}

Value UsedBytes(const Subject& subject) {
  if (!subject.quota || !subject.info.is_folder()) return std::nullopt;
  return absl::StrCat(subject.quota->used_bytes);
}

Value AvailableBytes(const Subject& subject) {
  if (!subject.quota || !subject.info.is_folder()) return std::nullopt;
  return absl::StrCat(subject.quota->available_bytes);
}

}  // namespace

absl::Span<const LiveProperty> LiveProperties() {
  using Setting = LiveProperty::Setting;
  static const auto& properties = *new std::vector<LiveProperty>{
      {.name = {kDav, "resourcetype"}, .value = ResourceType},
      {.name = {kDav, "displayname"},
       .value = DisplayName,
       .setting = Setting::kDeadOverrides},
      {.name = {kDav, "creationdate"}, .value = Created},
      {.name = {kDav, "getlastmodified"}, .value = Modified},
      {.name = {kDav, "getetag"}, .value = Etag},
      {.name = {kDav, "getcontentlength"}, .value = Length},
      {.name = {kDav, "getcontenttype"}, .value = Type},
      {.name = {kDav, "supportedlock"}, .value = SupportedLocks},
      {.name = {kDav, "lockdiscovery"}, .value = ActiveLocks},
      {.name = {kDav, "quota-used-bytes"},
       .value = UsedBytes,
       .in_allprop = false},
      {.name = {kDav, "quota-available-bytes"},
       .value = AvailableBytes,
       .in_allprop = false},
      // Kept as a dead property, it would go stale with the next write.
      {.name = {kWindows, "Win32LastModifiedTime"},
       .value = Modified,
       .in_allprop = false,
       .setting = Setting::kSetsTime},
  };
  return properties;
}

const LiveProperty* FindLiveProperty(const XmlName& name) {
  for (const LiveProperty& property : LiveProperties()) {
    if (property.name == name) return &property;
  }
  return nullptr;
}

std::string DeadKey(const XmlName& name) {
  return absl::StrCat(kDeadPrefix, name.local, " ", name.space);
}

std::optional<XmlName> DeadName(absl::string_view key) {
  if (!absl::ConsumePrefix(&key, kDeadPrefix)) return std::nullopt;
  std::pair<std::string, std::string> parts =
      absl::StrSplit(key, absl::MaxSplits(' ', 1));
  return XmlName{.space = std::move(parts.second),
                 .local = std::move(parts.first)};
}

std::string ActiveLock(const Lock& lock, const Path& path,
                       absl::string_view location, NodeType type,
                       absl::Time now) {
  const absl::string_view below = location.substr(lock.path.size());
  const size_t levels = std::count(below.begin(), below.end(), '/');
  // A lock above a share shows as one on the folder of the share's owner.
  const size_t names = path.names().size();
  const size_t least =
      names >= 2 && path.names().front() == kSharedFolder ? 2 : 0;
  const Path root = path.Prefix(names - std::min(levels, names - least));
  return absl::StrCat(
      "<D:activelock><D:locktype><D:write/></D:locktype><D:lockscope>",
      lock.shared ? "<D:shared/>" : "<D:exclusive/>", "</D:lockscope><D:depth>",
      lock.deep ? "infinity" : "0", "</D:depth>", lock.owner,
      "<D:timeout>Second-",
      absl::ToInt64Seconds(
          absl::Ceil(std::max(lock.expires - now, absl::ZeroDuration()),
                     absl::Seconds(1))),
      "</D:timeout><D:locktoken><D:href>", lock.token,
      "</D:href></D:locktoken><D:lockroot><D:href>",
      Href(root, levels == 0 ? type : NodeType::kFolder),
      "</D:href></D:lockroot></D:activelock>");
}

std::string Propstat(absl::string_view properties, absl::string_view status,
                     absl::string_view condition) {
  return absl::StrCat(
      "<D:propstat><D:prop>", properties, "</D:prop><D:status>HTTP/1.1 ",
      status, "</D:status>",
      condition.empty() ? "" : XmlName{kDav, "error"}.Wrap(condition),
      "</D:propstat>");
}

std::string ResponseElement(absl::string_view href,
                            absl::string_view propstats) {
  return absl::StrCat("\n<D:response><D:href>", href, "</D:href>", propstats,
                      "</D:response>");
}

}  // namespace stoa::fsstore::dav
