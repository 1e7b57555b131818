#include "db/client/hedge.h"

#include <algorithm>
#include <bitset>
#include <utility>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "db/base/clock.h"
#include "db/client/close_scanner.h"
#include "stoa/limits.h"

namespace stoa {
namespace {

// Replicas that have failed are asked again while others keep silent.
constexpr absl::Duration kRoundPeriod = absl::Milliseconds(100);
// A page can take half of this without anything being wrong.
constexpr absl::Duration kLeastPageDelay = absl::Seconds(1);

// A read that succeeds does not locate, so routes are renewed by their age:
// that after a replica has failed, and that which lets secondaries be learnt of
// before they are needed.
constexpr absl::Duration kDoubtedRoutesAge = absl::Milliseconds(100);
constexpr absl::Duration kRoutesAge = absl::Seconds(2);

// Counts each server's unanswered legs. A read leaves its losing ones behind,
// so they would pile up at a slow server without bound. They can outlive their
// client, so the process has one count.
class Backlog {
 public:
  static Backlog& Get() {
    static auto* const backlog = new Backlog;
    return *backlog;
  }

  // Counts the leg in any case, and returns whether to send it.
  bool Add(const DataService* server) ABSL_LOCKS_EXCLUDED(mu_) {
    const MutexLock lock(mu_);
    return ++legs_[server] <= kMostLegs;
  }
  void Remove(const DataService* server) ABSL_LOCKS_EXCLUDED(mu_) {
    const MutexLock lock(mu_);
    if (--legs_[server] == 0) legs_.erase(server);
  }

 private:
  static constexpr int kMostLegs = 4096;

  Mutex mu_;
  absl::flat_hash_map<const DataService*, int> legs_ ABSL_GUARDED_BY(mu_);
};

Hedge::Source SourceOf(const Route& route, size_t replica) {
  return {replica == 0 ? route.server : route.secondaries[replica - 1],
          ReplicaId(route.region, replica)};
}

}  // namespace

absl::Status CheckTimeline(const TimelineOptions& options) {
  if (options.hedge_delay < absl::ZeroDuration()) {
    return absl::InvalidArgumentError("the hedge delay must not be negative");
  }
  if (const int replica = options.replica.value_or(0);
      replica < 0 || replica >= limits::kReplicas) {
    return absl::InvalidArgumentError(
        absl::StrCat("there is no replica ", replica, ": they count from 0 to ",
                     limits::kReplicas - 1));
  }
  return absl::OkStatus();
}

// One attempt. The calls that lose can outlive the client, so it uses the
// client only on the client's own threads, or while it has the read.
class Hedge::Race : public std::enable_shared_from_this<Race> {
 public:
  Race(const Hedge& hedge, Call& read)
      : table_(hedge.table_),
        region_(hedge.real_.region),
        start_(hedge.real_.range.start),
        request_(read.request),
        read_(&read),
        widened_(hedge.options_.replica.has_value()) {}

  void Start(Source first, Request request, absl::Duration delay) {
    {
      const MutexLock lock(mu_);
      asked_.set(ReplicaOf(first.id));
      if (!widened_ && delay != absl::InfiniteDuration()) WidenIn(delay);
    }
    Send(first, std::move(request), /*first=*/true);
  }

  // Lets go of the read, if it has timed out.
  void End() {
    Call* read = nullptr;
    {
      const MutexLock lock(mu_);
      std::swap(read, read_);
    }
    if (read != nullptr) read->Finish();
  }

  // Set before the read is finished.
  Source winner;
  bool first_won = false;

 private:
  struct Leg final : Call {
    void Finish() override {
      Backlog::Get().Remove(source.server);
      race->OnReply(*this);
      delete this;
    }

    std::shared_ptr<Race> race;
    Source source;
    bool first = false;
  };

  void Send(Source to, Request request, bool first) {
    auto* const leg = new Leg;
    leg->region = to.id;
    leg->request = std::move(request);
    leg->race = shared_from_this();
    leg->source = to;
    leg->first = first;
    if (Backlog::Get().Add(to.server)) {
      to.server->Submit(*leg);
      return;
    }
    leg->reply = {Outcome::kBusy, absl::ResourceExhaustedError(
                                      "too many reads are unanswered")};
    leg->Finish();
  }

