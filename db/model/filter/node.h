#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "db/model/filter/evaluator.h"
#include "stoa/filter.h"

namespace stoa {
namespace filter {

struct Traits {
  bool reads_values = false;
  bool replaces_values = false;  // Those of all the cells that it includes.
  bool judges_whole_rows = false;
  // What it answers depends on which cells it was shown before.
  bool watches_cells = false;
  // A row key that it refuses can end the scan, though later ones would pass.
  bool watches_rows = false;
  // It can be Done in one row, and no longer in the next.
  bool done_for_one_row = false;
  // An AND asks it where to seek even if an earlier filter refused the cell.
  bool advises_seeks = false;
};

// What the limits count.
struct Size {
  int64_t depth = 1;
  int64_t parts = 1;
  int64_t searches = 0;
  int64_t bytes = 0;  // No less than the text's.

  absl::Status Check() const;
};

}  // namespace filter

// One filter of a tree. All that can be prepared once is in `start`.
class Filter::Node {
 public:
  enum class Form : uint8_t {
    kCall,      // `text` is all of it.
    kPrefix,    // text child
    kInfix,     // child text child ...
    kFunction,  // text(child)
  };

  // `filter` must not be empty.
  static const Node& Of(const Filter& filter) { return *filter.root_; }
  // Adds what the children contribute to the size, the traits and the status,
  // but for `replaces_values`. No child may be empty.
  static Filter Seal(Node node);

  Form form = Form::kCall;
  std::string text;
  std::vector<Filter> children;
  filter::Traits traits;
  filter::Size size;
  absl::Status status;
  std::function<std::unique_ptr<filter::Evaluator>(const Node& self,
                                                   filter::Context)>
      start;
};

namespace filter {

inline std::unique_ptr<Evaluator> Start(const Filter& filter, Context context) {
  const Filter::Node& node = Filter::Node::Of(filter);
  return node.start(node, context);
}

// Builds a filter without children. Its arguments are checked, and written in
// the filter language, as they are added.
class Leaf {
 public:
  explicit Leaf(absl::string_view name, Traits traits = {});

  Leaf& Bytes(absl::string_view bytes);
  // Part of a row key or a column's name, which has a limit.
  Leaf& Key(absl::string_view key);
  Leaf& Bounds(const Interval& interval);
  Leaf& Count(int64_t count);
  Leaf& Fraction(double fraction);
  Leaf& Flag(bool flag);
  Leaf& Comparison(CompareOp op, const Comparator& comparator);
  Leaf& Require(bool condition, absl::string_view problem);

  // Each read gets an E(settings, context), which may refer to the settings.
  template <typename E, typename Settings>
  Filter Build(Settings settings) {
    node_.start = [settings = std::move(settings)](const Filter::Node&,
                                                   Context context) {
      return std::make_unique<E>(settings, context);
    };
    return Finish();
  }

 private:
  Leaf& Word(absl::string_view word);
  Filter Finish();

  const absl::string_view name_;
  Filter::Node node_;
};

// How the filter language writes each CompareOp, in order.
inline constexpr absl::string_view kOperators[] = {"<",  "<=", "=",
                                                   "!=", ">=", ">"};

}  // namespace filter
}  // namespace stoa
