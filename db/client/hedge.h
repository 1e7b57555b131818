#pragma once

#include <memory>
#include <optional>

#include "absl/status/status.h"
#include "db/client/client.h"
#include "stoa/timeline.h"

namespace stoa {

absl::Status CheckTimeline(const TimelineOptions& options);

// Stands in for a server in the attempts of one timeline read: sends each to
// one replica, then to the others too, and passes on the first good answer. It
// never waits for meta. For the one thread that has the read.
class Hedge final : private DataService {
 public:
  // One replica, on the server that had it.
  struct Source {
    DataService* server = nullptr;
    RegionId id = 0;  // A ReplicaId.
  };

  Hedge(const Destination& table, const TimelineOptions& options)
      : table_(table), options_(options) {}

  // Returns the route to use for the next attempt on that region.
  const Route& Over(const Route& route);
  // That attempt begins with the next page of an open scanner, and its own
  // request is for the other replicas.
  void Continue(Source holder, ScanRequest next_page);

  // After a good answer: who gave it, and whether it is that next page.
  Source winner() const;
  bool continued() const;

  // Call it when the read ends, while the client is still open.
  void End();

 private:
  class Race;

  void Submit(Call& call) override;

  const Destination table_;
  const TimelineOptions options_;
  Route real_;
  Route stand_in_;
  Source holder_;
  std::optional<ScanRequest> next_page_;
  // Routes have lacked the chosen replica, so the present ones are fresh.
  bool looked_again_ = false;
  std::shared_ptr<Race> race_;
};

}  // namespace stoa
