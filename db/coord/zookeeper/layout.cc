#include "db/coord/zookeeper/layout.h"

#include <algorithm>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "stoa/status.h"

namespace stoa::zk {
namespace {

constexpr char kLeaseField[] = " lease_ms=";

size_t FieldCount(absl::string_view folder) {
  if (folder == kMasters) return 3;
  return folder == kDraining ? 1 : 2;
}

}  // namespace

std::string PathOf(absl::string_view folder,
                   std::initializer_list<absl::string_view> fields) {
  const auto escape = [](std::string* to, absl::string_view field) {
    *to +=
        absl::StrReplaceAll(field, {{"%", "%25"}, {"/", "%2F"}, {"@", "%40"}});
  };
  return absl::StrCat(folder, "/", absl::StrJoin(fields, "@", escape));
}

std::vector<Child> ChildrenOf(absl::string_view folder, const Znode& listing) {
  std::vector<Child> children;
  for (const std::string& name : listing.children) {
    std::vector<std::string> fields = absl::StrSplit(name, '@');
    if (fields.size() != FieldCount(folder)) continue;
    for (std::string& field : fields) {
      absl::StrReplaceAll({{"%25", "%"}, {"%2F", "/"}, {"%40", "@"}}, &field);
    }
    children.push_back({absl::StrCat(folder, "/", name), std::move(fields)});
  }
  return children;
}

std::vector<Child> QueueOf(const Znode& listing) {
  std::vector<Child> queue = ChildrenOf(kMasters, listing);
  // ZooKeeper pads the numbers with zeros.
  std::ranges::sort(queue, {}, [](const Child& one) { return one.fields[2]; });
  return queue;
}

std::string EncodeLease(absl::Duration length) {
  return absl::StrCat(
      kFormat, kLeaseField,
      absl::ToInt64Milliseconds(absl::Ceil(length, absl::Milliseconds(1))));
}

absl::Duration DecodeLease(absl::string_view data) {
  uint32_t millis = 0;
  if (!absl::ConsumePrefix(&data, kFormat) ||
      !absl::ConsumePrefix(&data, kLeaseField) ||
      !absl::SimpleAtoi(data, &millis)) {
    return kLongestLease;
  }
  return std::min(absl::Milliseconds(millis), kLongestLease);
}

absl::Status CheckLayout(Znodes& znodes) {
  const absl::StatusOr<Znode> servers = znodes.Get(kServers);
  if (absl::IsNotFound(servers.status())) {
    return absl::NotFoundError(
        "no Stoa cluster has started there; check the znode, or start a "
        "master");
  }
  STOA_RETURN_IF_ERROR(servers.status());
  if (servers->data == kFormat) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrFormat(
      "its child '%s' has the format '%s', and this version of Stoa knows only "
      "'%s'; use another znode",
      kServers, absl::CHexEscape(servers->data.substr(0, 40)), kFormat));
}

absl::Status EnsureLayout(Znodes& znodes) {
  if (absl::Status found = CheckLayout(znodes); !absl::IsNotFound(found)) {
    STOA_RETURN_IF_ERROR(found);
  }
  // An empty base may have been made for us, with rules that we cannot change.
  if (const auto base = znodes.List(""); base.ok() && base->children.empty()) {
    znodes.Claim("").IgnoreError();
  }
  // kServers is last: a client that finds it finds the others.
  for (const char* folder : {kDraining, kMeta, kMasters, kStopped, kServers}) {
    // One that someone else made in advance would be open to its maker.
    const absl::Status claimed = znodes.Claim(folder);
    if (claimed.ok()) continue;
    if (absl::IsPermissionDenied(claimed)) {
      return absl::PermissionDeniedError(
          "it belongs to a cluster with another root; check --root, or use "
          "another znode");
    }
    const auto create = [&] {
      return znodes.Ensure(folder, kFormat, Znodes::Kind::kPersistent);
    };
    absl::Status created = create();
    if (absl::IsNotFound(created)) {
      STOA_RETURN_IF_ERROR(znodes.EnsureBase());
      created = create();
    }
    STOA_RETURN_IF_ERROR(created);
  }
  return absl::OkStatus();
}

}  // namespace stoa::zk
