#include "apps/data/blobs.h"

#include <isa-l/crc.h>

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "apps/data/column.h"
#include "apps/data/ensure_table.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

// A blob is one row, so that each chunk can be written on condition that the
// blob has not been reclaimed, and all of them go in one step.
namespace stoa::apps::data {
namespace {

constexpr char kCurrentFormat[] = "1";
constexpr char kState[] = "state";
constexpr Column<std::string> kFormat(kState, "format");
constexpr Column<std::string> kHolder(kState, "holder");
constexpr Column<absl::Time> kTouched(kState, "touched");
constexpr Counter kBytes(kState, "bytes");

// A chunk's column is its index. Its value is its bytes and their checksum.
constexpr char kChunks[] = "chunk";
constexpr int64_t kChecksumBytes = sizeof(uint32_t);
constexpr int64_t kMaxChunkBytes = 8 << 20;

std::string Key(const Guid& blob) { return std::string(blob.bytes()); }

RowMutation ChangeIfThere(const Guid& blob) {
  return RowMutation(Key(blob)).Add(kFormat.IfEquals(kCurrentFormat));
}

// Seeded with the index, so that a chunk in the wrong place fails too.
uint32_t Checksum(absl::string_view chunk, int64_t index) {
  return Crc32(chunk, static_cast<uint32_t>(index));
}

absl::Status Swept() {
  return absl::UnavailableError(
      "the upload stood still for so long that it was given up; start it "
      "again");
}

template <typename T>
Callback<T> Fulfilling(std::future<absl::StatusOr<T>>& future) {
  std::promise<absl::StatusOr<T>> promise;
  future = promise.get_future();
  return [promise = std::move(promise)](absl::StatusOr<T> result) mutable {
    promise.set_value(std::move(result));
  };
}

struct State {
  Guid id;
  std::string holder;
  absl::Time touched;
  int64_t bytes = 0;
};

absl::StatusOr<State> DecodeState(const Row& row, absl::string_view table) {
  const std::optional<Guid> id = Guid::FromBytes(row.key());
  if (!id || row.Value(kState, kFormat.qualifier()) != kCurrentFormat) {
    return absl::DataLossError(
        absl::StrFormat("row %s of table %s is no blob of format %s",
                        Printable(row.key()), table, kCurrentFormat));
  }
  State state{.id = *id};
  STOA_ASSIGN_OR_RETURN(state.holder, kHolder.GetOr(row, "", table));
  STOA_ASSIGN_OR_RETURN(state.touched, kTouched.Get(row, table));
  STOA_ASSIGN_OR_RETURN(state.bytes, kBytes.GetOr(row, 0, table));
  return state;
}

absl::StatusOr<std::optional<State>> ReadState(const Table& table,
                                               const Guid& blob) {
  STOA_ASSIGN_OR_RETURN(const std::optional<Row> row,
                        table.Get(Key(blob), {.columns = {{kState}}}));
  if (!row) return std::nullopt;
  return DecodeState(*row, table.name());
}

absl::Status ForEachState(const Table& table,
                          absl::FunctionRef<absl::Status(const State&)> visit) {
  for (const absl::StatusOr<Row>& row : table.Scan({.columns = {{kState}}})) {
    STOA_RETURN_IF_ERROR(row.status());
    STOA_ASSIGN_OR_RETURN(const State state, DecodeState(*row, table.name()));
    STOA_RETURN_IF_ERROR(visit(state));
  }
  return absl::OkStatus();
}

absl::Status RemoveIfUnused(const Table& table, const State& state,
                            HolderCheck check, Reclaimed& reclaimed) {
  if (!state.holder.empty()) {
    STOA_ASSIGN_OR_RETURN(const bool used, check(state.id, state.holder));
    if (used) return absl::OkStatus();
  }
  // A newer claim may be followed by a write that `check` did not stop.
  STOA_ASSIGN_OR_RETURN(const WriteResult removal,
                        table.Mutate(ChangeIfThere(state.id)
                                         .Add(kHolder.IfEquals(state.holder))
                                         .DeleteRow()));
  if (removal.applied) {
    ++reclaimed.blobs;
    reclaimed.bytes += state.bytes;
  }
  return absl::OkStatus();
}

}  // namespace

uint32_t Crc32(absl::string_view bytes, uint32_t crc) {
  return crc32_gzip_refl(
      crc, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::string Codec<Blob>::Encode(const Blob& blob) {
  std::string bytes = Key(blob.id);
  AppendBigEndian<int64_t>(blob.size, bytes);
  AppendBigEndian<int32_t>(blob.chunk_bytes, bytes);
  AppendBigEndian<uint32_t>(blob.crc32, bytes);
  return bytes;
}

absl::Status Codec<Blob>::Decode(absl::string_view bytes, Blob& blob) {
  constexpr size_t kWidth = Guid::kBytes + 8 + 4 + 4;
  if (bytes.size() != kWidth) return internal::WrongWidth(bytes.size(), kWidth);
  const char* numbers = bytes.data() + Guid::kBytes;
  blob = {.id = *Guid::FromBytes(bytes.substr(0, Guid::kBytes)),
          .size = LoadBigEndian<int64_t>(numbers),
          .chunk_bytes = LoadBigEndian<int32_t>(numbers + 8),
          .crc32 = LoadBigEndian<uint32_t>(numbers + 12)};
  return blob.size >= 0 && blob.chunk_bytes > 0 ? absl::OkStatus()
                                                : internal::NoSuchValue(bytes);
}

BlobWriter::BlobWriter(Table table, BlobOptions options, Guid id)
    : table_(std::move(table)),
      options_(std::move(options)),
      blob_{.id = id, .chunk_bytes = options_.chunk_bytes} {}

BlobWriter::BlobWriter(BlobWriter&& other) noexcept
    : table_(std::move(other.table_)),
      options_(std::move(other.options_)),
      blob_(other.blob_),
      chunk_(std::move(other.chunk_)),
      next_index_(other.next_index_),
      in_flight_(std::move(other.in_flight_)),
      status_(std::move(other.status_)),
      keep_(std::exchange(other.keep_, true)) {}

BlobWriter::~BlobWriter() {
  // If this fails, a sweep will do it. Chunks that come later are refused.
  if (!keep_) table_.Apply(ChangeIfThere(blob_.id).DeleteRow()).IgnoreError();
}

absl::Status BlobWriter::Write(absl::string_view piece) {
  while (status_.ok() && !piece.empty()) {
    chunk_.reserve(blob_.chunk_bytes + kChecksumBytes);
    const absl::string_view part =
        piece.substr(0, blob_.chunk_bytes - chunk_.size());
    chunk_.append(part.data(), part.size());
    piece.remove_prefix(part.size());
    if (std::ssize(chunk_) == blob_.chunk_bytes) SendChunk();
  }
  return status_;
}

absl::StatusOr<Blob> BlobWriter::Finish() {
  if (status_.ok() && !chunk_.empty()) SendChunk();
  while (!in_flight_.empty()) AwaitOldest();
  STOA_RETURN_IF_ERROR(status_);
  keep_ = true;
  status_ = absl::FailedPreconditionError("the blob is already finished");
  return blob_;
}

void BlobWriter::SendChunk() {
  const int64_t size = std::ssize(chunk_);
  const int64_t index = next_index_++;
  blob_.size += size;
  blob_.crc32 = Crc32(chunk_, blob_.crc32);
  AppendBigEndian<uint32_t>(Checksum(chunk_, index), chunk_);
  if (std::ssize(in_flight_) >= options_.chunks_in_flight) AwaitOldest();
  table_.MutateAsync(
      ChangeIfThere(blob_.id)
          .Set(kChunks, EncodeInt64(index), std::exchange(chunk_, {}))
          .Add(kTouched.Set(options_.now()))
          .Add(kBytes.Set(blob_.size)),
      Fulfilling(in_flight_.emplace_back()));
}

void BlobWriter::AwaitOldest() {
  const absl::StatusOr<WriteResult> result = in_flight_.front().get();
  in_flight_.pop_front();
  status_.Update(result.ok() && !result->applied ? Swept() : result.status());
}

BlobReader::BlobReader(Table table, int window, const Blob& blob,
                       int64_t offset, int64_t end)
    : table_(std::move(table)),
      window_(window),
      blob_(blob),
      offset_(offset),
      end_(end),
      next_index_(offset / blob.chunk_bytes) {}

absl::StatusOr<absl::string_view> BlobReader::Next() {
  STOA_RETURN_IF_ERROR(status_);
  current_ = Row();
  if (offset_ == end_) return absl::string_view();
  while (std::ssize(in_flight_) < window_ &&
         next_index_ * blob_.chunk_bytes < end_) {
    table_.GetAsync(
        Key(blob_.id),
        {.columns = {{kChunks, EncodeInt64(next_index_++)}, kFormat}},
        Fulfilling(in_flight_.emplace_back()));
  }
  const absl::StatusOr<absl::string_view> chunk =
      AwaitChunk(offset_ / blob_.chunk_bytes);
  status_ = chunk.status();
  STOA_RETURN_IF_ERROR(status_);
  const absl::string_view piece =
      chunk->substr(offset_ % blob_.chunk_bytes, end_ - offset_);
  offset_ += std::ssize(piece);
  return piece;
}

absl::StatusOr<absl::string_view> BlobReader::AwaitChunk(int64_t index) {
  absl::StatusOr<std::optional<Row>> row = in_flight_.front().get();
  in_flight_.pop_front();
  STOA_RETURN_IF_ERROR(row.status());
  if (!row->has_value()) {
    return absl::NotFoundError(
        absl::StrCat("blob ", blob_.id.ToString(), " has been removed"));
  }
  current_ = **std::move(row);
  const absl::string_view value =
      current_.Value(kChunks, EncodeInt64(index)).value_or("");
  const int64_t size =
      std::min(blob_.chunk_bytes, blob_.size - index * blob_.chunk_bytes);
  const absl::string_view chunk = value.substr(0, size);
  if (std::ssize(value) == size + kChecksumBytes &&
      LoadBigEndian<uint32_t>(value.data() + size) == Checksum(chunk, index)) {
    return chunk;
  }
  return absl::DataLossError(absl::StrFormat(
      "chunk %d of blob %s in table %s is %s", index, blob_.id.ToString(),
      table_.name(), value.empty() ? "missing" : "damaged"));
}

TableSchema Blobs::Schema(std::string table) {
  return {.name = std::move(table),
          .families = {{.name = kChunks, .mob = true}, {.name = kState}},
          // Chunks gain nothing from waiting in memory.
          .flush_bytes = 32 << 20};
}

absl::StatusOr<Blobs> Blobs::Open(const Database& database, std::string table,
                                  BlobOptions options) {
  if (options.chunk_bytes < 1 || options.chunk_bytes > kMaxChunkBytes ||
      options.chunks_in_flight < 1) {
    return absl::InvalidArgumentError(
        "blobs need chunks of 1 byte to 8 MiB, and at least one in flight");
  }
  STOA_ASSIGN_OR_RETURN(Table opened,
                        EnsureTable(database, Schema(std::move(table))));
  return Blobs(std::move(opened), std::move(options));
}

absl::StatusOr<BlobWriter> Blobs::Create() const {
  const Guid id = Guid::Random();
  STOA_RETURN_IF_ERROR(table_.Apply(RowMutation(Key(id))
                                        .Add(kFormat.Set(kCurrentFormat))
                                        .Add(kTouched.Set(options_.now()))));
  return BlobWriter(table_, options_, id);
}

BlobReader Blobs::Read(const Blob& blob, int64_t offset, int64_t length) const {
  offset = std::clamp<int64_t>(offset, 0, blob.size);
  length = std::clamp<int64_t>(length, 0, blob.size - offset);
  return {table_, options_.chunks_in_flight, blob, offset, offset + length};
}

absl::Status Blobs::Claim(const Guid& blob, std::string holder) const {
  if (holder.empty()) {
    return absl::InvalidArgumentError("a blob's holder cannot be empty");
  }
  const absl::Status claimed =
      table_.Apply(ChangeIfThere(blob)
                       .Add(kHolder.Set(std::move(holder)))
                       .Add(kTouched.Set(options_.now())));
  return absl::IsAborted(claimed) ? Swept() : claimed;
}

absl::Status Blobs::HandOver(const Guid& blob, const std::string& from,
                             std::string to) const {
  return table_
      .Mutate(ChangeIfThere(blob)
                  .Add(kHolder.IfEquals(from))
                  .Add(kHolder.Set(std::move(to))))
      .status();
}

absl::StatusOr<std::optional<std::string>> Blobs::Holder(
    const Guid& blob) const {
  STOA_ASSIGN_OR_RETURN(std::optional<State> state, ReadState(table_, blob));
  if (!state) return std::nullopt;
  return std::move(state->holder);
}

absl::StatusOr<Reclaimed> Blobs::Reclaim(const Guid& blob,
                                         HolderCheck check) const {
  STOA_ASSIGN_OR_RETURN(const std::optional<State> state,
                        ReadState(table_, blob));
  Reclaimed reclaimed;
  if (state) {
    STOA_RETURN_IF_ERROR(RemoveIfUnused(table_, *state, check, reclaimed));
  }
  return reclaimed;
}

absl::StatusOr<Reclaimed> Blobs::Sweep(HolderCheck check) const {
  const absl::Time idle_since = options_.now() - options_.abandon_after;
  Reclaimed reclaimed;
  STOA_RETURN_IF_ERROR(ForEachState(table_, [&](const State& state) {
    return state.touched > idle_since
               ? absl::OkStatus()
               : RemoveIfUnused(table_, state, check, reclaimed);
  }));
  return reclaimed;
}

absl::Status Blobs::ForEach(
    absl::FunctionRef<absl::Status(const Guid&, absl::string_view)> visit)
    const {
  return ForEachState(table_, [&](const State& state) {
    return visit(state.id, state.holder);
  });
}

}  // namespace stoa::apps::data
