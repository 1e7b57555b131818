// Timeline gets. Scans are in row_stream.cc.

#include "stoa/timeline.h"

#include <utility>

#include "db/base/clock.h"
#include "db/base/cork.h"
#include "db/base/latch.h"
#include "db/client/callback_scope.h"
#include "db/client/hedge.h"
#include "db/client/request_checks.h"
#include "db/client/row_call.h"
#include "stoa/status.h"

namespace stoa {
namespace {

class TimelineGet final : public RetryingCall {
 public:
  TimelineGet(const Destination& table, const TimelineOptions& timeline,
              Mode mode, const CallOptions& options, Callback<TimelineRow> done)
      : RetryingCall(table, mode, Uptime() + options.timeout),
        hedge_(table, timeline),
        refusal_(CheckTimeline(timeline)),
        options_(options),
        done_(std::move(done)) {}

  void Read(std::string row, CellSpec cells) {
    refusal_.Update(CheckGet(row, cells, options_));
    SetRequest(*this, std::move(row), std::move(cells));
    Start(refusal_);
  }

 private:
  const Route& Aim(const RouteList& routes) override {
    return hedge_.Over(routes.Holding(std::get<GetRequest>(request).row));
  }

  void Deliver(Reply& result) override {
    hedge_.End();
    std::exchange(done_, nullptr)(Decode(result));
  }

  absl::StatusOr<TimelineRow> Decode(Reply& result) const {
    STOA_ASSIGN_OR_RETURN(std::optional<Row> row, ToRow(result));
    return TimelineRow{std::move(row),
                       static_cast<int>(ReplicaOf(hedge_.winner().id)),
                       result.staleness};
  }

  Hedge hedge_;
  absl::Status refusal_;
  const CallOptions options_;
  Callback<TimelineRow> done_;
};

}  // namespace

absl::StatusOr<TimelineRow> TimelineReader::Get(std::string row, CellSpec cells,
                                                CallOptions options) const {
  STOA_RETURN_IF_ERROR(CheckMayBlock());
  absl::StatusOr<TimelineRow> result;
  Latch delivered;
  (new TimelineGet(*table_, options_, Mode::kBlocking, options,
                   [&](absl::StatusOr<TimelineRow> found) {
                     result = std::move(found);
                     delivered.CountDown();
                   }))
      ->Read(std::move(row), std::move(cells));
  Cork::Release();
  delivered.Wait();
  return result;
}

void TimelineReader::GetAsync(std::string row, CellSpec cells,
                              Callback<TimelineRow> done,
                              CallOptions options) const {
  (new TimelineGet(*table_, options_, Mode::kAsync, options, std::move(done)))
      ->Read(std::move(row), std::move(cells));
}

}  // namespace stoa
