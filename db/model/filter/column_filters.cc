// Filters that choose columns by name.

#include "db/model/filter/comparison.h"
#include "db/model/filter/key_set.h"
#include "db/model/filter/node.h"

namespace stoa {
namespace filter {
namespace {

class FamiliesCompared final : public Evaluator {
 public:
  FamiliesCompared(const Comparison& comparison, Context)
      : comparison_(comparison) {}

  Ruling Judge(Cell cell) override {
    return comparison_.Matches(cell.family()) ? kInclude
                                              : Refuse(Step::kNextFamily);
  }

 private:
  const Comparison& comparison_;
};

class QualifiersInSet : public Evaluator {
 public:
  QualifiersInSet(const KeySet& qualifiers, Context)
      : qualifiers_(qualifiers) {}

  Ruling Judge(Cell cell) override {
    const absl::string_view qualifier = cell.qualifier();
    next_ = qualifiers_.AtOrAfter(qualifier);
    if (next_ == nullptr) return Refuse(Step::kNextFamily);
    return qualifier < next_->start ? Refuse(Step::kSeek) : kInclude;
  }
  std::optional<absl::string_view> SeekTarget() const override {
    return next_->start;
  }

 private:
  const KeySet& qualifiers_;
  const KeyRange* next_ = nullptr;
};

// HBase's QualifierFilter goes from cell to cell. So does this, if watched.
class OrderedQualifiers final : public QualifiersInSet {
 public:
  OrderedQualifiers(const KeySet& qualifiers, Context context)
      : QualifiersInSet(qualifiers, context), watched_(context.watched) {}

  Ruling Judge(Cell cell) override {
    const Ruling ruling = QualifiersInSet::Judge(cell);
    return watched_ ? Ruling{ruling.include, Step::kNextCell} : ruling;
  }

 private:
  const bool watched_;
};

class QualifiersCompared final : public Evaluator {
 public:
  QualifiersCompared(const Comparison& comparison, Context context)
      : comparison_(comparison),
        refusal_(context.watched ? Step::kNextCell : Step::kNextColumn) {}

  Ruling Judge(Cell cell) override {
    return comparison_.Matches(cell.qualifier()) ? kInclude : Refuse(refusal_);
  }

 private:
  const Comparison& comparison_;
  const Step refusal_;
};

// Unlike a KeySet, this visits a start that it leaves out, as HBase does.
class QualifiersBetween final : public Evaluator {
 public:
  QualifiersBetween(const Interval& range, Context) : range_(range) {}

  Ruling Judge(Cell cell) override {
    const absl::string_view qualifier = cell.qualifier();
    if (!range_.start.empty()) {
      const int order = qualifier.compare(range_.start);
      if (order < 0) return Refuse(Step::kSeek);
      if (order == 0 && !range_.include_start) return Refuse(Step::kNextColumn);
    }
    const bool within =
        range_.stop.empty() || (range_.include_stop ? qualifier <= range_.stop
                                                    : qualifier < range_.stop);
    return within ? kInclude : Refuse(Step::kNextFamily);
  }
  std::optional<absl::string_view> SeekTarget() const override {
    return range_.start;
  }

 private:
  const Interval& range_;
};

}  // namespace
}  // namespace filter

Filter Filter::Family(CompareOp op, const Comparator& comparator) {
  return filter::Leaf("FamilyFilter")
      .Comparison(op, comparator)
      .Build<filter::FamiliesCompared>(filter::Comparison{op, comparator});
}

Filter Filter::Qualifier(CompareOp op, const Comparator& comparator) {
  filter::Leaf leaf("QualifierFilter");
  leaf.Comparison(op, comparator);
  if (std::optional<filter::KeySet> qualifiers =
          filter::KeySet::Matching(op, comparator)) {
    return leaf.Build<filter::OrderedQualifiers>(*std::move(qualifiers));
  }
  return leaf.Build<filter::QualifiersCompared>(
      filter::Comparison{op, comparator});
}

Filter Filter::ColumnPrefix(absl::string_view prefix) {
  return filter::Leaf("ColumnPrefixFilter", {.advises_seeks = true})
      .Key(prefix)
      .Build<filter::QualifiersInSet>(
          filter::KeySet({filter::PrefixRange(prefix)}));
}

Filter Filter::MultipleColumnPrefix(const std::vector<std::string>& prefixes) {
  filter::Leaf leaf("MultipleColumnPrefixFilter", {.advises_seeks = true});
  std::vector<KeyRange> ranges;
  for (const std::string& prefix : prefixes) {
    leaf.Key(prefix);
    ranges.push_back(filter::PrefixRange(prefix));
  }
  if (prefixes.empty()) ranges.push_back(filter::PrefixRange(""));
  return leaf.Build<filter::QualifiersInSet>(filter::KeySet(std::move(ranges)));
}

Filter Filter::ColumnRange(const Interval& range) {
  return filter::Leaf("ColumnRangeFilter", {.advises_seeks = true})
      .Bounds(range)
      .Build<filter::QualifiersBetween>(range);
}

}  // namespace stoa
