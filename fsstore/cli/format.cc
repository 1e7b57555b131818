#include "fsstore/cli/format.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"

namespace stoa::fsstore {
namespace {

std::string ModeText(const Info& info) {
  std::string text = info.is_folder() ? "d" : "-";
  for (int bit = 8; bit >= 0; --bit) {
    text += ((info.mode >> bit) & 1) != 0 ? "xwr"[bit % 3] : '-';
  }
  return text;
}

std::string TimeText(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone());
}

std::string SizeText(NodeType type, int64_t size) {
  return type == NodeType::kFile ? absl::StrCat(size) : "-";
}

}  // namespace

std::string NameLine(absl::string_view name, NodeType type) {
  return Shown(name) + (type == NodeType::kFolder ? "/\n" : "\n");
}

std::string LongListing(const Info& info) {
  return absl::StrFormat("%s %-8s %9s %s %s", ModeText(info), Shown(info.owner),
                         SizeText(info.type, info.size),
                         TimeText(info.modified),
                         NameLine(info.name, info.type));
}

std::string Details(const Path& path, const Info& info, const Info& parent) {
  std::string text;
  const auto add = [&text](absl::string_view field, absl::string_view value) {
    absl::StrAppendFormat(&text, "%-10s%s\n", field, value);
  };
  add("path:", path.ToString());
  add("type:", info.is_folder() ? "folder" : "file");
  if (!info.is_folder()) {
    add("size:", absl::StrCat(info.size));
    add("crc32:", absl::StrFormat("%08x", info.crc32));
    add("version:", info.etag);
    add("earlier:", Counted(info.earlier_versions, "version"));
  }
  add("owner:", Shown(info.owner));
  add("mode:", absl::StrFormat("%04o", info.mode));
  add("modified:", TimeText(info.modified));
  add("created:", TimeText(info.created));
  add("id:", info.id);
  add("parent:", parent.id);
  return text;
}

std::string UsageLine(const Path& path, const Usage& usage) {
  return absl::StrFormat(
      "%d\t%s\t%s, %s, %s in earlier versions\n", usage.bytes, path.ToString(),
      Counted(usage.files, "file"), Counted(usage.folders, "folder"),
      Counted(usage.version_bytes, "byte"));
}

std::string VersionLine(const FileVersion& version) {
  return absl::StrFormat(
      "%s %-8s %9d %s %s\n", version.id, Shown(version.author), version.size,
      TimeText(version.modified),
      version.current ? "current" : "until " + TimeText(version.expires));
}

std::string TrashLine(const TrashItem& item) {
  return absl::StrFormat("%s %-8s %9s %s %s", Shown(item.id),
                         Shown(item.deleted_by), SizeText(item.type, item.size),
                         TimeText(item.deleted),
                         NameLine(item.path.text(), item.type));
}

std::string UpkeepLine(const UpkeepReport& report) {
  return absl::StrFormat("expired %s and %s; settled %s; reclaimed %s%s\n",
                         Counted(report.expired_trash_items, "trash item"),
                         Counted(report.expired_versions, "version"),
                         Counted(report.settled_changes, "change"),
                         Counted(report.reclaimed_uploads, "upload"),
                         report.compacted ? "; compacted" : "");
}

std::string CheckLine(const CheckReport& report) {
  std::string line = absl::StrFormat(
      "%s: %s and %s, %s", report.problems.empty() ? "ok" : "damaged",
      Counted(report.files, "file"), Counted(report.folders, "folder"),
      Counted(report.bytes, "byte"));
  if (report.unfinished > 0) {
    absl::StrAppend(&line, "; ", Counted(report.unfinished, "change"),
                    " under way or left for upkeep");
  }
  return line + "\n";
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
