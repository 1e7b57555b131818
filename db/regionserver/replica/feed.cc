#include "db/regionserver/replica/feed.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>

#include "db/base/clock.h"
#include "db/base/cork.h"
#include "db/regionserver/replica/update.h"

namespace stoa {
namespace {

// An answer without news still tells a secondary that it is up to date.
constexpr absl::Duration kHeartbeat = absl::Milliseconds(150);

// Shared, since a region can have one feed after another in one epoch.
std::atomic<uint64_t> file_sets_made = 0;

void Refuse(Call* call, absl::string_view why) {
  if (call == nullptr) return;
  call->reply = {Outcome::kNotServing, absl::UnavailableError(why)};
  Cork::Defer([call] { call->Finish(); });
}

// Whether a further file would come close to slowing the region's writers.
bool IsCrowded(const RegionView& view, const Tuning& tuning) {
  return std::ranges::any_of(view.stores, [&](const Store& store) {
    return std::ssize(store.files) + 1 >= tuning.blocking_files;
  });
}

}  // namespace

Feed::Feed(Shared& shared, std::shared_ptr<HostedRegion> hosted)
    : shared_(shared),
      hosted_(std::move(hosted)),
      writes_(std::make_shared<RecentWrites>(shared.memory)) {
  hosted_->region().writer().SetTap(writes_);
}

// Here and below, the Cork keeps calls from finishing under the lock.
void Feed::Admit(const std::vector<ServerId>& secondaries) {
  const Cork cork;
  const MutexLock lock(mu_);
  RefreshFiles();
  std::erase_if(followers_, [&](const auto& entry) {
    if (std::ranges::count(secondaries, entry.first, &ServerId::name) > 0) {
      return false;
    }
    Refuse(entry.second.waiting, "the secondary has been replaced");
    return true;
  });
  for (const ServerId& server : secondaries) {
    if (server.name.empty()) continue;
    followers_.try_emplace(server.name, Follower{.inherited = files_});
  }
}

void Feed::Submit(Call& call) {
  const auto& request = std::get<FollowRequest>(call.request);
  const Cork cork;
  const MutexLock lock(mu_);
  const auto found = followers_.find(request.server);
  if (closed_ || found == followers_.end()) {
    Refuse(&call, "the primary does not know of this secondary");
    return;
  }
  Follower& follower = found->second;
  Refuse(std::exchange(follower.waiting, &call), "a later call has come");
  follower.waiting_since = Uptime();
  NoteProgress(request, follower);
  ServeSoon();
}

void Feed::NoteProgress(const FollowRequest& request,
                        Follower& follower) const {
  if (request.epoch != hosted_->identity().epoch) {
    follower.position = 0;
    return;
  }
  follower.position = request.position;
  follower.inherited = nullptr;
  std::vector<Pin>& pins = follower.in_use;
  if (follower.last_sent != nullptr &&
      (pins.empty() || pins.back() != follower.last_sent)) {
    pins.push_back(follower.last_sent);
  }
  std::erase_if(pins, [&](const Pin& pin) {
    return std::ranges::count(request.file_versions, pin->version) == 0;
  });
}

void Feed::Serve() {
  const Cork cork;
  const MutexLock lock(mu_);
  if (closed_) return;
  writes_->WakeOnce([this] { ServeSoon(); });
  // In this order: the writes that were acknowledged by `now` are visible, the
  // schema covers them, and no other server can have taken later ones.
  const absl::Duration now = Uptime();
  const Sequence visible = hosted_->region().writer().read_point();
  RefreshFiles();
  const bool is_primary = hosted_->serving() && shared_.server.HoldsLease();

  Sequence fetched = visible;
  for (auto& [name, follower] : followers_) {
    fetched = std::min(fetched, follower.position);
    if (follower.waiting == nullptr) continue;
    if (!is_primary) {
      Refuse(std::exchange(follower.waiting, nullptr),
             "the primary has stopped serving");
    } else if (Answer(follower, now, visible)) {
      Cork::Defer([call = std::exchange(follower.waiting, nullptr)] {
        call->Finish();
      });
    }
  }
  // A secondary that is further behind skips ahead with the files.
  writes_->ForgetUpTo(std::max(fetched, files_->flushed));
}

void Feed::RefreshFiles() {
  const std::shared_ptr<const RegionView> view = hosted_->region().view();
  if (view_seen_.lock() == view) return;
  view_seen_ = view;
  FileSet now{.schema = view->schema, .flushed = view->flushed};
  for (const Store& store : view->stores) {
    now.files.insert(now.files.end(), store.files.begin(), store.files.end());
  }
  if (files_ == nullptr || now.schema != files_->schema ||
      now.flushed != files_->flushed || now.files != files_->files) {
    now.version = ++file_sets_made;
    files_ = std::make_shared<const FileSet>(std::move(now));
  }
}

bool Feed::Answer(Follower& follower, absl::Duration now, Sequence visible) {
  const auto& request = std::get<FollowRequest>(follower.waiting->request);
  ReplicaUpdate update{.epoch = hosted_->identity().epoch,
                       .visible = visible,
                       .held = now - follower.waiting_since};
  const Sequence after = std::max(follower.position, files_->flushed);
  const std::optional<RecentWrites::Records> records =
      writes_->Read(after, request.has_room ? visible : after);
  const bool has_files = request.epoch == update.epoch &&
                         !request.file_versions.empty() &&
                         request.file_versions.back() == files_->version;
  if (!records ||
      (request.wants_flush && has_files && files_->flushed < visible)) {
    FlushSoon();
  }
  if (records) {
    for (const auto& record : *records) update.writes.emplace_back(*record);
  }
  if (has_files && update.writes.empty() && update.held < kHeartbeat) {
    return false;
  }

  std::string table;
  std::string manifest;
  if (!has_files) {
    Manifest listed{.flushed = files_->flushed};
    for (const auto& file : files_->files) listed.files.push_back(file->entry);
    update.files_version = files_->version;
    update.table = table = TableRecord{*files_->schema}.Encode();
    update.manifest = manifest = listed.Encode();
    follower.last_sent = files_;
  }
  follower.waiting->reply.cells = update.Encode();
  return true;
}

void Feed::ServeSoon() {
  shared_.senders.Run([self = shared_from_this()] { self->Serve(); });
}

void Feed::FlushSoon() {
  const Tuning& tuning = shared_.server.tuning;
  if (Uptime() < next_flush_ || IsCrowded(*hosted_->region().view(), tuning)) {
    return;
  }
  next_flush_ = absl::InfiniteDuration();
  shared_.flushers.Run([this, self = shared_from_this(), &tuning] {
    // If it fails, the maintenance tries again and says why.
    if (hosted_->serving()) hosted_->region().flusher().Flush().IgnoreError();
    {
      const MutexLock lock(mu_);
      next_flush_ = Uptime() + tuning.maintenance_period;
    }
    Serve();
  });
}

void Feed::Close() {
  const Cork cork;
  const MutexLock lock(mu_);
  closed_ = true;
  hosted_->region().writer().SetTap(nullptr);
  writes_->WakeOnce(nullptr);
  for (const auto& [name, follower] : std::exchange(followers_, {})) {
    Refuse(follower.waiting, "the primary has stopped serving");
  }
}

}  // namespace stoa
