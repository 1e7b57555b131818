#include "stoa/metrics.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace stoa::metrics {
namespace {

using testing::HasSubstr;

TEST(MetricsTest, HandlesOfOneNameAndLabelsShareAValue) {
  const Labels labels = {{"carrier", "a\"b\nc"}};
  Counter("shipped_total", "Orders", labels).Add();
  Counter("shipped_total", "Orders", labels).Add(2);
  Counter("shipped_total", "Orders", {{"carrier", "other"}}).Add();
  Gauge("open", "Orders").Set(5);
  Gauge("open", "Orders").Add(-1);
  const Histogram waits("wait_seconds", "Waits", {}, {1, 10});
  waits.Observe(absl::Seconds(2));
  waits.Observe(20);
  for (const char* line :
       {"shipped_total{carrier=\"a\\\"b\\nc\"} 3\n", "\nopen 4\n",
        "wait_seconds_bucket{le=\"10\"} 1\n", "wait_seconds_sum 22\n"}) {
    EXPECT_THAT(Render(), HasSubstr(line));
  }
}

TEST(MetricsTest, CallbacksAreAddedUpWhileTheyLive) {
  {
    const CallbackGauge one("lag_total", "Lag", [] { return 1.0; },
                            {{"p", "0"}});
    const CallbackGauge many("lag_total", "Lag", [] {
      return CallbackGauge::Samples{{{{"p", "0"}}, 2}, {{{"p", "1"}}, 4}};
    });
    EXPECT_THAT(Render(), HasSubstr("# TYPE lag_total counter\n"
                                    "lag_total{p=\"0\"} 3\n"
                                    "lag_total{p=\"1\"} 4\n"));
  }
  EXPECT_THAT(Render(), testing::Not(HasSubstr("lag")));
}

}  // namespace
}  // namespace stoa::metrics
