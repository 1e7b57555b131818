#include "loadgen/compare/ad_rig.h"

#include <algorithm>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "apps/shutdown.h"
#include "loadgen/compare/peers.h"
#include "stoa/status.h"

namespace stoa::loadgen {
namespace {

constexpr int kClickPercent = 4;
constexpr absl::Duration kMemoryCheckPeriod = absl::Milliseconds(20);

void WriteEvent(absl::string_view campaign, bool click, int64_t time_ms,
                int64_t user, std::string& text) {
  text.clear();
  absl::StrAppend(&text, R"({"campaign":")", campaign, R"(","type":")",
                  click ? "click" : "impression", R"(","time":)", time_ms,
                  R"(,"user":")", absl::Hex(user, absl::kZeroPad16),
                  R"(","site":"news.example.com","country":"DE","slot":)",
                  user % 10, "}");
}

}  // namespace

void AdStream::Write(int64_t number, Random& random, std::string& text) const {
  const int64_t span_ms = absl::ToInt64Milliseconds(absl::Hours(hours));
  const int64_t after_ms =
      shuffled ? random.Below(span_ms)
               : static_cast<int64_t>(absl::int128(number) * span_ms / events);
  const std::string campaign =
      absl::StrCat("campaign-", random.Below(campaigns));
  const bool click = random.Below(100) < kClickPercent;
  WriteEvent(campaign, click, absl::ToUnixMillis(kAdStart) + after_ms,
             random.Below(int64_t{1} << 60), text);
}

std::string AdEventOf(absl::string_view campaign) {
  std::string text;
  WriteEvent(campaign, /*click=*/false, absl::ToUnixMillis(kAdStart), 0, text);
  return text;
}

absl::Status AdRig::Start(const std::string& folder, int64_t memory_bytes) {
  STOA_RETURN_IF_ERROR(kafka_.MakeFolder(folder));
  STOA_ASSIGN_OR_RETURN(
      auto kafka,
      kafka_.StartServer({PeersScript(), "run", "kafka", kafka_.folder()}));
  brokers_ = kafka["kafka"];
  STOA_ASSIGN_OR_RETURN(producer_, Producer::Connect(brokers_, kAdTopic));
  STOA_RETURN_IF_ERROR(stoa_.MakeFolder(folder));
  STOA_ASSIGN_OR_RETURN(address_, StartStoa(stoa_, memory_bytes));
  STOA_ASSIGN_OR_RETURN(database_, Open(address_));
  return absl::OkStatus();
}

absl::Status AdRig::Fill(const AdStream& stream) {
  Random random(1);
  std::string event;
  for (int64_t i = 0; i < stream.events; ++i) {
    if (apps::StopRequested()) return absl::CancelledError("interrupted");
    stream.Write(i, random, event);
    STOA_RETURN_IF_ERROR(producer_->Send(event));
  }
  events_ += stream.events;
  return producer_->Flush();
}

absl::StatusOr<apps::Subprocess> AdRig::StartConsumer(
    const std::string& data_set,
    const std::vector<std::string>& options) const {
  std::vector<std::string> command = {Beside("adaggregator"),
                                      "consume",
                                      "--db",
                                      address_,
                                      "--table",
                                      data_set,
                                      "--brokers",
                                      brokers_,
                                      "--topic",
                                      kAdTopic};
  command.insert(command.end(), options.begin(), options.end());
  return apps::Subprocess::Start(command);
}

absl::StatusOr<AdRig::Drained> AdRig::Drain(
    const std::vector<std::string>& options) {
  const std::string data_set = absl::StrCat("drain", ++drains_);
  std::vector<std::string> until_caught_up = options;
  until_caught_up.emplace_back("--until-caught-up");
  Drained drained;
  const absl::Time start = absl::Now();
  STOA_ASSIGN_OR_RETURN(apps::Subprocess consumer,
                        StartConsumer(data_set, until_caught_up));
  while (consumer.running()) {
    if (apps::WaitForStop(kMemoryCheckPeriod)) {
      return absl::CancelledError("interrupted");
    }
    drained.peak_bytes =
        std::max(drained.peak_bytes, PeakResidentBytes(consumer));
  }
  drained.rate =
      static_cast<double>(events_) / absl::ToDoubleSeconds(absl::Now() - start);
  STOA_ASSIGN_OR_RETURN(const apps::Finished ended, consumer.Wait());
  if (ended.exit_code != 0) return absl::InternalError(ended.err);
  STOA_RETURN_IF_ERROR(CheckTotal(data_set, events_));
  return drained;
}

absl::Status AdRig::CheckTotal(const std::string& data_set,
                               int64_t events) const {
  STOA_ASSIGN_OR_RETURN(const Table hours,
                        database_->OpenTable(data_set + "_hours"));
  STOA_ASSIGN_OR_RETURN(
      const Totals totals,
      hours.Aggregate(AggregateKind::kCounters, {.columns = {{"count"}}}));
  if (totals.sum == events) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat("the counters add up to ",
                                          static_cast<int64_t>(totals.sum),
                                          ", not ", events));
}

int64_t PeakResidentBytes(const apps::Subprocess& process) {
  std::ifstream status(absl::StrCat("/proc/", process.pid(), "/status"));
  int64_t kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kilobytes;
  }
  return kilobytes << 10;
}

}  // namespace stoa::loadgen
