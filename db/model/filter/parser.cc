// The grammar of the filter language:
//
//   any      all {OR all}
//   all      operand {AND operand}
//   operand  SKIP operand | WHILE operand | (any) | AllOf([any]) | AnyOf([any])
//            | name(arguments)

#include <utility>
#include <vector>

#include "db/model/filter/calls.h"
#include "db/model/filter/node.h"
#include "db/model/filter/reader.h"
#include "stoa/status.h"

namespace stoa {
namespace filter {
namespace {

// Each function's `depth` is the level of nesting that it reads at.
class Parser {
 public:
  explicit Parser(absl::string_view text) : reader_(text) {}

  absl::StatusOr<Filter> Run() {
    Filter filter = reader_.AtEnd() ? Filter() : ReadAny(1);
    if (!reader_.AtEnd()) reader_.Expected("AND, OR or the end");
    STOA_RETURN_IF_ERROR(reader_.status());
    return filter;
  }

 private:
  Filter ReadAny(int depth) {
    return ReadList("OR", Filter::Any, [&] { return ReadAll(depth); });
  }

  Filter ReadAll(int depth) {
    return ReadList("AND", Filter::All, [&] { return ReadOperand(depth); });
  }

  Filter ReadList(absl::string_view word, auto combine, auto read_member) {
    const size_t start = reader_.position();
    std::vector<Filter> members;
    do {
      members.push_back(read_member());
    } while (reader_.TakeWord(word));
    if (members.size() == 1) return members.front();
    return Checked(start, combine(std::move(members)));
  }

  Filter ReadOperand(int depth) {
    const size_t start = reader_.position();
    if (!Check(start, Size{.depth = depth}.Check())) return {};
    if (reader_.Take('(')) {
      Filter group = ReadAny(depth + 1);
      CloseGroup();
      return group;
    }
    const absl::string_view name = reader_.Word();
    if (name == "SKIP" || name == "WHILE") {
      const auto wrap = name == "SKIP" ? Filter::Skip : Filter::WhileMatch;
      return Checked(start, wrap(ReadOperand(depth + 1)));
    }
    if (name == "AllOf" || name == "AnyOf") {
      const auto combine = name == "AllOf" ? Filter::All : Filter::Any;
      return Checked(start, combine(ReadShortList(depth + 1)));
    }
    return ReadCall(start, name);
  }

  std::vector<Filter> ReadShortList(int depth) {
    reader_.Expect('(');
    std::vector<Filter> members;
    if (!reader_.Sees(')')) members.push_back(ReadAny(depth));
    CloseGroup();
    return members;
  }

  Filter ReadCall(size_t start, absl::string_view name) {
    const Call call = FindCall(name);
    if (call == nullptr) {
      reader_.Fail(start,
                   name.empty() ? "expected a filter" : "unknown filter");
      return {};
    }
    reader_.Expect('(');
    Arguments arguments(reader_);
    Filter filter = call(arguments);
    reader_.Expect(')');
    return Checked(start, std::move(filter));
  }

  void CloseGroup() {
    if (!reader_.Take(')')) reader_.Expected("AND, OR or ')'");
  }

  // Counts each filter as it is built, to refuse before doing too much work.
  Filter Checked(size_t start, Filter filter) {
    const Filter::Node& node = Filter::Node::Of(filter);
    ++total_.parts;
    if (node.children.empty()) total_.searches += node.size.searches;
    Check(start, node.status);
    Check(start, total_.Check());
    return filter;
  }

  bool Check(size_t start, const absl::Status& status) {
    if (!status.ok()) reader_.Fail(start, status.message());
    return status.ok();
  }

  Reader reader_;
  Size total_ = {.parts = 0};
};

}  // namespace
}  // namespace filter

absl::StatusOr<Filter> Filter::Parse(absl::string_view text) {
  STOA_RETURN_IF_ERROR(filter::Size{.bytes = std::ssize(text)}.Check());
  return filter::Parser(text).Run();
}

}  // namespace stoa
