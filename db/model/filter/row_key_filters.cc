// Filters that decide on a row before they see its cells.

#include <algorithm>
#include <random>

#include "db/model/filter/comparison.h"
#include "db/model/filter/fuzzy_pattern.h"
#include "db/model/filter/key_set.h"
#include "db/model/filter/node.h"
#include "stoa/bytes.h"

namespace stoa {
namespace filter {
namespace {

// How HBase's version of a filter leaves a row that it refuses.
enum class Exit : uint8_t { kNextRow, kSeek };

class RowKeyEvaluator : public Evaluator {
 public:
  RowKeyEvaluator(Context context, Exit exit)
      : context_(context),
        refusal_(context.watched && exit == Exit::kSeek ? Step::kSeek
                                                        : context.RestOfRow()) {
  }

  bool Done() const final { return done_; }
  bool StartRow(absl::string_view row) final {
    hint_ = {};
    passes_ = !done_ && Passes(row);
    return passes_;
  }
  absl::string_view RowHint() const final { return hint_; }
  Ruling Judge(Cell) final { return passes_ ? kInclude : Refuse(refusal_); }
  bool DropsRow() final { return !passes_; }

 protected:
  // One that refuses may call LeapTo or Finish.
  virtual bool Passes(absl::string_view row) = 0;

  void LeapTo(absl::string_view hint) { hint_ = hint; }
  void Finish() { done_ = true; }
  Context context() const { return context_; }

 private:
  const Context context_;
  const Step refusal_;
  bool passes_ = false;
  bool done_ = false;
  absl::string_view hint_;
};

template <Exit kExit>
class RowsInSet final : public RowKeyEvaluator {
 public:
  RowsInSet(const KeySet& rows, Context context)
      : RowKeyEvaluator(context, kExit), rows_(rows) {}

 private:
  bool Passes(absl::string_view row) override {
    const bool forward = context().forward();
    const KeyRange* range =
        forward ? rows_.AtOrAfter(row) : rows_.AtOrBefore(row);
    if (range == nullptr) {
      // HBase's RowFilter is never done.
      if (kExit == Exit::kSeek || context().may_end_early) Finish();
      return false;
    }
    if (range->Contains(row)) return true;
    LeapTo(forward ? range->start : range->stop);
    return false;
  }

  const KeySet& rows_;
};

class RowsCompared final : public RowKeyEvaluator {
 public:
  RowsCompared(const Comparison& comparison, Context context)
      : RowKeyEvaluator(context, Exit::kNextRow), comparison_(comparison) {}

 private:
  bool Passes(absl::string_view row) override {
    return comparison_.Matches(row);
  }

  const Comparison& comparison_;
};

class RowsUpTo final : public RowKeyEvaluator {
 public:
  RowsUpTo(const std::string& last, Context context)
      : RowKeyEvaluator(context, Exit::kNextRow), last_(last) {}

 private:
  bool Passes(absl::string_view row) override {
    if (context().Precedes(last_, row)) Finish();
    return !Done();
  }

  const absl::string_view last_;
};

class FuzzyRows final : public RowKeyEvaluator {
 public:
  FuzzyRows(const std::vector<FuzzyPattern>& patterns, Context context)
      : RowKeyEvaluator(context, Exit::kSeek), patterns_(patterns) {}

 private:
  bool Passes(absl::string_view row) override {
    for (const FuzzyPattern& pattern : patterns_) {
      if (pattern.Matches(row)) return true;
    }
    nearest_.clear();
    for (const FuzzyPattern& pattern : patterns_) {
      if (pattern.Leap(row, context().direction, candidate_) &&
          (nearest_.empty() || context().Precedes(candidate_, nearest_))) {
        nearest_.swap(candidate_);
      }
    }
    if (nearest_.empty()) Finish();
    LeapTo(nearest_);
    return false;
  }

  const std::vector<FuzzyPattern>& patterns_;
  std::string nearest_;
  std::string candidate_;
};

class RandomRows final : public RowKeyEvaluator {
 public:
  RandomRows(double chance, Context context)
      : RowKeyEvaluator(context, Exit::kNextRow),
        toss_(std::clamp(chance, 0.0, 1.0)) {}

 private:
  bool Passes(absl::string_view) override {
    thread_local std::mt19937_64 random{std::random_device()()};
    return toss_(random);
  }

  std::bernoulli_distribution toss_;
};

bool IsOrdered(const Interval& range) {
  return range.stop.empty() || range.start < range.stop ||
         (range.start == range.stop && range.include_stop);
}

}  // namespace
}  // namespace filter

Filter Filter::Row(CompareOp op, const Comparator& comparator) {
  filter::Leaf leaf("RowFilter");
  leaf.Comparison(op, comparator);
  if (std::optional<filter::KeySet> rows =
          filter::KeySet::Matching(op, comparator)) {
    return leaf.Build<filter::RowsInSet<filter::Exit::kNextRow>>(
        *std::move(rows));
  }
  return leaf.Build<filter::RowsCompared>(filter::Comparison{op, comparator});
}

Filter Filter::Prefix(absl::string_view prefix) {
  return filter::Leaf("PrefixFilter", {.advises_seeks = true})
      .Key(prefix)
      .Build<filter::RowsInSet<filter::Exit::kSeek>>(
          filter::KeySet({filter::PrefixRange(prefix)}));
}

Filter Filter::MultiRowRange(const std::vector<Interval>& ranges) {
  filter::Leaf leaf("MultiRowRangeFilter", {.advises_seeks = true});
  std::vector<KeyRange> rows;
  for (const Interval& range : ranges) {
    leaf.Bounds(range).Require(filter::IsOrdered(range),
                               "a range does not start before it stops");
    rows.push_back(filter::HalfOpen(range));
  }
  return leaf.Build<filter::RowsInSet<filter::Exit::kSeek>>(
      filter::KeySet(std::move(rows)));
}

Filter Filter::FuzzyRow(const std::vector<FuzzyKey>& keys) {
  filter::Leaf leaf("FuzzyRowFilter", {.advises_seeks = true});
  std::vector<filter::FuzzyPattern> patterns;
  for (const FuzzyKey& key : keys) {
    leaf.Key(key.bytes).Bytes(key.mask).Require(
        key.mask.size() == key.bytes.size() &&
            key.mask.find_first_not_of("01") == std::string::npos,
        "a mask needs the digit 0 (fixed) or 1 (any) for each byte of its key");
    patterns.emplace_back(key);
  }
  return leaf.Build<filter::FuzzyRows>(std::move(patterns));
}

Filter Filter::InclusiveStop(absl::string_view row) {
  return filter::Leaf("InclusiveStopFilter")
      .Key(row)
      .Build<filter::RowsUpTo>(std::string(row));
}

// A scan that resumed within a row would toss for the rest of it again.
Filter Filter::RandomRow(double chance) {
  return filter::Leaf("RandomRowFilter", {.judges_whole_rows = true})
      .Fraction(chance)
      .Build<filter::RandomRows>(chance);
}

}  // namespace stoa
