#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "fsstore/dav/href.h"
#include "fsstore/dav/methods.h"
#include "fsstore/dav/properties.h"
#include "fsstore/dav/xml.h"
#include "fsstore/serve/conditions.h"
#include "stoa/status.h"

namespace stoa::fsstore::dav {
namespace {

constexpr absl::string_view kFine = "200 OK";
constexpr absl::string_view kForbidden = "403 Forbidden";
constexpr absl::string_view kBadValue = "409 Conflict";
constexpr absl::string_view kOthersFailed = "424 Failed Dependency";
constexpr absl::string_view kNoRoom = "507 Insufficient Storage";

// The changes of one PROPPATCH, which are made together or not at all.
class Patch {
 public:
  // In the order of the request. Removes the property unless `set`.
  void Add(const XmlElement& property, bool set) {
    const XmlName name = property.name();
    const absl::string_view outcome = Take(name, property, set);
    absl::string_view& noted = outcomes_.emplace(name, outcome).first->second;
    if (outcome != kFine) {
      noted = outcome;
      failed_ = true;
    }
  }

  bool empty() const { return outcomes_.empty(); }

  absl::Status Apply(const Files& files, const Path& path) {
    if (!failed_ && !dead_.empty()) {
      const absl::Status status = files.ChangeProperties(path, dead_);
      if (!absl::IsResourceExhausted(status)) STOA_RETURN_IF_ERROR(status);
      if (!status.ok()) BlameNewValues();
    }
    if (failed_ || !modified_) return absl::OkStatus();
    return files.SetModified(path, *modified_);
  }

  std::string Propstats() const {
    std::map<absl::string_view, std::string> by_outcome;
    for (const auto& [name, outcome] : outcomes_) {
      by_outcome[failed_ && outcome == kFine ? kOthersFailed : outcome] +=
          name.Wrap();
    }
    std::string propstats;
    for (const auto& [outcome, names] : by_outcome) {
      propstats += Propstat(
          names, outcome,
          outcome == kForbidden ? "<D:cannot-modify-protected-property/>" : "");
    }
    return propstats;
  }

 private:
  absl::string_view Take(const XmlName& name, const XmlElement& property,
                         bool set) {
    using Setting = LiveProperty::Setting;
    const LiveProperty* live = FindLiveProperty(name);
    if (live != nullptr && live->setting != Setting::kDeadOverrides) {
      if (live->setting == Setting::kProtected || !set) return kForbidden;
      modified_ = ParseHttpDate(absl::StripAsciiWhitespace(property.text()));
      return modified_ ? kFine : kBadValue;
    }
    std::optional<std::string>& value = dead_[DeadKey(name)];
    value.reset();
    if (!set) return kFine;
    // Inherited declarations can make the values far larger than the request.
    if (value_bytes_ > kMaxPropertyBytes) return kNoRoom;
    value = property.Detached();
    value_bytes_ += static_cast<int64_t>(value->size());
    return kFine;
  }

  void BlameNewValues() {
    failed_ = true;
    for (const auto& [key, value] : dead_) {
      if (value) outcomes_[*DeadName(key)] = kNoRoom;
    }
  }

  std::map<XmlName, absl::string_view> outcomes_;
  bool failed_ = false;
  std::map<std::string, std::optional<std::string>> dead_;
  int64_t value_bytes_ = 0;
  std::optional<absl::Time> modified_;
};

absl::StatusOr<Patch> ParsePatch(absl::string_view body) {
  STOA_ASSIGN_OR_RETURN(const auto document,
                        XmlDocument::Parse(body, "propertyupdate"));
  Patch patch;
  for (const XmlElement instruction : document.root().children()) {
    const bool set = instruction.Is("set");
    const std::optional<XmlElement> list = instruction.Child("prop");
    if (!list || (!set && !instruction.Is("remove"))) continue;
    for (const XmlElement property : list->children()) patch.Add(property, set);
  }
  if (patch.empty()) {
    return absl::InvalidArgumentError("the propertyupdate names no property");
  }
  return patch;
}

}  // namespace

absl::StatusOr<apps::http::Response> PatchProperties(const Exchange& exchange) {
  STOA_ASSIGN_OR_RETURN(Patch patch, ParsePatch(exchange.request.body));
  STOA_ASSIGN_OR_RETURN(const Info target, exchange.StatTarget());
  STOA_ASSIGN_OR_RETURN(const Place place, exchange.Find(exchange.path));
  STOA_RETURN_IF_ERROR(exchange.guard.CheckChange(place));
  STOA_RETURN_IF_ERROR(patch.Apply(exchange.files, exchange.path));
  return XmlResponse(
      207, absl::StrCat(kMultistatusStart,
                        ResponseElement(Href(exchange.path, target.type),
                                        patch.Propstats()),
                        kMultistatusEnd));
}

}  // namespace stoa::fsstore::dav
