#include "db/coord/zookeeper/observer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "stoa/status.h"

namespace stoa::zk {
namespace {

// Past kMostMarks children of kStopped, all but the newest kMarksKept go.
constexpr size_t kMostMarks = 1024;
constexpr size_t kMarksKept = 960;

}  // namespace

absl::Status Observer::Refresh(const Patience& patience) {
  Znodes znodes(link_.session(), patience);
  absl::Status status = Update(znodes);
  if (absl::IsNotFound(status)) {
    connection_ = 0;
    // Servers bring the folders back. A client can only wait for that.
    if (role_ == Role::kClient && !listings_[kServers].children.empty()) {
      listings_.clear();
      Publish();
    }
  }
  return status;
}

absl::Status Observer::Update(Znodes& znodes) {
  const uint64_t connection = znodes.session().state().connection;
  if (connection == 0) return absl::UnavailableError("no answer");
  if (connection != connection_) {
    STOA_RETURN_IF_ERROR(StartOver(znodes));
    connection_ = connection;
  }

  // The write also proves that ZooKeeper works, and brings our reads up to
  // date.
  const std::vector<std::string> due = stops_.Due(Lease::Now());
  for (const std::string& name : due) {
    STOA_RETURN_IF_ERROR(znodes.Ensure(PathOf(kStopped, {name, kBarred}),
                                       kFormat, Znodes::Kind::kPersistent));
    stale_.insert(kServers);
  }
  STOA_RETURN_IF_ERROR(ListStaleFolders(znodes));
  if (role_ != Role::kMaster) return absl::OkStatus();

  if (stops_.Settle(due, left_, Lease::Now())) link_.ReportChange();
  STOA_RETURN_IF_ERROR(WatchRenewals(znodes));
  for (; !latecomers_.empty(); latecomers_.pop_back()) {
    STOA_RETURN_IF_ERROR(znodes.Remove(latecomers_.back()));
  }
  return TrimMarks(znodes);
}

absl::Status Observer::StartOver(Znodes& znodes) {
  STOA_RETURN_IF_ERROR(znodes.Sync());
  stale_ = {kServers, kMeta, kMasters};
  if (role_ == Role::kClient) return CheckLayout(znodes);
  stale_.insert(kDraining);
  if (role_ == Role::kMaster) stale_.insert(kStopped);
  return EnsureLayout(znodes);
}

void Observer::TakeEvents(Session& session) {
  for (const auto& [path, event] : session.TakeEvents()) {
    if (listings_.contains(path)) {
      stale_.insert(path);
    } else {
      stops_.SawEvent(path, event);
    }
  }
}

absl::Status Observer::ListStaleFolders(Znodes& znodes) {
  TakeEvents(znodes.session());
  if (stale_.empty()) return absl::OkStatus();
  // Nothing is kept of a round that fails, so the tracker and the view agree.
  std::map<std::string, Znode> fresh;
  for (const std::string& folder : stale_) {
    listings_.try_emplace(folder);
    STOA_ASSIGN_OR_RETURN(fresh[folder],
                          znodes.List(folder, Znodes::Watch::kYes));
  }
  stale_.clear();
  TakeEvents(znodes.session());  // They say how the missing servers went.

  for (auto& [folder, listing] : fresh) {
    if (folder == kServers && role_ == Role::kMaster) {
      stops_.SawListing(listing, Lease::Now());
    } else if (folder == kStopped) {
      left_.clear();
      for (const Child& mark : ChildrenOf(kStopped, listing)) {
        if (mark.fields[1] == kLeft) left_.insert(mark.fields[0]);
      }
    }
    listings_[folder] = std::move(listing);
  }
  Publish();
  return absl::OkStatus();
}

void Observer::Publish() {
  std::map<std::string, LiveServer> live;
  latecomers_.clear();
  for (const Child& child : ChildrenOf(kServers, listings_[kServers])) {
    const std::string& name = child.fields[0];
    if (stops_.HasStopped(name)) {
      latecomers_.push_back(child.path);
    } else {
      live[name].id = {name, child.fields[1]};
    }
  }
  for (const Child& child : ChildrenOf(kDraining, listings_[kDraining])) {
    const auto server = live.find(child.fields[0]);
    if (server != live.end()) server->second.draining = true;
  }
  std::pair<uint64_t, std::string> meta;
  for (const Child& child : ChildrenOf(kMeta, listings_[kMeta])) {
    const auto server = live.find(child.fields[0]);
    uint64_t epoch = 0;
    if (server != live.end() && absl::SimpleAtoi(child.fields[1], &epoch)) {
      meta = std::max(meta, {epoch, server->second.id.address});
    }
  }
  const std::vector<Child> queue = QueueOf(listings_[kMasters]);

  const MutexLock lock(mu_);
  servers_.clear();
  for (auto& [name, server] : live) servers_.push_back(std::move(server));
  master_address_ = queue.empty() ? "" : queue[0].fields[0];
  meta_address_ = meta.second;
  link_.ReportChange();
}

absl::Status Observer::WatchRenewals(Znodes& znodes) {
  for (const std::string& path : stops_.Unwatched(connection_)) {
    const absl::StatusOr<Znode> server = znodes.Get(path, Znodes::Watch::kYes);
    if (absl::IsNotFound(server.status())) continue;  // The listing will tell.
    STOA_RETURN_IF_ERROR(server.status());
    stops_.SawServer(path, *server, Lease::Now());
  }
  return absl::OkStatus();
}

absl::Status Observer::TrimMarks(Znodes& znodes) {
  const std::vector<std::string>& names = listings_[kStopped].children;
  if (old_marks_.empty() && names.size() > kMostMarks) {
    std::multimap<Znode::Birth, std::string> by_age;
    for (const std::string& name : names) {
      std::string path = absl::StrCat(kStopped, "/", name);
      const absl::StatusOr<Znode> mark = znodes.Get(path);
      if (absl::IsNotFound(mark.status())) continue;
      STOA_RETURN_IF_ERROR(mark.status());
      by_age.emplace(mark->birth, std::move(path));
    }
    for (; by_age.size() > kMarksKept; by_age.erase(by_age.begin())) {
      old_marks_.push_back(by_age.begin()->second);
    }
  }
  // One a round, so that a server's stop never waits behind many writes.
  if (!old_marks_.empty()) {
    STOA_RETURN_IF_ERROR(znodes.Remove(old_marks_.back()));
    old_marks_.pop_back();
  }
  return absl::OkStatus();
}

std::vector<LiveServer> Observer::LiveServers() const {
  const MutexLock lock(mu_);
  return servers_;
}

std::string Observer::MasterAddress() const {
  const MutexLock lock(mu_);
  return master_address_;
}

std::string Observer::MetaAddress() const {
  const MutexLock lock(mu_);
  return meta_address_;
}

bool Observer::HasStopped(const std::string& server_name) {
  return role_ == Role::kMaster && stops_.Ask(server_name, Lease::Now());
}

}  // namespace stoa::zk
