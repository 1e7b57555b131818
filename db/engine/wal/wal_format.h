#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

// The bytes of a log file. docs/formats.md has the layout.
namespace stoa {

std::string WalFileName(uint64_t number);
// Nullopt for a name that WalFileName does not give.
std::optional<uint64_t> ParseWalFileName(absl::string_view name);

// Starts each file, and is synced before anything follows it.
struct WalFileHeader {
  static constexpr int64_t kBytes = 48;
  static constexpr uint32_t kVersion = 1;

  // Nullopt if the bytes are too few or damaged.
  static std::optional<WalFileHeader> Decode(absl::string_view bytes);
  std::string Encode() const;

  uint32_t version = kVersion;
  uint64_t log_id = 0;
  uint64_t number = 0;
  // The file that this one continues, or 0, and how much of it was synced.
  uint64_t previous_number = 0;
  uint64_t previous_synced = 0;
};

// Precedes the records of a batch, each of which is AppendSized. Its checksum
// holds only at one offset of one file of one log.
struct WalBatchHeader {
  static constexpr int64_t kBytes = 20;

  // Reads kBytes at `bytes`. Nullopt if they are no header for this place.
  static std::optional<WalBatchHeader> Decode(const char* bytes,
                                              const WalFileHeader& file,
                                              uint64_t offset);

  uint64_t synced = 0;  // How much of the file, before this was written.
  uint32_t records_bytes = 0;
  uint32_t records_crc = 0;
};

// Fills in the header at the front of `batch`, for the records behind it.
void SealWalBatch(absl::Span<char> batch, const WalFileHeader& file,
                  uint64_t offset, uint64_t synced);

}  // namespace stoa
