#include "db/engine/file_name.h"

#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace stoa {

std::string RegionFolder(RegionId region) {
  return absl::StrCat(kDataFolder, "/", region);
}

std::optional<FileName> FileName::Parse(absl::string_view text) {
  const std::vector<absl::string_view> parts =
      absl::StrSplit(text, absl::ByAnyChar("-."));
  FileName name{.mob = parts.back() == "mob"};
  if (parts.size() == 4 && absl::SimpleAtoi(parts[0], &name.region) &&
      absl::SimpleAtoi(parts[1], &name.epoch) &&
      absl::SimpleAtoi(parts[2], &name.number) && name.ToString() == text) {
    return name;
  }
  return std::nullopt;
}

std::string FileName::ToString() const {
  return absl::StrCat(region, "-", epoch, "-", number, mob ? ".mob" : ".hfile");
}

std::string FileName::Path() const {
  return absl::StrCat(RegionFolder(region), "/", ToString());
}

}  // namespace stoa
