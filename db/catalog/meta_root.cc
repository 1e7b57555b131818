#include "db/catalog/meta_root.h"

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "db/base/coding.h"
#include "db/base/crc32c.h"
#include "db/base/format_version.h"
#include "db/engine/file_name.h"
#include "db/fs/path.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr absl::string_view kFolder = "meta";
constexpr absl::string_view kSuffix = ".root";
constexpr uint64_t kFormat = 1;

// Empty if there is none.
std::string Newest(const std::vector<std::string>& sorted_names) {
  std::string newest;
  for (const std::string& name : sorted_names) {
    if (absl::EndsWith(name, kSuffix)) newest = name;
  }
  return newest;
}

std::string Encode(const RegionRecord& record) {
  std::string body;
  AppendVarints({kFormat, record.version.epoch, record.version.revision}, body);
  AppendSized(record.place.Encode(), body);
  body += record.manifest;
  std::string bytes;
  AppendBigEndian<uint32_t>(Crc32c(body), bytes);
  return bytes + body;
}

absl::StatusOr<RegionRecord> Decode(absl::string_view bytes,
                                    absl::string_view path) {
  ByteReader reader(bytes);
  const auto checksum = reader.BigEndian<uint32_t>();
  if (checksum != Crc32c(reader.rest())) reader.Fail();
  STOA_RETURN_IF_ERROR(ReadFormatVersion(reader, kFormat, path));
  if (!reader.ok()) {
    return absl::DataLossError(
        absl::StrCat(path, " is damaged; restore the database from a backup"));
  }
  RegionRecord record{kMetaRegion, {reader.Varint(), reader.Varint()}};
  STOA_ASSIGN_OR_RETURN(record.place, Placement::Decode(reader.Sized()));
  record.manifest = std::string(reader.rest());
  return record;
}

// Starting afresh beside store files would have them collected as garbage.
absl::StatusOr<RegionRecord> FirstRecord(FileSystem& fs) {
  STOA_ASSIGN_OR_RETURN(const auto regions, ListIfThere(fs, kDataFolder));
  if (regions.empty()) return RegionRecord{kMetaRegion};
  return absl::DataLossError(absl::StrCat(
      "the database has store files, but its folder '", kFolder,
      "' is missing or empty; restore the database from a backup"));
}

}  // namespace

bool IsMetaFile(absl::string_view path) {
  // The folder of meta's logs has the name of the roots' folder too.
  const absl::string_view folder = FolderOf(path);
  return NameOf(folder) == kFolder || folder == RegionFolder(kMetaRegion);
}

absl::StatusOr<RegionRecord> ReadMetaRoot(FileSystem& fs) {
  std::string tried;
  absl::StatusOr<std::string> bytes;
  // A publisher may remove the file between the listing and the reading.
  do {
    STOA_ASSIGN_OR_RETURN(const auto names, ListIfThere(fs, kFolder));
    if (Newest(names).empty()) return FirstRecord(fs);
    const std::string newest = JoinPath(kFolder, Newest(names));
    if (newest == tried) break;
    tried = newest;
    bytes = ReadFile(fs, tried);
  } while (absl::IsNotFound(bytes.status()));
  STOA_RETURN_IF_ERROR(bytes.status());
  // Its publisher may not have got this far.
  STOA_RETURN_IF_ERROR(fs.SyncFolder(kFolder));
  return Decode(*bytes, tried);
}

absl::Status PublishMetaRoot(FileSystem& fs, const RegionRecord& record) {
  const std::string name = absl::StrFormat(
      "%012d-%012d%s", record.version.epoch, record.version.revision, kSuffix);
  STOA_RETURN_IF_ERROR(fs.CreateFolder(kFolder));
  const absl::Status published =
      PublishFile(fs, JoinPath(kFolder, name), Encode(record));
  if (!absl::IsAlreadyExists(published)) STOA_RETURN_IF_ERROR(published);
  STOA_ASSIGN_OR_RETURN(const auto names, fs.List(kFolder));
  if (!published.ok() || Newest(names) != name) {
    return absl::AbortedError("the meta region has a newer owner");
  }
  for (const std::string& other : names) {
    // The next version tries again.
    if (other < name) fs.Remove(JoinPath(kFolder, other)).IgnoreError();
  }
  return absl::OkStatus();
}

}  // namespace stoa
