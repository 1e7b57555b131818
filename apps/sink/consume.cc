#include "apps/sink/consume.h"

#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "apps/shutdown.h"
#include "apps/sink/shift.h"
#include "stoa/log.h"
#include "stoa/metrics.h"
#include "stoa/status.h"

namespace stoa::apps::sink {
namespace {

constexpr absl::Duration kRetryWait = absl::Seconds(1);
constexpr absl::Duration kIdlePollWait = absl::Milliseconds(50);

bool MayPass(const absl::Status& failure) {
  return absl::IsUnavailable(failure) || absl::IsDeadlineExceeded(failure) ||
         absl::IsResourceExhausted(failure);
}

class Gauges {
 public:
  explicit Gauges(const std::string& table)
      : labels_({{"table", table}}),
        counted_(Records("counted")),
        ignored_(Records("ignored")),
        rejected_(Records("rejected")) {}

  void OnCommit(const Shift& shift, absl::Duration took) const {
    commits_.Observe(took);
    lag_.Set(static_cast<double>(shift.lag()));
    partitions_.Set(static_cast<double>(shift.partitions()));
    stopped_.Set(static_cast<double>(shift.Stops().size()));
  }

  void SetTotals(const Totals& totals) {
    counted_.Add(static_cast<double>(totals.counted - shown_.counted));
    ignored_.Add(static_cast<double>(totals.ignored - shown_.ignored));
    rejected_.Add(static_cast<double>(totals.rejected - shown_.rejected));
    shown_ = totals;
  }

  void OnRetry() const { retries_.Add(); }

 private:
  metrics::Counter Records(const std::string& outcome) const {
    metrics::Labels labels = labels_;
    labels["outcome"] = outcome;
    return {"stoa_sink_records_total", "Kafka records committed", labels};
  }

  const metrics::Labels labels_;
  const metrics::Counter counted_;
  const metrics::Counter ignored_;
  const metrics::Counter rejected_;
  const metrics::Counter retries_{"stoa_sink_retries_total",
                                  "Waits for the database or Kafka", labels_};
  const metrics::Histogram commits_{"stoa_sink_commit_seconds",
                                    "The time to commit a batch", labels_};
  const metrics::Gauge lag_{"stoa_sink_lag_offsets",
                            "Offsets that this consumer has yet to read",
                            labels_};
  const metrics::Gauge partitions_{
      "stoa_sink_partitions", "Partitions that this consumer has", labels_};
  const metrics::Gauge stopped_{"stoa_sink_stopped_partitions",
                                "Those of them that are stopped", labels_};
  Totals shown_;
};

// Works one shift after another.
class Consumer {
 public:
  explicit Consumer(Shift::Context& context)
      : context_(context), gauges_(context.store.rows.name()) {}

  absl::Status Run() {
    while (!done_ && !StopRequested()) {
      absl::Status worked = context_.kafka.assignment() ? WorkShift() : Idle();
      if (worked.ok()) continue;
      worked = context_.store.Explain(worked);
      if (absl::IsAborted(worked)) {  // Its former or next owner was first.
        Log(LogLevel::kInfo, "another consumer has read the same records");
      } else if (MayPass(worked)) {
        STOA_RETURN_IF_ERROR(WaitAfter(worked));
      } else {
        return worked;
      }
    }
    return absl::OkStatus();
  }

 private:
  absl::Status WorkShift() {
    Shift shift(context_);
    STOA_RETURN_IF_ERROR(shift.Start());
    while (!shift.over()) {
      STOA_RETURN_IF_ERROR(shift.Read());
      const bool stop = StopRequested();
      const bool last =
          stop || (context_.options.until_caught_up && shift.caught_up());
      if (last || shift.commit_is_due()) STOA_RETURN_IF_ERROR(Commit(shift));
      if (last && !shift.over()) return Finish(shift, stop);
    }
    return absl::OkStatus();
  }

  absl::Status Commit(Shift& shift) {
    const absl::Time began = absl::Now();
    absl::Status committed = shift.Commit();
    gauges_.SetTotals(context_.summary.totals);
    if (committed.ok()) gauges_.OnCommit(shift, absl::Now() - began);
    return committed;
  }

  absl::Status Finish(Shift& shift, bool stop) {
    done_ = true;
    shift.PublishOffsets();
    STOA_RETURN_IF_ERROR(shift.CheckOptionsWork());
    const std::vector<std::string> stops = shift.Stops();
    if (stop || stops.empty()) return absl::OkStatus();
    return absl::FailedPreconditionError(absl::StrJoin(stops, "; "));
  }

  // Keeps the consumer in its group.
  absl::Status Idle() { return context_.kafka.Poll(kIdlePollWait).status(); }

  // Holds no records meanwhile: Kafka has them.
  absl::Status WaitAfter(const absl::Status& failure) {
    Log(LogLevel::kWarning, "%s; trying again", failure.message());
    gauges_.OnRetry();
    context_.batch.Clear();
    context_.kafka.ReadFrom({}).IgnoreError();
    for (const absl::Time until = absl::Now() + kRetryWait;
         absl::Now() < until && !StopRequested();) {
      if (absl::Status idle = Idle(); !MayPass(idle))
        STOA_RETURN_IF_ERROR(idle);
    }
    return absl::OkStatus();
  }

  Shift::Context& context_;
  Gauges gauges_;
  bool done_ = false;
};

}  // namespace

absl::StatusOr<Summary> Consume(const Store& store, Decoder decoder,
                                const ConsumeOptions& options) {
  if (options.topics.empty()) {
    return absl::InvalidArgumentError("there is no topic to read");
  }
  // Consumers of two data sets in one group would each see half the records.
  const std::string group =
      options.group.empty() ? "stoa-" + store.id : options.group;
  STOA_ASSIGN_OR_RETURN(
      const std::unique_ptr<KafkaClient> kafka,
      KafkaClient::Connect(options.brokers, group, options.settings));
  STOA_ASSIGN_OR_RETURN(Probe probe, Probe::Connect(options, group));
  STOA_RETURN_IF_ERROR(kafka->Subscribe(options.topics));
  Batch batch(store, std::move(decoder), options.preaggregate);
  Shift::Context context = {store, options, *kafka, probe, batch};
  STOA_RETURN_IF_ERROR(Consumer(context).Run());
  return context.summary;
}

}  // namespace stoa::apps::sink
