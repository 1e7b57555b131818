#include "db/console/shell/syntax.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::shell {
namespace {

constexpr absl::string_view kOffsetPayload = "stoa.shell/offset";
constexpr int kMaxDepth = 16;
constexpr absl::string_view kNoBreakSpace = "\u00A0";

// The straight quote, and the curly ones that web pages turn it into.
using Quotes = std::array<absl::string_view, 3>;
constexpr Quotes kSingleQuotes = {"'", "‘", "’"};
constexpr Quotes kDoubleQuotes = {"\"", "“", "”"};

bool IsWordByte(char byte) { return absl::ascii_isalnum(byte) || byte == '_'; }

class Parser {
 public:
  explicit Parser(absl::string_view source) : source_(source), rest_(source) {}

  absl::StatusOr<std::vector<Statement>> Statements() {
    std::vector<Statement> statements;
    while (!AtEnd()) {
      if (Take(";")) continue;
      STOA_RETURN_IF_ERROR(ReadStatement(statements.emplace_back()));
    }
    return statements;
  }

 private:
  size_t offset() const { return source_.size() - rest_.size(); }

  void SkipBlanks() {
    do {
      rest_ = absl::StripLeadingAsciiWhitespace(rest_);
    } while (absl::ConsumePrefix(&rest_, kNoBreakSpace) ||
             absl::ConsumePrefix(&rest_, "\\\n") || SkipComment());
  }
  bool SkipComment() {
    if (!absl::StartsWith(rest_, "#")) return false;
    rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    return true;
  }
  bool AtEnd() {
    SkipBlanks();
    return rest_.empty();
  }
  bool Sees(absl::string_view token) {
    SkipBlanks();
    return absl::StartsWith(rest_, token);
  }
  bool Take(absl::string_view token) {
    SkipBlanks();
    return absl::ConsumePrefix(&rest_, token);
  }
  absl::string_view TakeWhile(bool (*wanted)(char), size_t most = SIZE_MAX) {
    const absl::string_view head = rest_.substr(0, most);
    const absl::string_view taken =
        head.substr(0, std::ranges::find_if_not(head, wanted) - head.begin());
    rest_.remove_prefix(taken.size());
    return taken;
  }

  absl::Status Expected(absl::string_view what) {
    const bool unfinished = AtEnd() || rest_ == "\\";
    return At(offset(), {unfinished ? absl::StatusCode::kOutOfRange
                                    : absl::StatusCode::kInvalidArgument,
                         absl::StrCat("expected ", what)});
  }

  absl::Status ReadStatement(Statement& statement) {
    statement.offset = offset();
    statement.command = absl::AsciiStrToLower(TakeWhile(IsWordByte));
    if (statement.command.empty()) return Expected("a command");
    if (Take("(")) {
      STOA_RETURN_IF_ERROR(ReadList(")", 0, statement.arguments));
    } else if (!AtEnd() && !Sees(";")) {
      STOA_RETURN_IF_ERROR(ReadList("", 0, statement.arguments));
    }
    return AtEnd() || Sees(";") ? absl::OkStatus() : Expected("a comma");
  }

  // Values and pairs with commas between them, up to and including `closer` if
  // there is one. Each run of pairs becomes a hash.
  absl::Status ReadList(absl::string_view closer, int depth,
                        std::vector<Value>& list) {
    bool in_pairs = false;
    do {
      if (!closer.empty() && Sees(closer)) break;
      STOA_ASSIGN_OR_RETURN(Value value, ReadValue(depth));
      if (!Take("=>")) {
        in_pairs = false;
        list.push_back(std::move(value));
        continue;
      }
      if (!std::exchange(in_pairs, true)) {
        list.push_back({Value::Kind::kHash, value.offset});
      }
      STOA_RETURN_IF_ERROR(ReadPair(std::move(value), depth, list.back()));
    } while (Take(","));
    return closer.empty() || Take(closer)
               ? absl::OkStatus()
               : Expected(absl::StrCat("a comma or ", closer));
  }

  absl::Status ReadPair(Value key, int depth, Value& hash) {
    if (key.kind != Value::Kind::kString) {
      return ErrorAt(key.offset, "a key must be a name, such as VERSIONS");
    }
    for (const Value& other : hash.keys) {
      if (!absl::EqualsIgnoreCase(other.text, key.text)) continue;
      return ErrorAt(key.offset, Printable(key.text) + " is given twice");
    }
    STOA_ASSIGN_OR_RETURN(Value value, ReadValue(depth));
    hash.keys.push_back(std::move(key));
    hash.items.push_back(std::move(value));
    return absl::OkStatus();
  }

  absl::StatusOr<Value> ReadValue(int depth) {
    SkipBlanks();
    Value value{.offset = offset()};
    if (depth > kMaxDepth) return ErrorAt(offset(), "this nests too deeply");
    if (Take("[")) {
      value.kind = Value::Kind::kArray;
      STOA_RETURN_IF_ERROR(ReadList("]", depth + 1, value.items));
    } else if (Take("{")) {
      value.kind = Value::Kind::kHash;
      STOA_RETURN_IF_ERROR(ReadHash(depth + 1, value));
    } else if (const Quotes* quotes = QuotesAhead()) {
      STOA_RETURN_IF_ERROR(ReadString(*quotes, value));
    } else {
      STOA_RETURN_IF_ERROR(ReadWord(value));
    }
    return value;
  }

