#include "apps/internal/process_metrics.h"

#include <unistd.h>

#include <cstdint>
#include <ctime>
#include <fstream>

#include "absl/time/clock.h"
#include "stoa/metrics.h"

namespace stoa::apps {
namespace {

double ResidentBytes() {
  int64_t mapped_pages = 0;
  int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return static_cast<double>(resident_pages * getpagesize());
}

double CpuSeconds() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

struct ProcessMetrics {
  metrics::CallbackGauge memory{"process_resident_memory_bytes",
                                "Resident memory", ResidentBytes};
  metrics::CallbackGauge cpu{"process_cpu_seconds_total",
                             "CPU time, of the user and the system",
                             CpuSeconds};
  metrics::CallbackGauge start{"process_start_time_seconds",
                               "When it began to serve, in Unix time",
                               [now = absl::ToUnixSeconds(absl::Now())] {
                                 return static_cast<double>(now);
                               }};
};

}  // namespace

void ShowProcessMetrics() {
  [[maybe_unused]] static const auto* const shown = new ProcessMetrics;
}

}  // namespace stoa::apps
