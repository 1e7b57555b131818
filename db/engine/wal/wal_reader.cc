#include "db/engine/wal/wal_reader.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "absl/strings/str_format.h"
#include "db/base/coding.h"
#include "db/base/crc32c.h"
#include "db/engine/wal/wal_folder.h"
#include "db/engine/wal/wal_format.h"
#include "db/fs/path.h"
#include "stoa/status.h"

namespace stoa {
namespace {

using Visitor = absl::FunctionRef<absl::Status(absl::string_view)>;

constexpr uint64_t kReadBytes = 1 << 20;

absl::Status Damaged(absl::string_view file, uint64_t offset,
                     absl::string_view problem) {
  return absl::DataLossError(absl::StrFormat(
      "write-ahead log %s is damaged at offset %d: %s; restore it from a "
      "backup",
      file, offset, problem));
}

// Reads one file from front to back.
class FileReader {
 public:
  explicit FileReader(const ReadableFile& file)
      : file_(file), size_(file.size()) {}

  // Nullopt if the file was given up before its header was synced.
  absl::StatusOr<std::optional<WalFileHeader>> ReadHeader() {
    STOA_ASSIGN_OR_RETURN(absl::string_view bytes,
                          View(0, WalFileHeader::kBytes));
    if (const auto header = WalFileHeader::Decode(bytes)) return header;
    for (uint64_t at = WalFileHeader::kBytes; at < size_; at += kReadBytes) {
      STOA_ASSIGN_OR_RETURN(bytes, View(at, kReadBytes));
      if (bytes.find_first_not_of('\0') != absl::string_view::npos) {
        return Damaged(file_.name(), 0, "its header fails its checksum");
      }
    }
    return std::nullopt;
  }

  // Returns the offset at which the intact batches end.
  absl::StatusOr<uint64_t> ReadBatches(const WalFileHeader& file,
                                       Visitor visit) {
    uint64_t offset = WalFileHeader::kBytes;
    while (true) {
      STOA_ASSIGN_OR_RETURN(const auto records, RecordsAt(file, offset));
      if (!records) break;
      for (ByteReader in(*records); !in.rest().empty();) {
        const absl::string_view record = in.Sized();
        if (!in.ok()) {
          return Damaged(file_.name(), offset, "a record overruns its batch");
        }
        STOA_RETURN_IF_ERROR(visit(record));
      }
      offset += WalBatchHeader::kBytes + records->size();
    }
    STOA_RETURN_IF_ERROR(CheckNeverSynced(file, offset));
    return offset;
  }

 private:
  // Nullopt unless an intact batch starts there.
  absl::StatusOr<std::optional<absl::string_view>> RecordsAt(
      const WalFileHeader& file, uint64_t offset) {
    STOA_ASSIGN_OR_RETURN(absl::string_view bytes,
                          View(offset, WalBatchHeader::kBytes));
    if (bytes.size() < WalBatchHeader::kBytes) return std::nullopt;
    const auto batch = WalBatchHeader::Decode(bytes.data(), file, offset);
    if (!batch) return std::nullopt;
    STOA_ASSIGN_OR_RETURN(
        bytes, View(offset + WalBatchHeader::kBytes, batch->records_bytes));
    if (bytes.size() < batch->records_bytes ||
        Crc32c(bytes) != batch->records_crc) {
      return std::nullopt;
    }
    return bytes;
  }

  // Looks for a later batch that knows the bytes at `end` to have been synced.
  // Lengths cannot be trusted from there on, so it tries every offset.
  absl::Status CheckNeverSynced(const WalFileHeader& file, uint64_t end) {
    for (uint64_t start = end; start < size_; start += kReadBytes) {
      STOA_ASSIGN_OR_RETURN(
          const absl::string_view bytes,
          View(start, kReadBytes + WalBatchHeader::kBytes - 1));
      for (size_t i = 0; i + WalBatchHeader::kBytes <= bytes.size(); ++i) {
        const auto batch = WalBatchHeader::Decode(&bytes[i], file, start + i);
        if (batch && batch->synced > end) {
          return Damaged(file_.name(), end,
                         "a batch that was synced fails its checksum");
        }
      }
    }
    return absl::OkStatus();
  }

  // Up to `count` bytes, valid until the next call.
  absl::StatusOr<absl::string_view> View(uint64_t offset, uint64_t count) {
    count = std::min(count, size_ - offset);
    if (offset < window_start_ ||
        offset + count > window_start_ + window_.size()) {
      window_start_ = offset;
      window_.resize(std::min(std::max(count, kReadBytes), size_ - offset));
      STOA_RETURN_IF_ERROR(
          file_.ReadAt(static_cast<int64_t>(offset), absl::MakeSpan(window_)));
    }
    return absl::string_view(window_).substr(offset - window_start_, count);
  }

  const ReadableFile& file_;
  const uint64_t size_;
  std::string window_;
  uint64_t window_start_ = 0;
};

// Checks that each file continues the ones before it.
class Chain {
 public:
  absl::Status CheckNext(const std::string& name, uint64_t number,
                         const WalFileHeader& header) {
    if (header.version != WalFileHeader::kVersion) {
      return absl::FailedPreconditionError(absl::StrFormat(
          "write-ahead log %s has format version %d, and this program reads "
          "version %d; use the version of Stoa that wrote it",
          name, header.version, WalFileHeader::kVersion));
    }
    if (!log_id_) log_id_ = header.log_id;
    if (header.number != number || header.log_id != log_id_) {
      return Damaged(name, 0, "its header is that of another file");
    }
    // The oldest files are removed once nothing needs them.
    if (files_.empty() || header.previous_number < files_.begin()->first) {
      return absl::OkStatus();
    }
    const auto previous = files_.find(header.previous_number);
    if (previous == files_.end()) {
      return Damaged(name, 0,
                     absl::StrFormat("the file before it, %s, is missing",
                                     WalFileName(header.previous_number)));
    }
    if (previous->second.end < header.previous_synced) {
      return Damaged(previous->second.name, previous->second.end,
                     absl::StrFormat("it was synced up to offset %d",
                                     header.previous_synced));
    }
    return absl::OkStatus();
  }

  void Add(const std::string& name, uint64_t number, uint64_t end) {
    files_[number] = {name, end};
  }

 private:
  struct File {
    std::string name;
    uint64_t end;
  };

  std::optional<uint64_t> log_id_;
  std::map<uint64_t, File> files_;
};

}  // namespace

absl::Status ReadWal(FileSystem& fs, absl::string_view folder, Visitor visit) {
  STOA_ASSIGN_OR_RETURN(const auto numbers, ListWalFiles(fs, folder));
  Chain chain;
  for (const uint64_t number : numbers) {
    STOA_ASSIGN_OR_RETURN(const auto file,
                          fs.Open(JoinPath(folder, WalFileName(number))));
    FileReader reader(*file);
    STOA_ASSIGN_OR_RETURN(const auto header, reader.ReadHeader());
    uint64_t end = 0;
    if (header) {
      STOA_RETURN_IF_ERROR(chain.CheckNext(file->name(), number, *header));
      STOA_ASSIGN_OR_RETURN(end, reader.ReadBatches(*header, visit));
    }
    chain.Add(file->name(), number, end);
  }
  return absl::OkStatus();
}

}  // namespace stoa
