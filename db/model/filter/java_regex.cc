#include "db/model/filter/java_regex.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "stoa/status.h"

namespace stoa::filter {
namespace {

struct Rule {
  absl::string_view java;
  absl::string_view meaning;
};

// `meaning` is the name of what is refused.
constexpr Rule kRefusedAnywhere[] = {
    {"\\k", "a backreference"},
    {"\\G", "\\G"},
    {"\\X", "\\X"},
    {"\\N", "\\N{name}"},
    {"\\R", "\\R"},
    {"\\h", "\\h"},
    {"\\H", "\\H"},
    {"\\v", "\\v"},
    {"\\V", "\\V"},
    {"\\c", "\\cX"},
    {"\\C", "\\C"},
    {"\\b{", "\\b{g}"},
};
constexpr Rule kRefusedInClass[] = {
    {"[", "a class within a class"},
    {"&&", "an intersection of classes"},
};
constexpr Rule kRefusedOutsideClass[] = {
    {"(?=", "lookahead"},
    {"(?!", "lookahead"},
    {"(?<=", "lookbehind"},
    {"(?<!", "lookbehind"},
    {"(?>", "an atomic group"},
    {"*+", "a possessive quantifier"},
    {"++", "a possessive quantifier"},
    {"?+", "a possessive quantifier"},
};

// `meaning` is RE2's spelling. Java's ends also match before a last line break.
constexpr Rule kRewrittenOutsideClass[] = {
    {"$", R"((?:$|(?:\r\n?|\n)\z))"},
    {"\\Z", R"((?:(?:\r\n?|\n)?\z))"},
};

// `meaning` is the POSIX class that RE2 knows it by.
constexpr Rule kNamedClasses[] = {
    {"{Lower}", "lower"},   {"{Upper}", "upper"}, {"{ASCII}", "ascii"},
    {"{Alpha}", "alpha"},   {"{Digit}", "digit"}, {"{Alnum}", "alnum"},
    {"{Punct}", "punct"},   {"{Graph}", "graph"}, {"{Print}", "print"},
    {"{Blank}", "blank"},   {"{Cntrl}", "cntrl"}, {"{Space}", "space"},
    {"{XDigit}", "xdigit"},
};

class Translator {
 public:
  explicit Translator(absl::string_view pattern)
      : pattern_(pattern), rest_(pattern) {}

  absl::StatusOr<std::string> Run() {
    while (!rest_.empty()) {
      start_ = pattern_.size() - rest_.size();
      STOA_RETURN_IF_ERROR(TranslateOne());
    }
    return std::move(out_);
  }

 private:
  absl::Status TranslateOne() {
    if (const Rule* rule = Take(kRefusedAnywhere)) return Refuse(rule->meaning);
    if (const Rule* rule =
            in_class_ ? Take(kRefusedInClass) : Take(kRefusedOutsideClass)) {
      return Refuse(rule->meaning);
    }
    if (const Rule* rule = in_class_ ? nullptr : Take(kRewrittenOutsideClass)) {
      absl::StrAppend(&out_, rule->meaning);
      return absl::OkStatus();
    }
    if (rest_.size() > 1 && Take("\\")) return TranslateEscape();
    if (!in_class_ && Take("(?")) return TranslateGroup();
    if (!in_class_ && Copy("[")) {
      in_class_ = true;
      Copy("^");
      Copy("]");  // A member, in this place.
    } else if (Copy("]")) {
      in_class_ = false;
    } else if (!in_class_ && Copy("{")) {
      absl::StrAppend(&out_, TakeBytes(rest_.find_first_not_of("0123456789,")));
      if (Take("}+")) return Refuse("a possessive quantifier");
    } else {
      absl::StrAppend(&out_, TakeBytes(1));
    }
    return absl::OkStatus();
  }

