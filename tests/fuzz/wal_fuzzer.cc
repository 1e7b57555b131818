// The input is a recipe for the files of a log, so that what it garbles still
// has valid checksums, and reaches the code behind them.

#include <cstdint>
#include <string>
#include <vector>

#include "db/base/check.h"
#include "db/base/coding.h"
#include "db/engine/wal/wal_buffer.h"
#include "db/engine/wal/wal_format.h"
#include "db/engine/wal/wal_reader.h"
#include "db/fs/simulated_file_system.h"

namespace stoa {
namespace {

class LogBuilder {
 public:
  explicit LogBuilder(absl::string_view recipe) : in_(recipe) {}

  void Build(FileSystem& fs) {
    for (uint64_t number = 1; !in_.rest().empty(); ++number) {
      StartFile(number);
      while (AddPiece()) {
      }
      STOA_CHECK(PublishFile(fs, WalFileName(number), bytes_).ok());
    }
  }

  // Whether the log is one that a Wal could have written, and its records.
  bool sound() const { return sound_; }
  const std::vector<std::string>& records() const { return records_; }

 private:
  uint8_t Byte() { return in_.BigEndian<uint8_t>(); }
  absl::string_view Bytes() { return in_.Bytes(Byte()); }

  // Mostly `right`.
  uint64_t Field(uint64_t right) {
    if (Byte() < 0xF0) return right;
    sound_ = false;
    return in_.Varint();
  }

  void StartFile(uint64_t number) {
    header_ = {.version = static_cast<uint32_t>(Field(WalFileHeader::kVersion)),
               .log_id = Field(0),
               .number = Field(number),
               .previous_number = Field(number - 1),
               .previous_synced = Field(bytes_.size())};
    bytes_ = header_.Encode();
  }

  // False at the end of the file.
  bool AddPiece() {
    switch (Byte() % 6) {
      case 0:
        return false;
      case 1:
        AddRecords();
        return true;
      case 2:
        AddSealedGarbage();
        break;
      case 3:
        bytes_ += std::string(Bytes());
        break;
      case 4:
        bytes_.resize(in_.Varint() % (bytes_.size() + 100));
        break;
      default:
        if (!bytes_.empty()) ++bytes_[in_.Varint() % bytes_.size()];
    }
    sound_ = false;
    return true;
  }

  void AddRecords() {
    WalBuffer buffer;
    for (int count = Byte() % 4; count > 0; --count) {
      buffer.Add({records_.emplace_back(Bytes())});
    }
    bytes_ +=
        std::string(buffer.Seal(header_, bytes_.size(), Field(bytes_.size())));
  }

  void AddSealedGarbage() {
    std::string batch(WalBatchHeader::kBytes, '\0');
    batch += std::string(Bytes());
    SealWalBatch(absl::MakeSpan(batch), header_, bytes_.size(),
                 Field(bytes_.size()));
    bytes_ += batch;
  }

  ByteReader in_;
  WalFileHeader header_;
  std::string bytes_;
  std::vector<std::string> records_;
  bool sound_ = true;
};

void Replay(absl::string_view recipe) {
  const auto fs = SimulatedDisk().Mount();
  LogBuilder log(recipe);
  log.Build(*fs);

  std::vector<std::string> records;
  const absl::Status status = ReadWal(*fs, "", [&](absl::string_view record) {
    records.emplace_back(record);
    return absl::OkStatus();
  });
  if (log.sound()) {
    STOA_CHECK(status.ok() && records == log.records());
  } else {
    STOA_CHECK(status.ok() || absl::IsDataLoss(status) ||
               absl::IsFailedPrecondition(status));
  }
}

}  // namespace
}  // namespace stoa

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  stoa::Replay({reinterpret_cast<const char*>(data), size});
  return 0;
}
