#include "db/engine/wal/wal_format.h"

#include <cstring>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "db/base/coding.h"
#include "db/base/crc32c.h"

namespace stoa {
namespace {

constexpr absl::string_view kMagic = "STOA-WAL";
constexpr size_t kCrcBytes = sizeof(uint32_t);
constexpr size_t kBatchFieldBytes = WalBatchHeader::kBytes - kCrcBytes;

uint32_t SaltedCrc(const char* fields, const WalFileHeader& file,
                   uint64_t offset) {
  char salted[3 * sizeof(uint64_t) + kBatchFieldBytes];
  char* to = StoreBigEndian<uint64_t>(file.log_id, salted);
  to = StoreBigEndian<uint64_t>(file.number, to);
  to = StoreBigEndian<uint64_t>(offset, to);
  std::memcpy(to, fields, kBatchFieldBytes);
  return Crc32c({salted, sizeof(salted)});
}

}  // namespace

std::string WalFileName(uint64_t number) {
  return absl::StrFormat("%010d.wal", number);
}

std::optional<uint64_t> ParseWalFileName(absl::string_view name) {
  uint64_t number = 0;
  if (!absl::SimpleAtoi(name.substr(0, name.find('.')), &number) ||
      name != WalFileName(number)) {
    return std::nullopt;
  }
  return number;
}

std::string WalFileHeader::Encode() const {
  std::string bytes(kMagic);
  AppendBigEndian<uint32_t>(version, bytes);
  for (const uint64_t field :
       {log_id, number, previous_number, previous_synced}) {
    AppendBigEndian<uint64_t>(field, bytes);
  }
  AppendBigEndian<uint32_t>(Crc32c(bytes), bytes);
  return bytes;
}

std::optional<WalFileHeader> WalFileHeader::Decode(absl::string_view bytes) {
  ByteReader in(bytes);
  if (in.Bytes(kMagic.size()) != kMagic) return std::nullopt;
  const WalFileHeader header{.version = in.BigEndian<uint32_t>(),
                             .log_id = in.BigEndian<uint64_t>(),
                             .number = in.BigEndian<uint64_t>(),
                             .previous_number = in.BigEndian<uint64_t>(),
                             .previous_synced = in.BigEndian<uint64_t>()};
  const auto crc = in.BigEndian<uint32_t>();
  if (!in.ok() || crc != Crc32c(bytes.substr(0, kBytes - kCrcBytes))) {
    return std::nullopt;
  }
  return header;
}

std::optional<WalBatchHeader> WalBatchHeader::Decode(const char* bytes,
                                                     const WalFileHeader& file,
                                                     uint64_t offset) {
  ByteReader in({bytes, kBytes});
  const WalBatchHeader header{.synced = in.BigEndian<uint64_t>(),
                              .records_bytes = in.BigEndian<uint32_t>(),
                              .records_crc = in.BigEndian<uint32_t>()};
  // The range rules out zeros and nearly all other bytes without a checksum,
  // which keeps the search beyond a damaged batch fast.
  if (header.synced < WalFileHeader::kBytes || header.synced > offset ||
      in.BigEndian<uint32_t>() != SaltedCrc(bytes, file, offset)) {
    return std::nullopt;
  }
  return header;
}

void SealWalBatch(absl::Span<char> batch, const WalFileHeader& file,
                  uint64_t offset, uint64_t synced) {
  const absl::string_view records(batch.data() + WalBatchHeader::kBytes,
                                  batch.size() - WalBatchHeader::kBytes);
  char* to = StoreBigEndian<uint64_t>(synced, batch.data());
  to = StoreBigEndian<uint32_t>(static_cast<uint32_t>(records.size()), to);
  to = StoreBigEndian<uint32_t>(Crc32c(records), to);
  StoreBigEndian<uint32_t>(SaltedCrc(batch.data(), file, offset), to);
}

}  // namespace stoa
