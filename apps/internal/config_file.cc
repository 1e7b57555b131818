#include "apps/internal/config_file.h"

#include <iconv.h>

#include <cerrno>
#include <cstdio>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "stoa/status.h"

namespace stoa::apps {
namespace {

constexpr size_t kFileBytes = 1 << 20;
// As in text that was copied from a web page.
constexpr absl::string_view kNoBreakSpace = "\u00A0";

absl::StatusOr<std::string> FromUtf16(std::string text) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (converter == reinterpret_cast<iconv_t>(-1)) {
    return absl::InvalidArgumentError("it is UTF-16; save it as UTF-8");
  }
  const absl::Cleanup close = [converter] { iconv_close(converter); };
  std::string converted(text.size() * 2, '\0');
  char* from = text.data();
  char* to = converted.data();
  size_t unread = text.size();
  size_t room = converted.size();
  iconv(converter, &from, &unread, &to, &room);
  if (unread > 0) return absl::InvalidArgumentError("its UTF-16 is damaged");
  converted.resize(converted.size() - room);
  return converted;
}

class ConfigParser {
 public:
  explicit ConfigParser(absl::string_view text) : rest_(text) {}

  absl::StatusOr<std::vector<ConfigEntry>> Parse() {
    std::vector<ConfigEntry> entries;
    std::string section;
    while (SkipBlankLines()) {
      if (Take("[")) {
        section = TakeUntil("]\n");
        if (!Take("]")) return Error("expected ] after the section's name");
      } else {
        ConfigEntry& entry = entries.emplace_back();
        entry = {.line = line_, .section = section};
        STOA_RETURN_IF_ERROR(ParseEntry(entry));
      }
      SkipComment();
      if (!rest_.empty() && rest_.front() != '\n') {
        return Error("expected the end of the line");
      }
    }
    return entries;
  }

 private:
  absl::Status ParseEntry(ConfigEntry& entry) {
    entry.name = TakeUntil(absl::StrCat("=: \t\n", kNoBreakSpace));
    if (entry.name.empty() || !(Take("=") || Take(":"))) {
      return Error("expected NAME = VALUE; a comment starts with #");
    }
    entry.is_list = Take("[");
    if (!entry.is_list) return ParseValue("\n", entry);
    while (SkipBlankLines()) {
      if (Take("]")) return absl::OkStatus();
      STOA_RETURN_IF_ERROR(ParseValue(",]\n", entry));
      if (SkipBlankLines() && !Take(",") && rest_.front() != ']') break;
    }
    line_ = entry.line;
    return Error("expected a list such as [\"a\", \"b\"]");
  }

  // A value without quotes ends at one of `ends`, or at a space and a comment.
  absl::Status ParseValue(absl::string_view ends, ConfigEntry& entry) {
    std::string& value = entry.values.emplace_back();
    if (Take("\"")) return ParseQuoted('"', value);
    if (Take("'")) return ParseQuoted('\'', value);
    for (const absl::string_view curly : {"“", "„", "‘"}) {
      if (Take(curly)) return Error("expected straight quotes, not curly ones");
    }
    if (absl::StartsWith(rest_, "#")) {
      return Error("a value that starts with # needs quotes");
    }
    size_t size = 0;
    while (size < rest_.size() && !absl::StrContains(ends, rest_[size]) &&
           !(size > 0 && absl::ascii_isblank(rest_[size - 1]) &&
             StartsComment(rest_[size]))) {
      ++size;
    }
    value = std::string(absl::StripAsciiWhitespace(rest_.substr(0, size)));
    rest_.remove_prefix(size);
    return absl::OkStatus();
  }

  absl::Status ParseQuoted(char quote, std::string& value) {
    constexpr absl::string_view kEscaped = "\\\"nt";
    constexpr absl::string_view kMeant = "\\\"\n\t";
    for (size_t i = 0; i < rest_.size() && rest_[i] != '\n'; ++i) {
      if (rest_[i] == quote) {
        rest_.remove_prefix(i + 1);
        return absl::OkStatus();
      }
      if (quote == '\'' || rest_[i] != '\\' || i + 1 == rest_.size()) {
        value += rest_[i];
        continue;
      }
      const size_t escape = kEscaped.find(rest_[++i]);
      if (escape == absl::string_view::npos) {
        return Error(
            "a backslash must be doubled, or stand in 'single quotes'");
      }
      value += kMeant[escape];
    }
    return Error("the closing quote is missing");
  }

  static bool StartsComment(char c) { return c == '#' || c == ';'; }

  // Skips spaces, whether or not `text` follows them.
  bool Take(absl::string_view text) {
    while (absl::ConsumePrefix(&rest_, " ") ||
           absl::ConsumePrefix(&rest_, "\t") ||
           absl::ConsumePrefix(&rest_, kNoBreakSpace)) {
    }
    return absl::ConsumePrefix(&rest_, text);
  }
  std::string TakeUntil(absl::string_view ends) {
    const absl::string_view text = rest_.substr(0, rest_.find_first_of(ends));
    rest_.remove_prefix(text.size());
    return std::string(absl::StripAsciiWhitespace(text));
  }
  void SkipComment() {
    if (Take("#") || Take(";")) TakeUntil("\n");
  }
  // False at the end of the text.
  bool SkipBlankLines() {
    for (SkipComment(); Take("\n"); SkipComment()) ++line_;
    return !rest_.empty();
  }

  absl::Status Error(absl::string_view problem) const {
    return absl::InvalidArgumentError(
        absl::StrCat("line ", line_, ": ", problem));
  }

  absl::string_view rest_;
  int line_ = 1;
};

}  // namespace

absl::StatusOr<std::vector<ConfigEntry>> ParseConfig(absl::string_view text) {
  return ConfigParser(text).Parse();
}

absl::StatusOr<std::string> ReadSmallText(const std::string& path) {
  const std::string cannot = "cannot read " + path;
  std::FILE* const file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return absl::ErrnoToStatus(errno, cannot);
  const absl::Cleanup close = [file] { std::fclose(file); };
  std::string text(kFileBytes + 1, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  if (std::ferror(file) != 0) return absl::ErrnoToStatus(errno, cannot);
  if (text.size() > kFileBytes) {
    return absl::InvalidArgumentError(cannot + ": it is over 1 MiB");
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    absl::StatusOr<std::string> converted = FromUtf16(std::move(text));
    if (!converted.ok()) return WithContext(converted.status(), cannot);
    text = *std::move(converted);
  }
  if (absl::StrContains(text, '\0')) {
    return absl::InvalidArgumentError(cannot + ": it is not UTF-8 text");
  }
  return absl::StrReplaceAll(absl::StripPrefix(text, "\xEF\xBB\xBF"),
                             {{"\r\n", "\n"}, {"\r", "\n"}});
}

}  // namespace stoa::apps