  // After a backslash.
  absl::Status TranslateEscape() {
    const char letter = TakeBytes(1).front();
    switch (letter) {
      case 'Q':
        TranslateQuoted();
        break;
      case 'e':
        out_ += "\\x1B";
        break;
      case 'u':
        return TranslateCodeUnit();
      case '0':
        TranslateOctal();
        break;
      case 's':
      case 'S':
        AppendClass("space", /*negated=*/letter == 'S');
        break;
      case 'p':
      case 'P':
        TranslateProperty(letter);
        break;
      default:
        if (absl::ascii_isdigit(letter)) return Refuse("a backreference");
        // RE2 allows no backslash before a character outside ASCII.
        if (absl::ascii_isascii(letter)) out_ += '\\';
        out_ += letter;
    }
    return absl::OkStatus();
  }

  void TranslateQuoted() {
    for (const char byte : TakeBytes(rest_.find("\\E"))) {
      if (absl::ascii_ispunct(byte)) out_ += '\\';
      out_ += byte;
    }
    Take("\\E");
  }

  absl::Status TranslateCodeUnit() {
    const std::string digits = absl::AsciiStrToUpper(TakeBytes(4));
    if (digits >= "D800" && digits <= "DFFF") {
      return Refuse("a surrogate (write \\x{1F600})");
    }
    // Too few digits become a pattern that RE2 refuses.
    absl::StrAppend(&out_, "\\x{", digits, digits.size() == 4 ? "}" : "");
    return absl::OkStatus();
  }

  void TranslateOctal() {
    int code = 0;
    for (int digits = 0; digits < 3 && code < 040 && !rest_.empty() &&
                         rest_.front() >= '0' && rest_.front() <= '7';
         ++digits) {
      code = code * 8 + (TakeBytes(1).front() - '0');
    }
    absl::StrAppendFormat(&out_, "\\x%02X", code);
  }

  void TranslateProperty(char letter) {
    if (const Rule* rule = Take(kNamedClasses)) {
      AppendClass(rule->meaning, /*negated=*/letter == 'P');
      return;
    }
    out_ += {'\\', letter};
    if (Copy("{")) Take("Is");
  }

  // After "(?".
  absl::Status TranslateGroup() {
    if (Take("<")) {
      TakeBytes(rest_.find('>'));
      Take(">");
      out_ += '(';
      return absl::OkStatus();
    }
    const absl::string_view flags = TakeBytes(rest_.find_first_of(":)"));
    if (flags.find_first_not_of("ims-") != absl::string_view::npos) {
      return Refuse("a flag other than i, m and s");
    }
    absl::StrAppend(&out_, "(?", flags);
    return absl::OkStatus();
  }

  void AppendClass(absl::string_view name, bool negated) {
    absl::StrAppend(&out_, in_class_ ? "[:" : "[[:", negated ? "^" : "", name,
                    in_class_ ? ":]" : ":]]");
  }

  absl::Status Refuse(absl::string_view construct) const {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the regular expression has %s at byte %d, which is not supported: "
        "patterns run on RE2, in linear time",
        construct, start_ + 1));
  }

  bool Take(absl::string_view text) {
    return absl::ConsumePrefix(&rest_, text);
  }
  template <size_t kCount>
  const Rule* Take(const Rule (&rules)[kCount]) {
    for (const Rule& rule : rules) {
      if (Take(rule.java)) return &rule;
    }
    return nullptr;
  }
  // Or all that are left, if fewer.
  absl::string_view TakeBytes(size_t count) {
    const absl::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  bool Copy(absl::string_view text) {
    if (!Take(text)) return false;
    absl::StrAppend(&out_, text);
    return true;
  }

  const absl::string_view pattern_;
  absl::string_view rest_;
  size_t start_ = 0;  // Of the construct at hand.
  bool in_class_ = false;
  std::string out_;
};

}  // namespace

absl::StatusOr<std::string> JavaRegexToRe2(absl::string_view pattern) {
  return Translator(pattern).Run();
}

}  // namespace stoa::filter
