// Filters made of other filters.

#include <algorithm>
#include <type_traits>

#include "db/model/filter/node.h"

namespace stoa {
namespace filter {
namespace {

using Node = Filter::Node;
using Target = std::optional<absl::string_view>;

bool IsNearer(Target a, Target b) { return a && (!b || *a < *b); }

class AllOf final : public Evaluator {
 public:
  AllOf(const Node& node, Context context) : context_(context) {
    members_.reserve(node.children.size());
    for (const Filter& child : node.children) {
      const Traits& traits = Node::Of(child).traits;
      members_.push_back({Start(child, context), traits.advises_seeks});
      context.watched |= traits.watches_cells;
    }
  }

  bool Done() const override {
    return std::ranges::any_of(
        members_, [](const Member& member) { return member.filter->Done(); });
  }

  bool EndsScan() const override {
    return std::ranges::any_of(members_, [](const Member& member) {
      return member.filter->Done() && member.filter->EndsScan();
    });
  }

  bool StartRow(absl::string_view row) override {
    bool passes = true;
    for (const Member& member : members_) {
      passes &= member.filter->StartRow(row);
    }
    return passes;
  }

  absl::string_view RowHint() const override {
    absl::string_view farthest;
    for (const Member& member : members_) {
      const absl::string_view hint = member.filter->RowHint();
      if (hint.empty()) continue;
      if (farthest.empty() || context_.Precedes(farthest, hint)) {
        farthest = hint;
      }
    }
    return farthest;
  }

  Ruling Judge(Cell cell) override {
    // SKIP goes on showing cells to a list that is done.
    if (context_.watched && Done()) return Refuse(Step::kNextFamily);
    Ruling all = kInclude;
    for (const Member& member : members_) {
      if (!all.include && !member.advises_seeks) continue;
      const Ruling ruling = member.filter->Judge(cell);
      if (ruling.step == Step::kSeek) {
        const Target target = member.filter->SeekTarget();
        if (all.step != Step::kSeek || IsNearer(target_, target)) {
          target_ = target;
        }
      } else if (!all.include) {
        continue;
      }
      all = {ruling.include, std::max(all.step, ruling.step)};
    }
    return all;
  }

  Target SeekTarget() const override { return target_; }

  absl::string_view Transform(absl::string_view value) override {
    for (const Member& member : members_) {
      value = member.filter->Transform(value);
    }
    return value;
  }

  void TrimRow(std::vector<Cell>& cells) override {
    for (const Member& member : members_) member.filter->TrimRow(cells);
  }

  bool DropsRow() override {
    return std::ranges::any_of(members_, [](const Member& member) {
      return member.filter->DropsRow();
    });
  }

 private:
  struct Member {
    std::unique_ptr<Evaluator> filter;
    bool advises_seeks;
  };

  const Context context_;
  std::vector<Member> members_;
  Target target_;
};

// A member of an OR. It is spared the cells that its last step would have
// passed over, had the others not needed them.
class Alternative {
 public:
  explicit Alternative(std::unique_ptr<Evaluator> filter)
      : filter_(std::move(filter)) {}

  Evaluator& filter() const { return *filter_; }
  bool included() const { return last_.include; }

  bool StartRow(absl::string_view row) {
    last_ = Refuse(Step::kNextCell);
    return filter_->StartRow(row) && !filter_->Done();
  }

  Ruling Judge(Cell cell) {
    if (IsPassedOver(cell)) {
      last_.include = false;
      return last_;
    }
    last_ = filter_->Judge(cell);
    if (last_.step != Step::kNextCell) {
      const absl::string_view key = cell.key().bytes();
      last_key_.assign(key.data(), key.size());
    }
    return last_;
  }

  void Abstain() { last_.include = false; }

 private:
  bool IsPassedOver(Cell cell) const {
    const CellKey last(last_key_);
    switch (last_.step) {
      case Step::kNextCell:
        return false;
      case Step::kNextColumn:
        return cell.key().column_bytes() == last.column_bytes();
      case Step::kNextFamily:
        return cell.family() == last.family();
      case Step::kSeek:
        return cell.family() == last.family() &&
               IsNearer(cell.qualifier(), filter_->SeekTarget());
      case Step::kNextRow:
        break;
    }
    return true;
  }

  std::unique_ptr<Evaluator> filter_;
  Ruling last_ = Refuse(Step::kNextCell);
  std::string last_key_;
};

// Has at least one member.
class AnyOf final : public Evaluator {
 public:
  AnyOf(const Node& node, Context context) : context_(context) {
    members_.reserve(node.children.size());
    context.may_end_early &= !node.traits.done_for_one_row;
    for (const Filter& child : node.children) {
      members_.emplace_back(Start(child, context));
    }
  }

  bool Done() const override {
    return std::ranges::all_of(members_, [](const Alternative& member) {
      return member.filter().Done();
    });
  }

  bool EndsScan() const override {
    return std::ranges::all_of(members_, [](const Alternative& member) {
      return member.filter().EndsScan();
    });
  }

  bool StartRow(absl::string_view row) override {
    bool passes = false;
    for (Alternative& member : members_) passes |= member.StartRow(row);
    return passes;
  }

  absl::string_view RowHint() const override {
    absl::string_view nearest;
    for (const Alternative& member : members_) {
      if (member.filter().Done()) continue;
      const absl::string_view hint = member.filter().RowHint();
      if (hint.empty()) return {};
      if (nearest.empty() || context_.Precedes(hint, nearest)) nearest = hint;
    }
    return nearest;
  }

