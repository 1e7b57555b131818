#include "fsstore/store/names.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

const utf8proc_uint8_t* Unsigned(absl::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

absl::Status Refuse(absl::string_view name, absl::string_view reason) {
  return absl::InvalidArgumentError(
      absl::StrFormat("'%s' cannot be a name: %s", Shown(name), reason));
}

bool IsAscii(absl::string_view text) {
  return std::ranges::all_of(text, absl::ascii_isascii);
}

// NFC, with further options of utf8proc. Nullopt unless it is UTF-8.
std::optional<std::string> Compose(absl::string_view text, int options) {
  utf8proc_uint8_t* composed = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(Unsigned(text), std::ssize(text), &composed,
                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE |
                                                  UTF8PROC_COMPOSE | options));
  if (size < 0) return std::nullopt;
  const absl::Cleanup release = [composed] { std::free(composed); };
  return std::string(composed, composed + size);
}

bool DisturbsDisplay(utf8proc_int32_t character) {
  const utf8proc_property_t& property = *utf8proc_get_property(character);
  switch (property.bidi_class) {
    case UTF8PROC_BIDI_CLASS_LRE:
    case UTF8PROC_BIDI_CLASS_LRO:
    case UTF8PROC_BIDI_CLASS_RLE:
    case UTF8PROC_BIDI_CLASS_RLO:
    case UTF8PROC_BIDI_CLASS_PDF:
    case UTF8PROC_BIDI_CLASS_LRI:
    case UTF8PROC_BIDI_CLASS_RLI:
    case UTF8PROC_BIDI_CLASS_FSI:
    case UTF8PROC_BIDI_CLASS_PDI:
      return true;
    default:
      return property.category == UTF8PROC_CATEGORY_CC ||
             property.category == UTF8PROC_CATEGORY_ZL ||
             property.category == UTF8PROC_CATEGORY_ZP;
  }
}

}  // namespace

absl::StatusOr<std::string> NameKey(absl::string_view name) {
  if (name.empty()) return Refuse(name, "it is empty");
  if (name == "." || name == "..") {
    return Refuse(name, "it stands for another folder");
  }
  if (absl::StrContains(name, '/')) return Refuse(name, "it holds a slash");
  if (absl::StrContains(name, '\0')) return Refuse(name, "it holds a NUL");
  if (name.size() > kMaxNameBytes) {
    return Refuse(name, absl::StrFormat("it has %d bytes, and the limit is %d",
                                        name.size(), kMaxNameBytes));
  }
  if (IsAscii(name)) return std::string(name);
  std::optional<std::string> composed = Compose(name, 0);
  if (!composed) return Refuse(name, "it is not valid UTF-8");
  return *std::move(composed);
}

std::string Folded(absl::string_view text) {
  if (IsAscii(text)) return absl::AsciiStrToLower(text);
  return Compose(text, UTF8PROC_CASEFOLD).value_or(std::string(text));
}

std::string Varied(absl::string_view name, absl::string_view remark) {
  constexpr size_t kLongestExtension = 16;
  size_t dot = name.rfind('.');
  if (dot == 0 || dot == absl::string_view::npos ||
      name.size() - dot > kLongestExtension) {
    dot = name.size();
  }
  const std::string end = absl::StrCat(" (", remark, ")", name.substr(dot));
  size_t kept = std::min(dot, kMaxNameBytes - end.size());
  while (kept < dot && (name[kept] & 0xC0) == 0x80)
    --kept;  // Whole characters.
  return absl::StrCat(name.substr(0, kept), end);
}

bool LooksTemporary(absl::string_view name) {
  const std::string lower = absl::AsciiStrToLower(name);
  const auto starts = [&](auto part) { return absl::StartsWith(lower, part); };
  const auto ends = [&](auto part) { return absl::EndsWith(lower, part); };
  const auto holds = [&](auto part) { return absl::StrContains(lower, part); };
  return std::ranges::any_of(std::array{"~", ".~", ".goutputstream"}, starts) ||
         std::ranges::any_of(std::array{"~", ".tmp", ".temp", ".bak", ".old",
                                        ".orig", ".part", ".partial"},
                             ends) ||
         std::ranges::any_of(std::array{".sb-", ".tmp.", "___jb_"}, holds);
}

std::string Shown(absl::string_view text) {
  std::string shown;
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t size =
        utf8proc_iterate(Unsigned(text), std::ssize(text), &character);
    const absl::string_view bytes =
        text.substr(0, std::max<utf8proc_ssize_t>(size, 1));
    if (size < 0 || DisturbsDisplay(character)) {
      for (const unsigned char byte : bytes) {
        absl::StrAppendFormat(&shown, "\\x%02X", byte);
      }
    } else {
      absl::StrAppend(&shown, character == '\\' ? "\\" : "", bytes);
    }
    text.remove_prefix(bytes.size());
  }
  return shown;
}

absl::StatusOr<Path> Path::Parse(absl::string_view text) {
  if (text.empty()) return absl::InvalidArgumentError("the path is empty");
  Path path;
  for (const absl::string_view name : absl::StrSplit(text, '/')) {
    if (name.empty() || name == ".") continue;
    STOA_RETURN_IF_ERROR(path.Append(name));
  }
  return path;
}

absl::StatusOr<Path> Path::Of(absl::Span<const std::string> names) {
  Path path;
  for (const std::string& name : names) STOA_RETURN_IF_ERROR(path.Append(name));
  return path;
}

absl::StatusOr<Path> Path::Child(absl::string_view name) const& {
  return Path(*this).Child(name);
}

absl::StatusOr<Path> Path::Child(absl::string_view name) && {
  STOA_RETURN_IF_ERROR(Append(name));
  return std::move(*this);
}

absl::Status Path::Append(absl::string_view name) {
  STOA_RETURN_IF_ERROR(NameKey(name).status());
  if (names_.size() == kMaxPathNames) {
    return Refuse(name, absl::StrFormat("it would lie more than %d names deep",
                                        kMaxPathNames));
  }
  names_.emplace_back(name);
  return absl::OkStatus();
}

Path Path::Prefix(size_t count) const {
  Path prefix = *this;
  prefix.names_.resize(count);
  return prefix;
}

std::string Path::text() const { return "/" + absl::StrJoin(names_, "/"); }

std::string Path::ToString() const { return Shown(text()); }

}  // namespace stoa::fsstore
