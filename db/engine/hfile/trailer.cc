#include "db/engine/hfile/trailer.h"

#include <array>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "db/base/coding.h"
#include "db/base/crc32c.h"
#include "db/engine/hfile/format.h"
#include "db/engine/hfile/proto_wire.h"

namespace stoa::hfile {
namespace {

constexpr absl::string_view kMagic = "TRABLK\"$";
constexpr uint32_t kMajorVersion = 3;
constexpr uint32_t kMinorVersion = 3;

// Fields 1 to 10, in order.
constexpr std::array kNumbers = {&Trailer::file_info_offset,
                                 &Trailer::root_index_offset,
                                 &Trailer::uncompressed_index_bytes,
                                 &Trailer::uncompressed_bytes,
                                 &Trailer::root_index_entries,
                                 &Trailer::meta_index_entries,
                                 &Trailer::cells,
                                 &Trailer::index_levels,
                                 &Trailer::first_data_offset,
                                 &Trailer::last_data_offset};
constexpr uint64_t kComparatorField = 11;
constexpr uint64_t kCompressionField = 12;
constexpr uint64_t kEncryptionKeyField = 13;
// Stoa's own, which HBase skips: the CRC32C of the fields before it.
constexpr uint64_t kChecksumField = 2047;

// HBase's names for the order of CompareKeys. It writes the first.
constexpr std::array<absl::string_view, 4> kComparators = {
    "org.apache.hadoop.hbase.KeyValue$KVComparator",
    "org.apache.hadoop.hbase.CellComparator",
    "org.apache.hadoop.hbase.CellComparatorImpl",
    "org.apache.hadoop.hbase.InnerStoreCellComparator"};

// By Compression.
constexpr std::array<uint64_t, 5> kCodecIds = {2, 1, 3, 4, 6};

absl::StatusOr<Trailer> DecodeFields(absl::string_view message) {
  Trailer trailer;
  absl::string_view comparator = kComparators[0];
  uint64_t codec_id = kCodecIds[0];
  bool encrypted = false;
  ByteReader in(message);
  while (!in.rest().empty()) {
    const size_t start = message.size() - in.rest().size();
    const ProtoField field = ProtoField::Read(in);
    if (field.number >= 1 && field.number <= kNumbers.size()) {
      trailer.*kNumbers[field.number - 1] = field.value;
    } else if (field.number == kComparatorField) {
      comparator = field.bytes;
    } else if (field.number == kCompressionField) {
      codec_id = field.value;
    } else if (field.number == kEncryptionKeyField) {
      encrypted = true;
    } else if (field.number == kChecksumField &&
               field.value != Crc32c(message.substr(0, start))) {
      return absl::DataLossError("fails its checksum");
    }
  }
  if (!in.ok()) return absl::DataLossError("is malformed");
  if (encrypted) {
    return absl::DataLossError("has an encryption key, which is not supported");
  }
  if (!absl::c_linear_search(kComparators, comparator)) {
    return absl::DataLossError(absl::StrCat("names the unsupported cell order ",
                                            Printable(comparator)));
  }
  const auto* const codec = absl::c_find(kCodecIds, codec_id);
  if (codec == kCodecIds.end()) {
    return absl::DataLossError(
        absl::StrCat("names compression codec ", codec_id,
                     ", which is none of GZ, SNAPPY, LZ4 and ZSTD"));
  }
  trailer.compression = static_cast<Compression>(codec - kCodecIds.begin());
  return trailer;
}

}  // namespace

std::string Trailer::Encode() const {
  std::string message;
  for (size_t i = 0; i < kNumbers.size(); ++i) {
    AppendField(i + 1, this->*kNumbers[i], message);
  }
  AppendField(kComparatorField, kComparators[0], message);
  AppendField(kCompressionField, kCodecIds[static_cast<size_t>(compression)],
              message);
  AppendField(kChecksumField, Crc32c(message), message);

  std::string bytes(kMagic);
  AppendSized(message, bytes);
  bytes.resize(kBytes - 4);
  AppendBigEndian<uint32_t>(kMinorVersion << 24 | kMajorVersion, bytes);
  return bytes;
}

absl::StatusOr<Trailer> Trailer::Decode(absl::string_view bytes) {
  ByteReader in(bytes.substr(0, kBytes - 4));
  if (in.Bytes(kMagic.size()) != kMagic) {
    return absl::DataLossError(
        "is missing: the file is cut short, or is no HFile of version 3");
  }
  const uint32_t major =
      LoadBigEndian<uint32_t>(bytes.data() + kBytes - 4) & 0xFFFFFF;
  if (major != kMajorVersion) {
    return absl::DataLossError(
        absl::StrCat("gives version ", major, ", but only 3 is supported"));
  }
  const absl::string_view message = in.Sized();
  if (!in.ok() || in.rest().find_first_not_of('\0') != in.rest().npos) {
    return absl::DataLossError("is malformed");
  }
  return DecodeFields(message);
}

}  // namespace stoa::hfile
