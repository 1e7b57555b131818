// Filters that judge or change each cell by itself.

#include <algorithm>

#include "db/model/filter/comparison.h"
#include "db/model/filter/node.h"
#include "stoa/bytes.h"

namespace stoa {
namespace filter {
namespace {

class ValuesCompared final : public Evaluator {
 public:
  ValuesCompared(const Comparison& comparison, Context)
      : comparison_(comparison) {}

  Ruling Judge(Cell cell) override {
    return {comparison_.Matches(cell.value()), Step::kNextCell};
  }

 private:
  const Comparison& comparison_;
};

class CellsAtTimes final : public Evaluator {
 public:
  CellsAtTimes(const std::vector<Timestamp>& sorted, Context)
      : times_(sorted) {}

  Ruling Judge(Cell cell) override {
    const auto newer = std::ranges::upper_bound(times_, cell.timestamp());
    if (newer == times_.begin()) return Refuse(Step::kNextColumn);
    return {newer[-1] == cell.timestamp(), Step::kNextCell};
  }

 private:
  const std::vector<Timestamp>& times_;
};

class KeysOnly final : public Evaluator {
 public:
  KeysOnly(bool with_length, Context) : with_length_(with_length) {}

  absl::string_view Transform(absl::string_view value) override {
    StoreBigEndian<uint32_t>(value.size(), length_);
    return {length_, with_length_ ? sizeof(length_) : 0};
  }

 private:
  const bool with_length_;
  char length_[sizeof(uint32_t)] = {};
};

}  // namespace
}  // namespace filter

Filter Filter::Value(CompareOp op, const Comparator& comparator) {
  return filter::Leaf("ValueFilter", {.reads_values = true})
      .Comparison(op, comparator)
      .Build<filter::ValuesCompared>(filter::Comparison{op, comparator});
}

Filter Filter::Timestamps(std::vector<Timestamp> timestamps) {
  filter::Leaf leaf("TimestampsFilter");
  for (const Timestamp timestamp : timestamps) leaf.Count(timestamp);
  std::ranges::sort(timestamps);
  return leaf.Build<filter::CellsAtTimes>(std::move(timestamps));
}

Filter Filter::KeyOnly() {
  return filter::Leaf("KeyOnlyFilter", {.replaces_values = true})
      .Build<filter::KeysOnly>(false);
}

Filter Filter::KeyAndLength() {
  return filter::Leaf("KeyOnlyFilter",
                      {.reads_values = true, .replaces_values = true})
      .Flag(true)
      .Build<filter::KeysOnly>(true);
}

}  // namespace stoa
