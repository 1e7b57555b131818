#include "fsstore/store/names.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>

#include "absl/cleanup/cleanup.h"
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
  utf8proc_uint8_t* composed = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(
      Unsigned(name), std::ssize(name), &composed,
      static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  if (size < 0) return Refuse(name, "it is not valid UTF-8");
  const absl::Cleanup release = [composed] { std::free(composed); };
  return std::string(composed, composed + size);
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

absl::StatusOr<Path> Path::Child(absl::string_view name) const {
  Path child = *this;
  STOA_RETURN_IF_ERROR(child.Append(name));
  return child;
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
