#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "fsstore/dav/href.h"
#include "fsstore/dav/methods.h"
#include "fsstore/dav/properties.h"
#include "fsstore/dav/refusal.h"
#include "fsstore/dav/xml.h"
#include "stoa/status.h"

namespace stoa::fsstore::dav {
namespace {

using apps::http::Response;

constexpr int kPageItems = 256;
constexpr size_t kPieceBytes = 128 << 10;

// Which properties a PROPFIND asks for.
class Selection {
 public:
  static absl::StatusOr<Selection> Parse(absl::string_view body);

  // Whether it needs the value of this live property in kDav.
  bool Needs(absl::string_view local) const {
    return !names_only_ &&
           std::any_of(wanted_.begin(), wanted_.end(), [&](const Wanted& one) {
             return one.name.local == local && one.name.space == kDav;
           });
  }

  std::string Propstats(const Subject& subject) const;

 private:
  struct Wanted {
    XmlName name;
    std::string dead_key;
    const LiveProperty* live = nullptr;
    bool named = false;  // So the client is told if it is missing.
  };

  void Add(const XmlName& name, bool named) {
    std::string key = DeadKey(name);
    if (!keys_.insert(key).second) return;
    wanted_.push_back({name, std::move(key), FindLiveProperty(name), named});
  }
  void AddNamed(const XmlElement& list) {
    for (const XmlElement one : list.children()) Add(one.name(), true);
  }
  void AddAll() {
    all_dead_ = true;
    for (const LiveProperty& live : LiveProperties()) {
      if (live.in_allprop || names_only_) Add(live.name, false);
    }
  }

  std::vector<Wanted> wanted_;
  std::set<std::string> keys_;  // Of wanted_.
  bool all_dead_ = false;
  bool names_only_ = false;
};

absl::StatusOr<Selection> Selection::Parse(absl::string_view body) {
  Selection selection;
  if (absl::StripAsciiWhitespace(body).empty()) {
    selection.AddAll();
    return selection;
  }
  STOA_ASSIGN_OR_RETURN(const auto document,
                        XmlDocument::Parse(body, "propfind"));
  const XmlElement root = document.root();
  const std::optional<XmlElement> named = root.Child("prop");
  const bool all = root.Child("allprop").has_value();
  selection.names_only_ = root.Child("propname").has_value();
  if (int{named.has_value()} + int{all} + int{selection.names_only_} != 1) {
    return absl::InvalidArgumentError(
        "a propfind needs one of prop, allprop and propname");
  }
  if (const auto list = all ? root.Child("include") : named) {
    selection.AddNamed(*list);
  }
  if (!named) selection.AddAll();
  return selection;
}

std::string Selection::Propstats(const Subject& subject) const {
  const Properties& dead = subject.info.properties;
  std::string found;
  std::string missing;
  for (const Wanted& one : wanted_) {
    if (const auto stored = dead.find(one.dead_key); stored != dead.end()) {
      found += names_only_ ? one.name.Wrap() : stored->second;
    } else if (const auto value =
                   one.live ? one.live->value(subject) : std::nullopt) {
      found += names_only_ ? one.name.Wrap() : one.name.Wrap(*value);
    } else if (one.named) {
      missing += one.name.Wrap();
    }
  }
  for (const auto& [key, element] : dead) {
    if (!all_dead_ || keys_.contains(key)) continue;
    if (const std::optional<XmlName> name = DeadName(key)) {
      found += names_only_ ? name->Wrap() : element;
    }
  }
  return absl::StrCat(
      found.empty() && !missing.empty() ? "" : Propstat(found, "200 OK"),
      missing.empty() ? "" : Propstat(missing, "404 Not Found"));
}

std::optional<Quota> QuotaOf(const std::string& disk) {
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(disk, error);
  if (error) return std::nullopt;
  return Quota{.used_bytes = static_cast<int64_t>(space.capacity - space.free),
               .available_bytes = static_cast<int64_t>(space.available)};
}

// Writes the DAV:response of one path and then those of what it holds, with one
// page of them in memory at a time.
class Listing {
 public:
  Listing(const Exchange& exchange, Selection selection)
      : files_(exchange.files),
        table_(exchange.site.locks),
        path_(exchange.path),
        selection_(std::move(selection)),
        needs_locks_(selection_.Needs("lockdiscovery")) {
    if (selection_.Needs("quota-used-bytes") ||
        selection_.Needs("quota-available-bytes")) {
      quota_ = QuotaOf(exchange.site.disk);
    }
  }

