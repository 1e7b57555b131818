#include "db/model/filter/node.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iterator>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "stoa/limits.h"
#include "stoa/status.h"

namespace stoa {
namespace {

using Form = Filter::Node::Form;

void Print(const Filter::Node& node, std::string& text);

void PrintOperand(const Filter& operand, std::string& text) {
  const Filter::Node& node = Filter::Node::Of(operand);
  if (node.form == Form::kInfix) text += '(';
  Print(node, text);
  if (node.form == Form::kInfix) text += ')';
}

void Print(const Filter::Node& node, std::string& text) {
  switch (node.form) {
    case Form::kCall:
      text += node.text;
      return;
    case Form::kPrefix:
      absl::StrAppend(&text, node.text, " ");
      PrintOperand(node.children.front(), text);
      return;
    case Form::kInfix:
      for (const Filter& child : node.children) {
        if (&child != node.children.data()) {
          absl::StrAppend(&text, " ", node.text, " ");
        }
        PrintOperand(child, text);
      }
      return;
    case Form::kFunction:
      absl::StrAppend(&text, node.text, "(");
      for (const Filter& child : node.children) {
        Print(Filter::Node::Of(child), text);
      }
      text += ')';
      return;
  }
}

}  // namespace

Filter Filter::Node::Seal(Node node) {
  // Room for the word, and for the spaces or parentheses around it.
  const auto word_bytes = std::ssize(node.text) + 4;
  node.size.bytes = word_bytes;
  for (const Filter& filter : node.children) {
    const Node& child = Of(filter);
    node.status.Update(child.status);
    node.size.depth = std::max(node.size.depth, child.size.depth + 1);
    node.size.parts += child.size.parts;
    node.size.searches += child.size.searches;
    node.size.bytes += child.size.bytes + word_bytes;
    node.traits.reads_values |= child.traits.reads_values;
    node.traits.judges_whole_rows |= child.traits.judges_whole_rows;
    node.traits.watches_cells |= child.traits.watches_cells;
    node.traits.watches_rows |= child.traits.watches_rows;
    node.traits.done_for_one_row |= child.traits.done_for_one_row;
  }
  node.status.Update(node.size.Check());
  // Only the error is kept, so that no tree grows past the limits.
  if (!node.status.ok()) {
    node = {.text = "<invalid filter>", .status = node.status};
  }
  Filter filter;
  filter.root_ = std::make_shared<const Node>(std::move(node));
  return filter;
}

std::string Filter::ToString() const {
  std::string text;
  if (root_) Print(*root_, text);
  return text;
}

absl::Status Filter::status() const {
  return root_ ? root_->status : absl::OkStatus();
}

namespace filter {

absl::Status Size::Check() const {
  const auto too_many = [](int64_t limit, absl::string_view things) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the filter is past the limit of %d %s", limit, things));
  };
  if (depth > limits::kFilterDepth) {
    return too_many(limits::kFilterDepth, "levels");
  }
  if (parts > limits::kFilterParts) {
    return too_many(limits::kFilterParts, "parts");
  }
  if (searches > limits::kFilterSearches) {
    return too_many(limits::kFilterSearches,
                    "regular expressions and substrings");
  }
  if (bytes > limits::kFilterBytes) {
    return too_many(limits::kFilterBytes, "bytes");
  }
  return absl::OkStatus();
}

Leaf::Leaf(absl::string_view name, Traits traits)
    : name_(name), node_{.text = absl::StrCat(name, "("), .traits = traits} {}

Leaf& Leaf::Bytes(absl::string_view bytes) {
  return Word(
      absl::StrCat("'", absl::StrReplaceAll(bytes, {{"'", "''"}}), "'"));
}

Leaf& Leaf::Key(absl::string_view key) {
  static const std::string kProblem = absl::StrFormat(
      "a key is past the limit of %d bytes", limits::kRowKeyBytes);
  return Require(key.size() <= limits::kRowKeyBytes, kProblem).Bytes(key);
}

Leaf& Leaf::Bounds(const Interval& interval) {
  Key(interval.start).Flag(interval.include_start);
  return Key(interval.stop).Flag(interval.include_stop);
}

Leaf& Leaf::Count(int64_t count) {
  return Require(count >= 0, "a number is negative").Word(absl::StrCat(count));
}

Leaf& Leaf::Fraction(double fraction) {
  char digits[32];
  const char* end = std::to_chars(digits, std::end(digits), fraction).ptr;
  return Require(std::isfinite(fraction), "a number is not finite")
      .Word(absl::string_view(digits, end - digits));
}

Leaf& Leaf::Flag(bool flag) { return Word(flag ? "true" : "false"); }

Leaf& Leaf::Comparison(CompareOp op, const Comparator& comparator) {
  node_.status.Update(comparator.status());
  if (comparator.kind() == Comparator::Kind::kSubstring ||
      comparator.kind() == Comparator::Kind::kRegex) {
    ++node_.size.searches;
    Require(op == CompareOp::kEqual || op == CompareOp::kNotEqual,
            "a substring or a regular expression works only with = and !=");
  }
  return Word(kOperators[static_cast<int>(op)]).Bytes(comparator.ToString());
}

Leaf& Leaf::Require(bool condition, absl::string_view problem) {
  if (!condition) node_.status.Update(absl::InvalidArgumentError(problem));
  return *this;
}

Leaf& Leaf::Word(absl::string_view word) {
  absl::StrAppend(&node_.text, node_.text.back() == '(' ? "" : ", ", word);
  return *this;
}

Filter Leaf::Finish() {
  node_.text += ')';
  node_.status = WithContext(node_.status, name_);
  return Filter::Node::Seal(std::move(node_));
}

}  // namespace filter
}  // namespace stoa
