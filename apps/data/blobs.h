#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "apps/data/codec.h"
#include "apps/data/guid.h"
#include "stoa/database.h"

// Immutable values of any size, streamed in chunks. Most programs want them
// behind a BlobColumn (blob_column.h). docs/blobs.md has the protocol.
namespace stoa::apps::data {

// As gzip and zip compute it. `crc` is that of the bytes before these.
uint32_t Crc32(absl::string_view bytes, uint32_t crc = 0);

// What a row keeps to refer to a blob.
struct Blob {
  Guid id;
  int64_t size = 0;
  int64_t chunk_bytes = 0;
  uint32_t crc32 = 0;

  bool operator==(const Blob&) const = default;
};

template <>
struct Codec<Blob> {
  static std::string Encode(const Blob& blob);
  static absl::Status Decode(absl::string_view bytes, Blob& blob);
};

struct BlobOptions {
  int64_t chunk_bytes = 1 << 20;  // Of new blobs; at most 8 MiB.
  int chunks_in_flight = 4;       // For each reader and each writer.
  // Sweep leaves younger blobs alone. This spares slow writers a failure;
  // nothing else depends on it, or on the clock.
  absl::Duration abandon_after = absl::Hours(1);
  std::function<absl::Time()> now = absl::Now;
};

// Fills one new blob. For one thread at a time. Destroying it before Finish has
// succeeded removes the blob.
class BlobWriter {
 public:
  BlobWriter(BlobWriter&& other) noexcept;
  BlobWriter& operator=(BlobWriter&&) = delete;
  ~BlobWriter();

  // Pieces may have any size. After an error, every later call fails: with
  // UNAVAILABLE if a sweep took the blob.
  absl::Status Write(absl::string_view piece);
  // Returns once every chunk is durable. Call it once.
  absl::StatusOr<Blob> Finish();

 private:
  friend class Blobs;
  BlobWriter(Table table, BlobOptions options, Guid id);

  void SendChunk();
  void AwaitOldest();

  Table table_;
  BlobOptions options_;
  Blob blob_;
  std::string chunk_;
  int64_t next_index_ = 0;
  std::deque<std::future<absl::StatusOr<WriteResult>>> in_flight_;
  absl::Status status_;
  bool keep_ = false;
};

// Yields a range of a blob, and reads ahead. For one thread at a time.
class BlobReader {
 public:
  // The next piece, checked against its checksum and valid until the next call;
  // empty at the end. NOT_FOUND if the blob has been removed.
  absl::StatusOr<absl::string_view> Next();

 private:
  friend class Blobs;
  BlobReader(Table table, int window, const Blob& blob, int64_t offset,
             int64_t end);

  absl::StatusOr<absl::string_view> AwaitChunk(int64_t index);

  Table table_;
  int window_;
  Blob blob_;
  int64_t offset_;
  int64_t end_;
  int64_t next_index_;  // The first chunk not yet asked for.
  std::deque<std::future<absl::StatusOr<std::optional<Row>>>> in_flight_;
  Row current_;
  absl::Status status_;
};

// Whether `holder`, as given to Blobs::Claim, refers to the blob. Before it
// answers no, it must make the write that was to follow that claim fail, should
// that still be on its way.
using HolderCheck = absl::FunctionRef<absl::StatusOr<bool>(
    const Guid& blob, absl::string_view holder)>;

struct Reclaimed {
  int64_t blobs = 0;
  int64_t bytes = 0;
};

// A table of blobs. A cheap, copyable handle, safe to call from many threads.
//
// To publish a blob: write it, Claim it for the state of the row that is to
// refer to it, then write that row on condition that it is still in that state.
class Blobs {
 public:
  static TableSchema Schema(std::string table);
  // Creates the table if it is missing.
  static absl::StatusOr<Blobs> Open(const Database& database, std::string table,
                                    BlobOptions options = {});

  absl::StatusOr<BlobWriter> Create() const;
  // The range is cut to the blob.
  BlobReader Read(const Blob& blob, int64_t offset = 0,
                  int64_t length = INT64_MAX) const;

  // Records who is about to refer to the blob; `holder` is not empty.
  // UNAVAILABLE if the blob has been reclaimed.
  absl::Status Claim(const Guid& blob, std::string holder) const;
  // Changes the holder if that is still `from`.
  absl::Status HandOver(const Guid& blob, const std::string& from,
                        std::string to) const;
  // Empty if it has none; nullopt if there is no such blob.
  absl::StatusOr<std::optional<std::string>> Holder(const Guid& blob) const;

  // Removes the blob unless its holder refers to it. Safe at any moment.
  absl::StatusOr<Reclaimed> Reclaim(const Guid& blob, HolderCheck check) const;
  // The same for each blob that has been idle for `abandon_after`.
  absl::StatusOr<Reclaimed> Sweep(HolderCheck check) const;

  // Every blob with its holder, until `visit` fails.
  absl::Status ForEach(absl::FunctionRef<absl::Status(const Guid& blob,
                                                      absl::string_view holder)>
                           visit) const;

 private:
  Blobs(Table table, BlobOptions options)
      : table_(std::move(table)), options_(std::move(options)) {}

  Table table_;
  BlobOptions options_;
};

}  // namespace stoa::apps::data
