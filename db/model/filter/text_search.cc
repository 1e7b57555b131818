#include "db/model/filter/text_search.h"

#include <re2/re2.h>

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "db/model/filter/java_regex.h"
#include "stoa/bytes.h"
#include "stoa/limits.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// For one compiled pattern, with the states that RE2 caches as it searches.
constexpr int64_t kMemoryBytes = 1 << 20;

struct Sequence {
  size_t size;
  bool valid;
};

// The character at the start of `text`, whose first byte is not ASCII, or the
// invalid bytes that Java reads as one U+FFFD.
Sequence FirstSequence(absl::string_view text) {
  const auto byte = [&](size_t i) { return static_cast<uint8_t>(text[i]); };
  const uint8_t lead = byte(0);
  if (lead < 0xC2 || lead > 0xF4) return {1, false};
  const size_t full_size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  uint8_t high = lead == 0xF4 ? 0x8F : 0xBF;
  for (size_t i = 1; i < full_size; ++i) {
    if (i == text.size() || byte(i) < low || byte(i) > high) return {i, false};
    low = 0x80;
    high = 0xBF;
  }
  const bool surrogate = lead == 0xED && byte(1) >= 0xA0;
  return {full_size, !surrogate};
}

// `text` itself if it is valid UTF-8; otherwise a mended copy in `scratch`,
// which must be empty.
absl::string_view AsUtf8(absl::string_view text, std::string& scratch) {
  size_t copied = 0;
  for (size_t i = 0; i < text.size();) {
    if (static_cast<uint8_t>(text[i]) < 0x80) {
      ++i;
      continue;
    }
    const auto [size, valid] = FirstSequence(text.substr(i));
    if (!valid) {
      absl::StrAppend(&scratch, text.substr(copied, i - copied), "\uFFFD");
      copied = i + size;
    }
    i += size;
  }
  if (copied == 0) return text;
  absl::StrAppend(&scratch, text.substr(copied));
  return scratch;
}

re2::StringPiece Piece(absl::string_view text) {
  return {text.data(), text.size()};
}

class Re2Search final : public TextSearch {
 public:
  Re2Search(absl::string_view pattern, const RE2::Options& options)
      : regex_(Piece(pattern), options) {}

  absl::Status status() const {
    if (regex_.ok()) return absl::OkStatus();
    return absl::InvalidArgumentError(absl::StrCat(
        "bad regular expression: ", Printable(regex_.error().substr(0, 100))));
  }

  bool IsFoundIn(absl::string_view text) const override {
    std::string scratch;
    if (regex_.options().encoding() == RE2::Options::EncodingUTF8) {
      text = AsUtf8(text, scratch);
    }
    return RE2::PartialMatch(Piece(text), regex_);
  }

 private:
  const RE2 regex_;
};

absl::Status CheckLength(absl::string_view pattern) {
  if (pattern.size() <= limits::kPatternBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrFormat(
      "a substring or regular expression is past the limit of %d bytes",
      limits::kPatternBytes));
}

TextSearch::Compiled Compile(absl::string_view pattern, RegexOptions flags) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_never_capture(true);
  options.set_max_mem(kMemoryBytes);
  options.set_case_sensitive(!flags.ignore_case);
  if (flags.raw_bytes) options.set_encoding(RE2::Options::EncodingLatin1);
  auto search = std::make_shared<const Re2Search>(
      absl::StrCat(flags.multiline ? "(?m)" : "", flags.dot_all ? "(?s)" : "",
                   pattern),
      options);
  STOA_RETURN_IF_ERROR(search->status());
  return search;
}

}  // namespace

TextSearch::Compiled TextSearch::ForSubstring(absl::string_view text) {
  STOA_RETURN_IF_ERROR(CheckLength(text));
  std::string scratch;
  return Compile(RE2::QuoteMeta(Piece(AsUtf8(text, scratch))),
                 {.ignore_case = true});
}

TextSearch::Compiled TextSearch::ForRegex(absl::string_view pattern,
                                          RegexOptions options) {
  STOA_RETURN_IF_ERROR(CheckLength(pattern));
  STOA_ASSIGN_OR_RETURN(const std::string translated,
                        filter::JavaRegexToRe2(pattern));
  return Compile(translated, options);
}

}  // namespace stoa
