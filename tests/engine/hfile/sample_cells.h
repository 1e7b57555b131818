#pragma once

#include <algorithm>
#include <cstdint>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#include "db/engine/hfile/hfile_writer.h"
#include "db/model/cell_codec.h"
#include "db/model/cell_order.h"
#include "stoa/status.h"

// Cells to put in HFiles: for the tests, the fuzzer and the checks with HBase.
namespace stoa::test {

inline constexpr absl::string_view kSampleFamily = "fam";

struct SampleCell {
  SampleCell(Cell cell, Sequence sequence)
      : bytes(cell.bytes()), sequence(sequence) {}
  explicit SampleCell(CellParts parts, Sequence sequence = 0)
      : sequence(sequence) {
    if (parts.family.empty()) parts.family = kSampleFamily;
    std::string block;
    bytes = std::string(AppendCell(parts, block).bytes());
  }

  Cell cell() const { return Cell(bytes); }
  CellKey key() const { return cell().key(); }
  bool operator==(const SampleCell&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const SampleCell& cell) {
    return out << Printable(cell.bytes.substr(0, 200)) << " #" << cell.sequence;
  }

  std::string bytes;
  Sequence sequence;
};

using SampleCells = std::vector<SampleCell>;

// Draws from few bytes and lengths, so that keys often collide, and are often
// prefixes of each other.
class CellGenerator {
 public:
  explicit CellGenerator(uint64_t seed)
      : random_(seed), stem_(Below(20), '\x90') {}

  uint64_t Below(uint64_t limit) { return random_() % limit; }

  std::string Row() {
    return (Below(8) == 0 ? "" : stem_) + Bytes(1 + Below(3)) +
           std::string(Below(3) * 9, '\0') + Bytes(Below(3));
  }
  std::string Qualifier() { return Bytes(Below(4)); }

  SampleCell Any() { return In(Row(), Qualifier(), {}); }

  // At least `count`, in Cursor's order.
  SampleCells Sorted(size_t count, const HFileOptions& options) {
    SampleCells cells;
    while (cells.size() < count) {
      const std::string row = Row();
      for (uint64_t columns = Several(); columns > 0; --columns) {
        cells.push_back(In(row, Qualifier(), options));
        const uint64_t copies = options.with_sequences ? Several() - 1 : 0;
        for (uint64_t i = 0; i < copies; ++i) {
          cells.emplace_back(cells.back().cell(), Number());
        }
      }
    }
    std::ranges::stable_sort(cells, [](const auto& a, const auto& b) {
      const int order = CompareKeys(a.key(), b.key());
      return order != 0 ? order < 0 : a.sequence > b.sequence;
    });
    return cells;
  }

 private:
  std::string Bytes(size_t size) {
    constexpr char kAlphabet[] = {'\0', 'a', 'b', 'c', '\x80', '\xFF'};
    std::string bytes(size, 0);
    for (char& byte : bytes) byte = kAlphabet[Below(sizeof(kAlphabet))];
    return bytes;
  }
  // Of any width up to 63 bits.
  int64_t Number() {
    const uint64_t shift = 1 + Below(63);
    return static_cast<int64_t>(random_() >> shift);
  }
  uint64_t Several() { return 1 + Below(Below(16) == 0 ? 30 : 2); }

  SampleCell In(absl::string_view row, absl::string_view qualifier,
                const HFileOptions& options) {
    constexpr CellType kMarkers[] = {
        CellType::kDeleteVersion, CellType::kDeleteColumn,
        CellType::kDeleteFamilyVersion, CellType::kDeleteFamily};
    CellParts parts{.row = row, .qualifier = qualifier};
    parts.timestamp = Below(2) == 0
                          ? Number()
                          : 1'700'000'000'000 + static_cast<int>(Below(600));
    if (Below(6) == 0) {
      parts.type = kMarkers[Below(qualifier.empty() ? 4 : 2)];
    }
    const std::string value = Bytes(Below(Below(10) == 0 ? 300 : 3));
    parts.value = value;
    // One tag: its length, its type and two bytes.
    const std::string tags = std::string("\0\3\100", 3) + Bytes(2);
    if (options.with_tags && Below(4) == 0) parts.tags = tags;
    return SampleCell(parts, options.with_sequences ? Number() : 0);
  }

  std::mt19937_64 random_;
  const std::string stem_;
};

// Blocks so small that a few hundred cells need several levels of index.
inline HFileOptions TinyOptions(Encoding encoding = Encoding::kNone,
                                Compression compression = Compression::kNone,
                                BloomType bloom = BloomType::kRow) {
  return {.family = {.name = std::string(kSampleFamily),
                     .compression = compression,
                     .encoding = encoding,
                     .bloom = bloom,
                     .bloom_prefix_bytes = 3,
                     .block_bytes = 400},
          .index_block_bytes = 200,
          .bloom_block_bytes = 80};
}

// TinyOptions with every encoding, compression and Bloom type.
inline std::vector<HFileOptions> EveryFormat() {
  std::vector<HFileOptions> formats;
  for (int e = 0; e <= static_cast<int>(Encoding::kRowIndexV1); ++e) {
    for (int c = 0; c <= static_cast<int>(Compression::kZstd); ++c) {
      for (int b = 0; b <= static_cast<int>(BloomType::kRowPrefix); ++b) {
        HFileOptions& options = formats.emplace_back(
            TinyOptions(static_cast<Encoding>(e), static_cast<Compression>(c),
                        static_cast<BloomType>(b)));
        // Each encoding meets all four layouts of a cell.
        options.with_tags = (b + c) % 2 == 0;
        options.with_sequences = (b + c) % 4 < 2;
      }
    }
  }
  return formats;
}

inline absl::Status WriteHFile(FileSystem& fs, absl::string_view path,
                               const SampleCells& cells,
                               const HFileOptions& options) {
  STOA_ASSIGN_OR_RETURN(auto file, fs.Create(path, FileUse::kBulk));
  HFileWriter writer(std::move(file), options);
  for (const SampleCell& cell : cells) {
    STOA_RETURN_IF_ERROR(writer.Add(cell.cell(), cell.sequence));
  }
  return writer.Finish().status();
}

// Up to the end, or an error.
inline SampleCells ScanAll(Cursor& cursor) {
  SampleCells cells;
  for (cursor.Seek(SearchKey().FirstOnRow("")); cursor.valid(); cursor.Next()) {
    cells.emplace_back(cursor.cell(), cursor.sequence());
  }
  return cells;
}

}  // namespace stoa::test
