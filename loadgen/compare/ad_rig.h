#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "apps/subprocess.h"
#include "loadgen/compare/side.h"
#include "loadgen/events/producer.h"
#include "loadgen/workload/random.h"
#include "stoa/database.h"

namespace stoa::loadgen {

inline constexpr char kAdTopic[] = "ads";

// JSON events of about 150 bytes, of which 4% are clicks.
struct AdStream {
  // The event with that number, in `text`.
  void Write(int64_t number, Random& random, std::string& text) const;

  int64_t events = 5'000'000;
  int64_t campaigns = 1000;  // Each as likely as any other.
  int hours = 3;             // The events' times span these,
  bool shuffled = false;     // in order unless this is set.
};

// An impression whose hour starts at kAdStart.
std::string AdEventOf(absl::string_view campaign);
inline constexpr absl::Time kAdStart = absl::FromUnixSeconds(1'704'067'200);

// A real Kafka broker with a topic of four partitions, and a `stoa start`.
class AdRig {
 public:
  // What one run of `adaggregator consume --until-caught-up` took.
  struct Drained {
    double rate = 0;  // Events a second, from its start to its end.
    int64_t peak_bytes = 0;
  };

  // Both make their folders inside `folder`.
  absl::Status Start(const std::string& folder, int64_t memory_bytes);

  const std::string& brokers() const { return brokers_; }
  const Database& database() const { return *database_; }
  Producer& producer() { return *producer_; }

  absl::Status Fill(const AdStream& stream);
  // Counts the whole topic into a new data set, and checks the total.
  absl::StatusOr<Drained> Drain(const std::vector<std::string>& options = {});

  // Counts into the table `data_set`_hours.
  absl::StatusOr<apps::Subprocess> StartConsumer(
      const std::string& data_set,
      const std::vector<std::string>& options) const;
  // Fails unless the data set's counters add up to `events`.
  absl::Status CheckTotal(const std::string& data_set, int64_t events) const;

 private:
  Side kafka_;
  Side stoa_;
  std::string brokers_;
  std::string address_;
  std::optional<Database> database_;
  std::unique_ptr<Producer> producer_;
  int64_t events_ = 0;
  int drains_ = 0;
};

// The most memory that a running process has held; 0 once it has ended.
int64_t PeakResidentBytes(const apps::Subprocess& process);

}  // namespace stoa::loadgen