  absl::Status Start(const Info& target, Depth depth, std::string& out) {
    href_ = Href(path_, target.type);
    if (target.is_folder() && depth == Depth::kOne) page_.next = "";
    if (needs_locks_ && !target.id.empty()) {
      STOA_ASSIGN_OR_RETURN(place_, Place::Find(files_, table_, path_));
    }
    Append(href_, target, place_ ? LocksOn(*place_, target.type) : "", out);
    return Continue(out);
  }

  // Adds about kPieceBytes, and something unless it is done.
  absl::Status Continue(std::string& out) {
    while (!done_ && out.size() < kPieceBytes) {
      if (position_ < page_.items.size()) {
        const Info& child = page_.items[position_++];
        STOA_ASSIGN_OR_RETURN(const std::string locks, LocksOnChild(child));
        Append(ChildHref(href_, child.name, child.type), child, locks, out);
      } else if (page_.next) {
        STOA_ASSIGN_OR_RETURN(page_, files_.List(path_, {.from = *page_.next,
                                                         .limit = kPageItems}));
        position_ = 0;
      } else {
        out += kMultistatusEnd;
        done_ = true;
      }
    }
    return absl::OkStatus();
  }

  bool done() const { return done_; }

 private:
  void Append(absl::string_view href, const Info& info,
              absl::string_view active_locks, std::string& out) const {
    out += ResponseElement(href,
                           selection_.Propstats({info, active_locks, quota_}));
  }

  std::string LocksOn(const std::vector<Lock>& locks, const Path& path,
                      absl::string_view location, NodeType type) const {
    std::string active;
    for (const Lock& lock : locks) {
      if (!lock.Covers(location)) continue;
      active += ActiveLock(lock, path, location, type, table_.now());
    }
    return active;
  }
  std::string LocksOn(const Place& place, NodeType type) const {
    return LocksOn(place.locks, place.path, place.location.path, type);
  }

  absl::StatusOr<std::string> LocksOnChild(const Info& child) const {
    if (!needs_locks_ || child.id.empty() || !child.may.read ||
        (place_ && place_->locks.empty())) {
      return "";
    }
    const absl::StatusOr<Path> path = path_.Child(child.name);
    if (!path.ok()) return "";  // Too deep to name, and so to lock.
    if (!place_) {              // Each share lies in a place of its own.
      const absl::StatusOr<Place> own = Place::Find(files_, table_, *path);
      return own.ok() ? LocksOn(*own, child.type) : "";
    }
    STOA_ASSIGN_OR_RETURN(const std::string key, NameKey(child.name));
    return LocksOn(place_->locks, *path,
                   absl::StrCat(place_->location.path, "/", key), child.type);
  }

  Files files_;
  LockTable table_;
  Path path_;
  Selection selection_;
  bool needs_locks_;
  std::optional<Quota> quota_;
  std::optional<Place> place_;  // If its locks are needed, and it is stored.
  std::string href_;
  PageOf<Info> page_;
  size_t position_ = 0;
  bool done_ = false;
};

}  // namespace

absl::StatusOr<Response> FindProperties(const Exchange& exchange) {
  STOA_ASSIGN_OR_RETURN(Selection selection,
                        Selection::Parse(exchange.request.body));
  STOA_ASSIGN_OR_RETURN(const Depth depth, exchange.depth());
  STOA_ASSIGN_OR_RETURN(const Info target, exchange.StatTarget());
  if (target.is_folder() && depth == Depth::kInfinity) {
    return Refusal(403, "a folder's PROPFIND needs a Depth of 0 or 1",
                   "<D:propfind-finite-depth/>");
  }
  Listing listing(exchange, std::move(selection));
  Response response = XmlResponse(207, kMultistatusStart);
  STOA_RETURN_IF_ERROR(listing.Start(target, depth, response.body));
  if (listing.done()) return response;

  response.stream = [listing = std::move(listing),
                     unsent = std::exchange(response.body, "")]() mutable
      -> absl::StatusOr<std::string> {
    STOA_RETURN_IF_ERROR(listing.Continue(unsent));
    return std::exchange(unsent, "");
  };
  return response;
}

}  // namespace stoa::fsstore::dav
