#include "stoa/metrics.h"

#include <prometheus/check_names.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <set>

#include "db/base/check.h"
#include "db/base/mutex.h"

namespace stoa::metrics {
namespace {

struct AllMetrics {
  prometheus::Registry registry;
  Mutex mu;  // Held while the callbacks run.
  std::set<const CallbackGauge*> callbacks ABSL_GUARDED_BY(mu);
};

// Never destroyed: threads may count while the process exits.
AllMetrics& All() {
  static auto* const all = new AllMetrics;
  return *all;
}

// The library throws on a bad name, and noexcept makes that the end.
template <typename Builder, typename... Args>
auto* Find(Builder builder, const std::string& name, const std::string& help,
           const Labels& labels, const Args&... args) noexcept {
  return &builder.Name(name)
              .Help(help)
              .Register(All().registry)
              .Add(labels, args...);
}

std::vector<double> SecondsBounds() {
  return {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
          0.1,    0.25,    0.5,    1,     2.5,    5,     10,   30,    60};
}

struct Sampled {
  std::string help;
  std::map<Labels, double> values;
};

prometheus::MetricFamily ToFamily(const std::string& name,
                                  const Sampled& sampled) {
  prometheus::MetricFamily family{.name = name, .help = sampled.help};
  family.type = name.ends_with("_total") ? prometheus::MetricType::Counter
                                         : prometheus::MetricType::Gauge;
  for (const auto& [labels, value] : sampled.values) {
    prometheus::ClientMetric& metric = family.metric.emplace_back();
    for (const auto& [label, text] : labels) {
      metric.label.push_back({label, text});
    }
    metric.counter.value = metric.gauge.value = value;
  }
  return family;
}

}  // namespace

Counter::Counter(const std::string& name, const std::string& help,
                 const Labels& labels)
    : counter_(Find(prometheus::BuildCounter(), name, help, labels)) {}

void Counter::Add(double amount) const { counter_->Increment(amount); }
double Counter::value() const { return counter_->Value(); }

Gauge::Gauge(const std::string& name, const std::string& help,
             const Labels& labels)
    : gauge_(Find(prometheus::BuildGauge(), name, help, labels)) {}

void Gauge::Set(double value) const { gauge_->Set(value); }
void Gauge::Add(double amount) const { gauge_->Increment(amount); }
double Gauge::value() const { return gauge_->Value(); }

Histogram::Histogram(const std::string& name, const std::string& help,
                     const Labels& labels, const std::vector<double>& bounds)
    : histogram_(Find(prometheus::BuildHistogram(), name, help, labels,
                      bounds.empty() ? SecondsBounds() : bounds)) {}

void Histogram::Observe(double value) const { histogram_->Observe(value); }
void Histogram::Observe(absl::Duration time) const {
  Observe(absl::ToDoubleSeconds(time));
}

CallbackGauge::CallbackGauge(std::string name, std::string help,
                             std::function<double()> read, Labels labels)
    : CallbackGauge(std::move(name), std::move(help),
                    [read = std::move(read), labels = std::move(labels)] {
                      return Samples{{labels, read()}};
                    }) {}

CallbackGauge::CallbackGauge(std::string name, std::string help,
                             std::function<Samples()> read)
    : name_(std::move(name)), help_(std::move(help)), read_(std::move(read)) {
  STOA_CHECK(prometheus::CheckMetricName(name_));
  AllMetrics& all = All();
  MutexLock lock(all.mu);
  all.callbacks.insert(this);
}

CallbackGauge::~CallbackGauge() {
  AllMetrics& all = All();
  MutexLock lock(all.mu);
  all.callbacks.erase(this);
}

std::string Render() {
  AllMetrics& all = All();
  std::map<std::string, Sampled> by_name;
  {
    MutexLock lock(all.mu);
    for (const CallbackGauge* gauge : all.callbacks) {
      Sampled& sampled = by_name[gauge->name_];
      sampled.help = gauge->help_;
      for (const auto& [labels, value] : gauge->read_()) {
        sampled.values[labels] += value;
      }
    }
  }
  std::vector<prometheus::MetricFamily> families = all.registry.Collect();
  for (const auto& [name, sampled] : by_name) {
    families.push_back(ToFamily(name, sampled));
  }
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace stoa::metrics
