#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/time/time.h"

namespace prometheus {
class Counter;
class Gauge;
class Histogram;
}  // namespace prometheus

// The metrics of this process, which a service shows at /metrics.
//
//   const metrics::Counter shipped("shop_orders_total", "Orders shipped",
//                                  {{"carrier", "post"}});
//   shipped.Add();
//
// A Counter, Gauge or Histogram is a cheap, copyable handle, safe to call from
// many threads. Making one takes a lock, so keep it. Handles of one name and
// labels share a value, which lasts as long as the process: never take a label
// from unbounded input. A name that Prometheus does not allow, or that has two
// types, stops the process.
namespace stoa::metrics {

using Labels = std::map<std::string, std::string>;

class Counter {
 public:
  Counter(const std::string& name, const std::string& help,
          const Labels& labels = {});

  void Add(double amount = 1) const;  // Not negative.
  double value() const;

 private:
  prometheus::Counter* counter_;
};

class Gauge {
 public:
  Gauge(const std::string& name, const std::string& help,
        const Labels& labels = {});

  void Set(double value) const;
  void Add(double amount) const;
  double value() const;

 private:
  prometheus::Gauge* gauge_;
};

class Histogram {
 public:
  // `bounds` are the buckets' upper ends, rising. With none they suit seconds,
  // from 100 microseconds to a minute.
  Histogram(const std::string& name, const std::string& help,
            const Labels& labels = {}, const std::vector<double>& bounds = {});

  void Observe(double value) const;
  void Observe(absl::Duration time) const;  // In seconds.

 private:
  prometheus::Histogram* histogram_;
};

// Values that are read only when the metrics are, for as long as this object
// lives. `read` must be quick and must not make or destroy a CallbackGauge. It
// runs on one thread at a time, and is not running once the destructor returns.
// Values of one name and labels are added up. A name that ends in "_total" is
// shown as a counter.
class CallbackGauge {
 public:
  using Samples = std::vector<std::pair<Labels, double>>;

  CallbackGauge(std::string name, std::string help,
                std::function<double()> read, Labels labels = {});
  // For labels that come and go, such as the partitions of a consumer.
  CallbackGauge(std::string name, std::string help,
                std::function<Samples()> read);
  ~CallbackGauge();
  CallbackGauge(const CallbackGauge&) = delete;
  CallbackGauge& operator=(const CallbackGauge&) = delete;

 private:
  friend std::string Render();

  const std::string name_;
  const std::string help_;
  const std::function<Samples()> read_;
};

// All of them, in Prometheus's text format.
std::string Render();

}  // namespace stoa::metrics
