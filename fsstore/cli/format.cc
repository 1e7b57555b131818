#include "fsstore/cli/format.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"

namespace stoa::fsstore {
namespace {

std::string ModeText(const Node& node) {
  std::string text = node.type == NodeType::kFolder ? "d" : "-";
  for (int bit = 8; bit >= 0; --bit) {
    text += ((node.attributes.mode >> bit) & 1) != 0 ? "xwr"[bit % 3] : '-';
  }
  return text;
}

std::string TimeText(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone());
}

}  // namespace

std::string ShortListing(const Entry& entry) {
  return Shown(entry.name) + (entry.type == NodeType::kFolder ? "/\n" : "\n");
}

std::string LongListing(const Node& node) {
  return absl::StrFormat(
      "%s %-8s %9s %s %s", ModeText(node), Shown(node.owner),
      node.type == NodeType::kFile ? absl::StrCat(node.size) : "-",
      TimeText(node.attributes.modified), ShortListing(node));
}

std::string Details(const Path& path, const Node& node) {
  std::string text;
  const auto add = [&text](absl::string_view field, absl::string_view value) {
    absl::StrAppendFormat(&text, "%-10s%s\n", field, value);
  };
  add("path:", path.ToString());
  add("type:", TypeName(node.type));
  if (node.type == NodeType::kFile) {
    add("size:", absl::StrCat(node.size));
    add("crc32:", absl::StrFormat("%08x", node.crc32));
  }
  add("owner:", Shown(node.owner));
  add("mode:", absl::StrFormat("%04o", node.attributes.mode));
  add("modified:", TimeText(node.attributes.modified));
  add("created:", TimeText(node.created));
  add("id:", node.id.ToString());
  add("parent:", node.parent.ToString());
  return text;
}

std::string SummaryLine(const TransferSummary& summary) {
  std::string line = absl::StrFormat(
      "copied %s and %s, %s, to %s", Counted(summary.files, "file"),
      Counted(summary.folders, "folder"), Counted(summary.bytes, "byte"),
      summary.target);
  if (summary.replaced_files > 0) {
    line += "; replaced " + Counted(summary.replaced_files, "file");
  }
  if (summary.kept_files > 0) {
    line += "; skipped " + Counted(summary.kept_files, "identical file");
  }
  return line + "\n";
}

std::string Counted(int64_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace stoa::fsstore