  void OnReply(Leg& leg) ABSL_LOCKS_EXCLUDED(mu_) {
    Call* read = nullptr;
    {
      const MutexLock lock(mu_);
      asked_.reset(ReplicaOf(leg.region));
      if (read_ != nullptr && Decides(leg)) std::swap(read, read_);
    }
    if (read != nullptr) {
      read->reply = std::move(leg.reply);
      read->Finish();
    } else {
      CloseScanner(*leg.source.server, leg.region, leg.reply.scanner);
    }
  }

  // Whether the attempt ends with the leg's reply, which this may replace.
  bool Decides(Leg& leg) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_) {
    // A secondary's error may only come from a schema that is out of date.
    if (leg.reply.outcome == Outcome::kAnswered &&
        (leg.reply.status.ok() || leg.first || ReplicaOf(leg.region) == 0)) {
      winner = leg.source;
      first_won = leg.first;
      return true;
    }
    if (leg.first || ReplicaOf(leg.region) == 0) setback_ = leg.reply;
    if (widened_ && asked_.none()) {
      leg.reply = setback_;
      return true;
    }
    table_.router.RenewIfOlderThan(kDoubtedRoutesAge);
    if (!widened_) WidenIn(absl::ZeroDuration());
    return false;
  }

  // Replaces the round that was planned.
  void WidenIn(absl::Duration delay) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_) {
    table_.client.timer().At(Uptime() + delay,
                             [weak = weak_from_this(), round = ++round_] {
                               if (const auto race = weak.lock())
                                 race->Widen(round);
                             });
  }

  // Asks every replica that is not at work on it already.
  void Widen(uint64_t round) ABSL_LOCKS_EXCLUDED(mu_) {
    std::vector<Source> sources;
    Call* moved = nullptr;
    {
      const MutexLock lock(mu_);
      if (read_ == nullptr || round != round_) return;
      widened_ = true;
      const Route& route = table_.router.Current()->Holding(start_);
      if (route.region != region_) {
        std::swap(moved, read_);
      } else {
        for (size_t i = 0; i <= route.secondaries.size(); ++i) {
          if (!asked_[i]) sources.push_back(SourceOf(route, i));
          asked_.set(i);
        }
        WidenIn(kRoundPeriod);
      }
    }
    for (const Source& source : sources) Send(source, request_, false);
    if (moved == nullptr) return;
    moved->reply = {Outcome::kNotServing,
                    absl::UnavailableError("the region has been replaced")};
    moved->Finish();
  }

  const Destination table_;
  const RegionId region_;
  const std::string start_;
  const Request request_;

  Mutex mu_;
  Call* read_ ABSL_GUARDED_BY(mu_);  // Null once the race is decided.
  bool widened_ ABSL_GUARDED_BY(mu_);
  uint64_t round_ ABSL_GUARDED_BY(mu_) = 0;
  // The replicas that have yet to reply.
  std::bitset<limits::kReplicas> asked_ ABSL_GUARDED_BY(mu_);
  Reply setback_ ABSL_GUARDED_BY(mu_);
};

const Route& Hedge::Over(const Route& route) {
  real_ = route;
  next_page_.reset();
  stand_in_ = {.region = route.region, .server = this};
  return stand_in_;
}

void Hedge::Continue(Source holder, ScanRequest next_page) {
  holder_ = holder;
  next_page_ = std::move(next_page);
}

void Hedge::Submit(Call& call) {
  const size_t replica = options_.replica.value_or(0);
  if (replica > real_.secondaries.size()) {
    call.reply = {
        std::exchange(looked_again_, true) ? Outcome::kAnswered
                                           : Outcome::kNotServing,
        absl::InvalidArgumentError(absl::StrCat(
            "table '", table_.router.table(), "' has no replica ", replica,
            ": its REGION_REPLICATION is ", real_.secondaries.size() + 1))};
    call.Finish();
    return;
  }
  const bool has_vacancy =
      std::ranges::count(real_.secondaries, &NoServer()) > 0;
  table_.router.RenewIfOlderThan(has_vacancy ? kRoutesAge / 8 : kRoutesAge);
  race_ = std::make_shared<Race>(*this, call);
  if (next_page_) {
    race_->Start(holder_, *next_page_,
                 std::max(options_.hedge_delay, kLeastPageDelay));
  } else {
    race_->Start(SourceOf(real_, replica), call.request, options_.hedge_delay);
  }
}

Hedge::Source Hedge::winner() const { return race_->winner; }

bool Hedge::continued() const { return next_page_ && race_->first_won; }

void Hedge::End() {
  if (race_ != nullptr) race_->End();
}

}  // namespace stoa
