#include "db/engine/hfile/block_frame.h"

#include <zlib.h>

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "db/base/coding.h"
#include "db/base/crc32c.h"
#include "db/engine/hfile/compression.h"
#include "stoa/status.h"

namespace stoa::hfile {
namespace {

enum class ChecksumType : uint8_t { kNone, kCrc32, kCrc32c };

constexpr size_t kBytesPerChecksum = 16 << 10;
constexpr size_t kMagicBytes = 8;

size_t ChecksumBytes(size_t covered, size_t bytes_per_checksum) {
  return 4 * ((covered + bytes_per_checksum - 1) / bytes_per_checksum);
}

// A file without checksums has zeros in their place.
uint32_t Checksum(ChecksumType type, absl::string_view bytes) {
  if (type == ChecksumType::kCrc32c) return Crc32c(bytes);
  if (type == ChecksumType::kNone) return 0;
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

absl::Status VerifyChecksums(ChecksumType type, size_t bytes_per_checksum,
                             absl::string_view covered, const char* sums) {
  for (size_t i = 0; i < covered.size(); i += bytes_per_checksum, sums += 4) {
    const auto stored = LoadBigEndian<uint32_t>(sums);
    const uint32_t computed =
        Checksum(type, covered.substr(i, bytes_per_checksum));
    if (stored != computed) {
      return absl::DataLossError(absl::StrFormat(
          "fails its checksum (stored %08x, computed %08x)", stored, computed));
    }
  }
  return absl::OkStatus();
}

}  // namespace

size_t PayloadRoom(int block_bytes) {
  const size_t size = std::clamp<int64_t>(block_bytes, 0, kMaxBlockBytes / 4);
  const size_t overhead =
      kBlockHeaderBytes + ChecksumBytes(size, kBytesPerChecksum);
  return size > overhead ? size - overhead : 1;
}

void AppendBlock(BlockType type, absl::string_view payload,
                 Compression compression, int64_t previous_offset,
                 std::string& out) {
  const size_t start = out.size();
  Append(Magic(type), out);
  out.resize(start + kBlockHeaderBytes);
  AppendCompressed(compression, payload, out);
  const size_t covered = out.size() - start;
  const size_t size = covered + ChecksumBytes(covered, kBytesPerChecksum);
  out.resize(start + size);

  char* const block = out.data() + start;
  char* to = block + kMagicBytes;
  to = StoreBigEndian<uint32_t>(size - kBlockHeaderBytes, to);
  to = StoreBigEndian<uint32_t>(payload.size(), to);
  to = StoreBigEndian<int64_t>(previous_offset, to);
  to = StoreBigEndian<uint8_t>(static_cast<uint8_t>(ChecksumType::kCrc32c), to);
  to = StoreBigEndian<uint32_t>(kBytesPerChecksum, to);
  StoreBigEndian<uint32_t>(covered, to);

  to = block + covered;
  for (size_t i = 0; i < covered; i += kBytesPerChecksum) {
    to = StoreBigEndian<uint32_t>(
        Crc32c({block + i, std::min(kBytesPerChecksum, covered - i)}), to);
  }
}

uint64_t ClaimedBlockSize(absl::string_view header) {
  ByteReader in(header);
  in.Bytes(kMagicBytes);
  return kBlockHeaderBytes + in.BigEndian<uint32_t>();
}

absl::StatusOr<absl::string_view> UnpackBlock(BlockType type,
                                              absl::string_view block,
                                              Compression compression,
                                              Buffer& buffer) {
  ByteReader in(block);
  if (const absl::string_view magic = in.Bytes(kMagicBytes);
      magic != Magic(type)) {
    return absl::DataLossError(absl::StrCat("starts with ", Printable(magic),
                                            " instead of ", Magic(type)));
  }
  const size_t size = kBlockHeaderBytes + in.BigEndian<uint32_t>();
  const size_t payload_size = in.BigEndian<uint32_t>();
  in.BigEndian<int64_t>();  // The previous block, which the index gives too.
  const auto checksum = static_cast<ChecksumType>(in.BigEndian<uint8_t>());
  const size_t bytes_per_checksum = in.BigEndian<uint32_t>();
  const size_t covered = in.BigEndian<uint32_t>();
  if (size != block.size() || checksum > ChecksumType::kCrc32c ||
      bytes_per_checksum == 0 || covered < kBlockHeaderBytes ||
      covered + ChecksumBytes(covered, bytes_per_checksum) != size) {
    return absl::DataLossError("has a malformed header");
  }
  STOA_RETURN_IF_ERROR(VerifyChecksums(checksum, bytes_per_checksum,
                                       block.substr(0, covered),
                                       block.data() + covered));
  const std::optional<absl::string_view> payload = Decompress(
      compression, block.substr(kBlockHeaderBytes, covered - kBlockHeaderBytes),
      payload_size, buffer);
  if (!payload) return absl::DataLossError("cannot be decompressed");
  return *payload;
}

}  // namespace stoa::hfile
