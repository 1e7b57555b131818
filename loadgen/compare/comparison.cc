#include "loadgen/compare/comparison.h"

#include <algorithm>
#include <array>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "loadgen/compare/side.h"
#include "loadgen/workload/driver.h"
#include "stoa/status.h"

namespace stoa::loadgen {
namespace {

class Comparison {
 public:
  Comparison(const Peer& peer, const Terms& terms)
      : peer_(peer), terms_(terms), next_seed_(terms.seed) {}

  absl::StatusOr<std::vector<Result>> Run() {
    STOA_RETURN_IF_ERROR(Start("stoa", peer_.start_stoa, stoa_side_));
    STOA_RETURN_IF_ERROR(Start(peer_.name, peer_.start_peer, peer_side_));
    // All of the warm-up comes first: the contests share most of their code,
    // and the first must not meet a colder peer than the last.
    for (const Contest& contest : peer_.contests) {
      STOA_RETURN_IF_ERROR(WithContext(Prepare(contest), contest.workload));
    }
    std::vector<Result> results;
    for (const Contest& contest : peer_.contests) {
      absl::StatusOr<Result> result = Hold(contest);
      STOA_RETURN_IF_ERROR(WithContext(result.status(), contest.workload));
      results.push_back(*std::move(result));
    }
    return results;
  }

 private:
  absl::Status Start(absl::string_view name, Peer::Start start,
                     Side& side) const {
    Announce("starting", name);
    STOA_RETURN_IF_ERROR(side.MakeFolder(terms_.folder));
    return start(side, terms_.memory.bytes);
  }

  absl::StatusOr<Workload> WorkloadOf(const Contest& contest) const {
    STOA_ASSIGN_OR_RETURN(Workload workload, FindWorkload(contest.workload));
    int64_t& records = workload.dataset.records;
    // One row is the point of a hot row, at any scale.
    if (records > 1) {
      records = std::max<int64_t>(records * terms_.records / kCells.records, 1);
    }
    return workload;
  }

  absl::Status AskBoth(Request::Step step, const Workload& workload) {
    STOA_RETURN_IF_ERROR(stoa_side_.Ask({step, workload}).status());
    return peer_side_.Ask({step, workload}).status();
  }

  absl::Status Prepare(const Contest& contest) {
    Announce("preparing", contest.workload);
    STOA_ASSIGN_OR_RETURN(const Workload workload, WorkloadOf(contest));
    STOA_RETURN_IF_ERROR(AskBoth(Request::Step::kLoad, workload));
    if (peer_.warm_up_seconds == 0) return absl::OkStatus();
    // The warm-up has to take the paths that the rounds will take.
    STOA_RETURN_IF_ERROR(
        peer_side_.Ask({Request::Step::kSettle, workload}).status());
    const double seconds =
        peer_.warm_up_seconds /
        static_cast<double>(peer_.contests.size() * contest.peer.size());
    return Trial(peer_side_, workload, contest.peer, seconds).status();
  }

  // Runs each of `choices` for `seconds`, and returns the fastest.
  absl::StatusOr<Callers> Trial(Side& side, const Workload& workload,
                                const std::vector<Callers>& choices,
                                double seconds) {
    Callers fastest;
    double top_rate = -1;
    for (const Callers& callers : choices) {
      const Round round = {callers, seconds, next_seed_++};
      STOA_ASSIGN_OR_RETURN(const double rate,
                            side.Ask({Request::Step::kRun, workload, round}));
      if (rate > top_rate) {
        top_rate = rate;
        fastest = callers;
      }
    }
    return fastest;
  }

  absl::StatusOr<Result> Hold(const Contest& contest) {
    Announce("measuring", contest.workload);
    STOA_ASSIGN_OR_RETURN(const Workload workload, WorkloadOf(contest));
    STOA_RETURN_IF_ERROR(AskBoth(Request::Step::kSettle, workload));
    Result result = {workload};
    STOA_ASSIGN_OR_RETURN(
        result.stoa.callers,
        Trial(stoa_side_, workload, {contest.stoa}, terms_.seconds));
    STOA_ASSIGN_OR_RETURN(
        result.peer.callers,
        Trial(peer_side_, workload, contest.peer, terms_.seconds));
    std::array turns = {std::pair(&stoa_side_, &result.stoa),
                        std::pair(&peer_side_, &result.peer)};
    for (int round = 0; round < terms_.rounds; ++round, ++next_seed_) {
      for (const auto& [side, score] : turns) {
        STOA_ASSIGN_OR_RETURN(
            const double rate,
            side->Ask({Request::Step::kRun,
                       workload,
                       {score->callers, terms_.seconds, next_seed_}}));
        score->rates.push_back(rate);
      }
      std::ranges::reverse(turns);
    }
    return result;
  }

  const Peer& peer_;
  const Terms& terms_;
  uint64_t next_seed_;
  Side stoa_side_;
  Side peer_side_;
};

}  // namespace

void Announce(absl::string_view step, absl::string_view subject) {
  std::cerr << absl::StrCat(step, " ", subject, "\n");
}

absl::StatusOr<std::vector<Result>> Compare(const Peer& peer,
                                            const Terms& terms) {
  std::vector<Result> results;
  for (auto next = peer.contests.begin(); next != peer.contests.end();) {
    const auto hold = next->hold;
    Peer part = peer;
    part.contests.clear();
    while (next != peer.contests.end() && next->hold == hold) {
      part.contests.push_back(*next++);
    }
    STOA_ASSIGN_OR_RETURN(
        const std::vector<Result> held,
        hold != nullptr ? hold(part, terms) : Comparison(part, terms).Run());
    results.insert(results.end(), held.begin(), held.end());
  }
  return results;
}

}  // namespace stoa::loadgen