  absl::Status ReadHash(int depth, Value& hash) {
    do {
      if (Sees("}")) break;
      STOA_ASSIGN_OR_RETURN(Value key, ReadValue(depth));
      if (!Take("=>")) return Expected("=>");
      STOA_RETURN_IF_ERROR(ReadPair(std::move(key), depth, hash));
    } while (Take(","));
    return Take("}") ? absl::OkStatus() : Expected("a comma or }");
  }

  // A number, a boolean, or the name in front of =>.
  absl::Status ReadWord(Value& value) {
    const bool negative = absl::ConsumePrefix(&rest_, "-");
    const absl::string_view word = TakeWhile(IsWordByte);
    if (word.empty()) return Expected("a value");
    value.text = std::string(word);
    if (negative || absl::ascii_isdigit(word.front())) {
      return ToNumber(negative, value);
    }
    if (word == "true" || word == "false") {
      value.kind = Value::Kind::kBoolean;
    } else if (!Sees("=>")) {
      return ErrorAt(value.offset, absl::StrCat("expected quotes around ", word,
                                                ", or => after it"));
    }
    return absl::OkStatus();
  }

  absl::Status ToNumber(bool negative, Value& value) const {
    const std::string digits = absl::StrReplaceAll(value.text, {{"_", ""}});
    // Ruby would read it as octal, and a row key would lose the zero.
    if (digits.size() > 1 && digits.front() == '0') {
      return ErrorAt(value.offset, "a leading zero needs quotes around it");
    }
    int64_t number = 0;
    if (absl::StartsWith(rest_, ".") ||
        !absl::SimpleAtoi(absl::StrCat(negative ? "-" : "", digits), &number)) {
      return ErrorAt(value.offset,
                     "expected a whole number of at most 64 bits, or quotes");
    }
    value.kind = Value::Kind::kNumber;
    value.text = absl::StrCat(number);
    return absl::OkStatus();
  }

  const Quotes* QuotesAhead() {
    for (const Quotes* quotes : {&kSingleQuotes, &kDoubleQuotes}) {
      for (const absl::string_view quote : *quotes) {
        if (Sees(quote)) return quotes;
      }
    }
    return nullptr;
  }

  // Within straight quotes, curly ones are text.
  absl::Status ReadString(const Quotes& quotes, Value& value) {
    const bool curly = !Sees(quotes.front());
    const auto take_quote = [&] {
      return std::any_of(quotes.begin(), curly ? quotes.end() : &quotes[1],
                         [&](absl::string_view quote) {
                           return absl::ConsumePrefix(&rest_, quote);
                         });
    };
    take_quote();
    while (!take_quote()) {
      if (rest_.empty() || rest_.front() == '\n') {
        return ErrorAt(value.offset, "this quote is not closed");
      }
      if (&quotes == &kDoubleQuotes && rest_.front() == '\\') {
        STOA_RETURN_IF_ERROR(ReadEscape(value.text));
        continue;
      }
      if (absl::StartsWith(rest_, "\\\\") || absl::StartsWith(rest_, "\\'")) {
        rest_.remove_prefix(1);
      }
      value.text += rest_.front();
      rest_.remove_prefix(1);
    }
    return absl::OkStatus();
  }

  absl::Status ReadEscape(std::string& text) {
    constexpr absl::string_view kLetters = "abefnrstv\\\"'#";
    constexpr absl::string_view kMeanings = "\a\b\x1B\f\n\r \t\v\\\"'#";
    const size_t start = offset();
    rest_.remove_prefix(1);
    const bool hex = absl::ConsumePrefix(&rest_, "x");
    const absl::string_view digits =
        hex ? TakeWhile([](char c) { return absl::ascii_isxdigit(c); }, 2)
            : TakeWhile([](char c) { return c >= '0' && c <= '7'; }, 3);
    if (uint8_t byte = 0;
        std::from_chars(digits.begin(), digits.end(), byte, hex ? 16 : 8).ec ==
        std::errc()) {
      text += static_cast<char>(byte);
    } else if (!hex && digits.empty() && !rest_.empty() &&
               absl::StrContains(kLetters, rest_.front())) {
      text += kMeanings[kLetters.find(rest_.front())];
      rest_.remove_prefix(1);
    } else {
      return ErrorAt(start, R"(unknown escape; write a byte as \xNN, and a )"
                            R"(backslash as \\)");
    }
    return absl::OkStatus();
  }

  const absl::string_view source_;
  absl::string_view rest_;
};

}  // namespace

absl::StatusOr<std::vector<Statement>> Parse(absl::string_view source) {
  if (const size_t zero = source.find('\0'); zero != absl::string_view::npos) {
    return ErrorAt(
        zero, "a zero byte, as in a UTF-16 file; save the script as UTF-8");
  }
  return Parser(source).Statements();
}

absl::Status At(size_t offset, absl::Status status) {
  status.SetPayload(kOffsetPayload, absl::Cord(absl::StrCat(offset)));
  return status;
}

absl::Status ErrorAt(size_t offset, absl::string_view message) {
  return At(offset, absl::InvalidArgumentError(message));
}

std::optional<size_t> OffsetOf(const absl::Status& status) {
  const auto payload = status.GetPayload(kOffsetPayload);
  size_t offset = 0;
  if (!payload || !absl::SimpleAtoi(std::string(*payload), &offset)) {
    return std::nullopt;
  }
  return offset;
}

}  // namespace stoa::shell