  Ruling Judge(Cell cell) override {
    Ruling any = Refuse(Step::kNextRow);
    bool some_seek = false;
    bool all_seek = true;
    target_ = std::nullopt;
    for (Alternative& member : members_) {
      if (member.filter().Done()) {
        member.Abstain();
        continue;
      }
      const Ruling ruling = member.Judge(cell);
      any = {any.include || ruling.include, std::min(any.step, ruling.step)};
      if (ruling.step == Step::kSeek) {
        some_seek = true;
        target_ = std::min(target_, member.filter().SeekTarget(), IsNearer);
      } else {
        all_seek = false;
      }
    }
    if (!some_seek) return any;
    // HBase seeks only if every member does.
    const bool seek =
        all_seek || (!context_.watched && any.step >= Step::kNextFamily);
    return {any.include, seek ? Step::kSeek : Step::kNextCell};
  }

  Target SeekTarget() const override { return target_; }

  absl::string_view Transform(absl::string_view value) override {
    for (const Alternative& member : members_) {
      if (member.included()) value = member.filter().Transform(value);
    }
    return value;
  }

  void TrimRow(std::vector<Cell>& cells) override {
    for (const Alternative& member : members_) member.filter().TrimRow(cells);
  }

  bool DropsRow() override {
    return std::ranges::all_of(members_, [](const Alternative& member) {
      return member.filter().DropsRow();
    });
  }

 private:
  const Context context_;
  std::vector<Alternative> members_;
  Target target_;
};

// Notes whether its filter has refused a cell. As in HBase, to include only one
// version of a column counts as refusing.
class Monitor : public Evaluator {
 public:
  Monitor(const Node& node, Context context)
      : filter_(Start(node.children.front(),
                      {.direction = context.direction,
                       .watched = true,
                       .may_end_early = context.may_end_early})) {}

  Ruling Judge(Cell cell) final {
    const Ruling ruling = filter_->Judge(cell);
    refused_ |= ruling != kInclude;
    return ruling;
  }
  Target SeekTarget() const final { return filter_->SeekTarget(); }
  absl::string_view Transform(absl::string_view value) final {
    return filter_->Transform(value);
  }

 protected:
  const std::unique_ptr<Evaluator> filter_;
  bool refused_ = false;
};

class SkipRows final : public Monitor {
 public:
  using Monitor::Monitor;

  bool Done() const override { return done_; }
  bool StartRow(absl::string_view row) override {
    refused_ = done_ || !filter_->StartRow(row);
    done_ |= refused_ && filter_->Done() && filter_->EndsScan();
    return !refused_;
  }
  absl::string_view RowHint() const override { return filter_->RowHint(); }
  bool DropsRow() override { return refused_; }

 private:
  bool done_ = false;
};

class WhileMatching final : public Monitor {
 public:
  using Monitor::Monitor;

  bool Done() const override { return refused_ || filter_->Done(); }
  bool EndsScan() const override { return refused_ || filter_->EndsScan(); }
  bool StartRow(absl::string_view row) override {
    const bool passes = filter_->StartRow(row);
    refused_ |= !passes;
    return passes;
  }
  bool DropsRow() override {
    const bool drops = filter_->DropsRow();
    refused_ |= drops;
    return drops;
  }
};

template <typename E>
Node Compose(Node::Form form, absl::string_view word,
             std::vector<Filter> children) {
  for (Filter& child : children) {
    if (child.empty()) child = Filter::All({});
  }
  return {.form = form,
          .text = std::string(word),
          .children = std::move(children),
          .start = [](const Node& self, Context context) {
            return std::make_unique<E>(self, context);
          }};
}

// A list too short for its operator is written as a function.
template <typename E>
Node ComposeList(absl::string_view infix, absl::string_view function,
                 std::vector<Filter> members) {
  return members.size() < 2
             ? Compose<E>(Node::Form::kFunction, function, std::move(members))
             : Compose<E>(Node::Form::kInfix, infix, std::move(members));
}

bool ReplacesValues(const Filter& filter) {
  return Node::Of(filter).traits.replaces_values;
}

template <typename E>
Filter BuildMonitor(absl::string_view word, Filter filter) {
  Node node = Compose<E>(Node::Form::kPrefix, word, {std::move(filter)});
  node.traits = {.replaces_values = ReplacesValues(node.children.front()),
                 .judges_whole_rows = true,
                 .watches_cells = true,
                 .watches_rows = std::is_same_v<E, WhileMatching>};
  return Node::Seal(std::move(node));
}

}  // namespace
}  // namespace filter

Filter Filter::All(std::vector<Filter> filters) {
  Node node =
      filter::ComposeList<filter::AllOf>("AND", "AllOf", std::move(filters));
  node.traits.replaces_values =
      std::ranges::any_of(node.children, filter::ReplacesValues);
  return Node::Seal(std::move(node));
}

Filter Filter::Any(std::vector<Filter> filters) {
  if (filters.empty()) return All({});
  Node node =
      filter::ComposeList<filter::AnyOf>("OR", "AnyOf", std::move(filters));
  node.traits.replaces_values =
      std::ranges::all_of(node.children, filter::ReplacesValues);
  return Node::Seal(std::move(node));
}

Filter Filter::Skip(Filter filter) {
  return filter::BuildMonitor<filter::SkipRows>("SKIP", std::move(filter));
}

Filter Filter::WhileMatch(Filter filter) {
  return filter::BuildMonitor<filter::WhileMatching>("WHILE",
                                                     std::move(filter));
}

}  // namespace stoa
