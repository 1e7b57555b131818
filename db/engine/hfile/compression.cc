#include "db/engine/hfile/compression.h"

#include <lz4.h>
#include <snappy.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <memory>

#include "absl/strings/match.h"
#include "db/base/check.h"
#include "db/base/coding.h"
#include "db/engine/hfile/format.h"

namespace stoa::hfile {
namespace {

// Hadoop's readers hold one chunk, plain or compressed, in 256 KB.
constexpr size_t kChunkBytes = 128 << 10;
constexpr int kGzipWindowBits = MAX_WBITS + 16;
constexpr int kGzipMemoryLevel = 8;
constexpr absl::string_view kZstdMagic = "\x28\xB5\x2F\xFD";

// Works on one chunk. Both directions return the count of bytes written.
struct Codec {
  size_t (*bound)(size_t plain_size);
  size_t (*compress)(absl::string_view in, absl::Span<char> out);
  std::optional<size_t> (*decompress)(absl::string_view in,
                                      absl::Span<char> out);
  // No input grows by a larger factor.
  size_t max_expansion;
};

z_stream ZlibStream(absl::string_view in, absl::Span<char> out) {
  return {.next_in = reinterpret_cast<const Bytef*>(in.data()),
          .avail_in = static_cast<uInt>(in.size()),
          .next_out = reinterpret_cast<Bytef*>(out.data()),
          .avail_out = static_cast<uInt>(out.size())};
}

constexpr Codec kGzip = {
    // The gzip wrapper is 12 bytes longer than the one that zlib allows for.
    .bound = [](size_t size) -> size_t { return compressBound(size) + 12; },
    .compress = [](absl::string_view in, absl::Span<char> out) -> size_t {
      z_stream stream = ZlibStream(in, out);
      STOA_CHECK(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                              kGzipWindowBits, kGzipMemoryLevel,
                              Z_DEFAULT_STRATEGY) == Z_OK);
      STOA_CHECK(deflate(&stream, Z_FINISH) == Z_STREAM_END);
      deflateEnd(&stream);
      return stream.total_out;
    },
    .decompress = [](absl::string_view in,
                     absl::Span<char> out) -> std::optional<size_t> {
      z_stream stream = ZlibStream(in, out);
      STOA_CHECK(inflateInit2(&stream, kGzipWindowBits) == Z_OK);
      const int result = inflate(&stream, Z_FINISH);
      inflateEnd(&stream);
      if (result != Z_STREAM_END) return std::nullopt;
      return stream.total_out;
    },
    .max_expansion = 1032};

constexpr Codec kSnappy = {
    .bound = snappy::MaxCompressedLength,
    .compress =
        [](absl::string_view in, absl::Span<char> out) {
          size_t size = 0;
          snappy::RawCompress(in.data(), in.size(), out.data(), &size);
          return size;
        },
    .decompress = [](absl::string_view in,
                     absl::Span<char> out) -> std::optional<size_t> {
      size_t size = 0;
      if (!snappy::GetUncompressedLength(in.data(), in.size(), &size) ||
          size > out.size() ||
          !snappy::RawUncompress(in.data(), in.size(), out.data())) {
        return std::nullopt;
      }
      return size;
    },
    .max_expansion = 22};

constexpr Codec kLz4 = {
    .bound = [](size_t size) -> size_t { return LZ4_COMPRESSBOUND(size); },
    .compress = [](absl::string_view in, absl::Span<char> out) -> size_t {
      const int size = LZ4_compress_default(in.data(), out.data(),
                                            static_cast<int>(in.size()),
                                            static_cast<int>(out.size()));
      STOA_CHECK(size > 0);
      return size;
    },
    .decompress = [](absl::string_view in,
                     absl::Span<char> out) -> std::optional<size_t> {
      const int size = LZ4_decompress_safe(in.data(), out.data(),
                                           static_cast<int>(in.size()),
                                           static_cast<int>(out.size()));
      if (size < 0) return std::nullopt;
      return size;
    },
    .max_expansion = 255};

constexpr Codec kZstd = {
    .bound = ZSTD_compressBound,
    .compress =
        [](absl::string_view in, absl::Span<char> out) {
          thread_local const std::shared_ptr<ZSTD_CCtx> context(
              ZSTD_createCCtx(), ZSTD_freeCCtx);
          const size_t size =
              ZSTD_compressCCtx(context.get(), out.data(), out.size(),
                                in.data(), in.size(), ZSTD_CLEVEL_DEFAULT);
          STOA_CHECK(!ZSTD_isError(size));
          return size;
        },
    .decompress = [](absl::string_view in,
                     absl::Span<char> out) -> std::optional<size_t> {
      thread_local const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(),
                                                            ZSTD_freeDCtx);
      const size_t size = ZSTD_decompressDCtx(context.get(), out.data(),
                                              out.size(), in.data(), in.size());
      if (ZSTD_isError(size)) return std::nullopt;
      return size;
    },
    .max_expansion = 32768};

