#include "db/engine/manifest.h"

#include "db/base/coding.h"
#include "db/base/format_version.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr uint64_t kFormat = 1;

void AppendName(const FileName& name, std::string& to) {
  AppendVarints({name.region, name.epoch, name.number}, to);
}

FileName ReadName(ByteReader& reader, bool mob) {
  return {reader.Varint(), reader.Varint(), reader.Varint(), mob};
}

void AppendEntries(const std::vector<StoreFileEntry>& entries,
                   std::string& to) {
  AppendVarint(entries.size(), to);
  for (const StoreFileEntry& entry : entries) {
    AppendName(entry.name, to);
    AppendSized(entry.family, to);
    AppendVarint(entry.family_since, to);
    AppendVarint(entry.bytes, to);
    AppendVarint(entry.created_ms, to);
    AppendVarints({entry.has_version_markers, entry.major}, to);
    AppendSized(entry.rows.start, to);
    AppendSized(entry.rows.stop, to);
    AppendVarints({entry.clipped, entry.mob.size()}, to);
    for (const MobUse& use : entry.mob) {
      AppendName(use.name, to);
      AppendVarint(use.file_bytes, to);
      AppendVarint(use.value_bytes, to);
      AppendVarint(use.used_bytes, to);
    }
  }
}

std::vector<StoreFileEntry> ReadEntries(ByteReader& reader) {
  std::vector<StoreFileEntry> entries(reader.Count());
  for (StoreFileEntry& entry : entries) {
    entry = {.name = ReadName(reader, /*mob=*/false),
             .family = std::string(reader.Sized()),
             .family_since = reader.Varint(),
             .bytes = reader.Varint<int64_t>(),
             .created_ms = reader.Varint<int64_t>(),
             .has_version_markers = reader.Varint<bool>(),
             .major = reader.Varint<bool>(),
             .rows = {std::string(reader.Sized()), std::string(reader.Sized())},
             .clipped = reader.Varint<bool>()};
    entry.mob.resize(reader.Count());
    for (MobUse& use : entry.mob) {
      use = {ReadName(reader, /*mob=*/true), reader.Varint<int64_t>(),
             reader.Varint<int64_t>(), reader.Varint<int64_t>()};
    }
  }
  return entries;
}

}  // namespace

std::string Manifest::Encode() const {
  std::string bytes;
  AppendVarints({kFormat, flushed}, bytes);
  AppendVarint(last_stamp, bytes);
  AppendEntries(files, bytes);
  AppendVarint(epoch, bytes);
  AppendEntries(retired, bytes);
  AppendVarint(writing.size(), bytes);
  for (const uint64_t number : writing) AppendVarint(number, bytes);
  AppendVarint(next_file, bytes);
  return bytes;
}

absl::StatusOr<Manifest> Manifest::Decode(absl::string_view bytes) {
  Manifest manifest;
  if (bytes.empty()) return manifest;
  ByteReader reader(bytes);
  STOA_RETURN_IF_ERROR(
      ReadFormatVersion(reader, kFormat, "a region's file list"));
  manifest.flushed = reader.Varint();
  manifest.last_stamp = reader.Varint<Timestamp>();
  manifest.files = ReadEntries(reader);
  manifest.epoch = reader.Varint();
  manifest.retired = ReadEntries(reader);
  manifest.writing.resize(reader.Count());
  for (uint64_t& number : manifest.writing) number = reader.Varint();
  manifest.next_file = reader.Varint();
  if (!reader.ok()) {
    return absl::DataLossError("a region's file list cannot be read");
  }
  return manifest;
}

}  // namespace stoa