const Codec& CodecOf(Compression compression) {
  if (compression == Compression::kGz) return kGzip;
  if (compression == Compression::kSnappy) return kSnappy;
  return compression == Compression::kLz4 ? kLz4 : kZstd;
}

size_t AppendChunk(const Codec& codec, absl::string_view plain,
                   std::string& out) {
  const size_t start = out.size();
  out.resize(start + codec.bound(plain.size()));
  const size_t size = codec.compress(plain, absl::MakeSpan(out).subspan(start));
  out.resize(start + size);
  return size;
}

// A frame is its plain size (4), then chunks, each after its stored size (4).
void AppendFrame(const Codec& codec, absl::string_view plain,
                 std::string& out) {
  AppendBigEndian<uint32_t>(plain.size(), out);
  for (size_t done = 0; done < plain.size(); done += kChunkBytes) {
    const size_t start = out.size();
    out.resize(start + 4);
    const size_t size =
        AppendChunk(codec, plain.substr(done, kChunkBytes), out);
    StoreBigEndian<uint32_t>(size, out.data() + start);
  }
}

// Hadoop may end a stream with an empty frame, which is left unread.
bool ReadFrames(const Codec& codec, absl::string_view stored,
                absl::Span<char> out) {
  ByteReader in(stored);
  while (!out.empty()) {
    size_t left = in.BigEndian<uint32_t>();
    if (!in.ok() || left > out.size()) return false;
    while (left > 0) {
      const absl::string_view chunk = in.Bytes(in.BigEndian<uint32_t>());
      if (!in.ok()) return false;
      const auto size = codec.decompress(chunk, out.first(left));
      if (!size) return false;
      out.remove_prefix(*size);
      left -= *size;
    }
  }
  return true;
}

}  // namespace

void AppendCompressed(Compression compression, absl::string_view plain,
                      std::string& out) {
  if (compression == Compression::kNone) {
    Append(plain, out);
  } else if (compression == Compression::kGz) {
    AppendChunk(kGzip, plain, out);
  } else {
    AppendFrame(CodecOf(compression), plain, out);
  }
}

std::optional<absl::string_view> Decompress(Compression compression,
                                            absl::string_view stored,
                                            size_t size, Buffer& buffer) {
  if (compression == Compression::kNone) {
    if (stored.size() != size) return std::nullopt;
    return stored;
  }
  const Codec& codec = CodecOf(compression);
  if (size > kMaxBlockBytes || size > stored.size() * codec.max_expansion) {
    return std::nullopt;
  }
  const absl::Span<char> out = buffer.Reset(size);
  // HBase's own ZSTD codec writes frames; Hadoop's native one does not. Read as
  // the size of a frame, the magic number is above kMaxBlockBytes.
  const bool unframed =
      compression == Compression::kGz || (compression == Compression::kZstd &&
                                          absl::StartsWith(stored, kZstdMagic));
  const bool ok = size == 0 || (unframed ? codec.decompress(stored, out) == size
                                         : ReadFrames(codec, stored, out));
  if (!ok) return std::nullopt;
  return absl::string_view(out.data(), size);
}

}  // namespace stoa::hfile
