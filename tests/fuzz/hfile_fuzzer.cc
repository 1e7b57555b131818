// The input picks a sound file and lists changes to it. Checksums are then made
// right again, so that the changes reach the code behind them.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "db/base/check.h"
#include "db/base/coding.h"
#include "db/base/crc32c.h"
#include "db/engine/hfile/block_frame.h"
#include "db/engine/hfile/hfile_reader.h"
#include "db/engine/hfile/trailer.h"
#include "db/fs/simulated_file_system.h"
#include "tests/engine/hfile/sample_cells.h"

namespace stoa::test {
namespace {

using hfile::Trailer;

struct Sample {
  SampleCells cells;
  std::string bytes;
  // Each is small enough to have one checksum.
  std::vector<hfile::BlockLocation> blocks;
};

std::vector<Sample> BuildSamples() {
  std::vector<Sample> samples;
  for (HFileOptions options : EveryFormat()) {
    options.index_block_bytes = 1;
    options.family.block_bytes = 150;
    Sample& sample = samples.emplace_back();
    sample.cells = CellGenerator(samples.size()).Sorted(40, options);
    const auto fs = SimulatedDisk().Mount();
    STOA_CHECK(WriteHFile(*fs, "file", sample.cells, options).ok());
    sample.bytes = ReadFile(*fs, "file").value();
    for (uint64_t at = 0; at < sample.bytes.size() - Trailer::kBytes;) {
      const uint32_t size = hfile::ClaimedBlockSize(sample.bytes.substr(at));
      sample.blocks.push_back({at, size});
      at += size;
    }
  }
  return samples;
}

void Overwrite(ByteReader& recipe, absl::Span<char> bytes) {
  bytes.remove_prefix(recipe.BigEndian<uint16_t>() % bytes.size());
  const size_t count = 1 + recipe.BigEndian<uint8_t>() % 16;
  std::ranges::copy(recipe.Bytes(std::min(count, bytes.size())), bytes.data());
}

void ChangeBlock(ByteReader& recipe, absl::Span<char> block) {
  const absl::Span<char> covered = block.first(block.size() - 4);
  Overwrite(recipe, covered);
  StoreBigEndian<uint32_t>(Crc32c({covered.data(), covered.size()}),
                           covered.end());
}

void ChangeTrailer(ByteReader& recipe, absl::Span<char> bytes) {
  constexpr std::array kFields = {
      &Trailer::file_info_offset,   &Trailer::root_index_offset,
      &Trailer::root_index_entries, &Trailer::meta_index_entries,
      &Trailer::index_levels,       &Trailer::cells};
  auto trailer = Trailer::Decode({bytes.data(), bytes.size()});
  const size_t choice = recipe.BigEndian<uint8_t>() % 8;
  if (!trailer.ok() || choice >= kFields.size()) {
    return Overwrite(recipe, bytes.first(128));
  }
  (*trailer).*kFields[choice] ^= recipe.Varint();
  std::ranges::copy(trailer->Encode(), bytes.data());
}

std::string Changed(const Sample& sample, ByteReader recipe) {
  std::string bytes = sample.bytes;
  const absl::Span<char> all = absl::MakeSpan(bytes);
  while (!recipe.rest().empty()) {
    const size_t i = recipe.BigEndian<uint8_t>() % (sample.blocks.size() + 1);
    if (i == sample.blocks.size()) {
      ChangeTrailer(recipe, all.last(Trailer::kBytes));
    } else {
      ChangeBlock(recipe,
                  all.subspan(sample.blocks[i].offset, sample.blocks[i].size));
    }
  }
  return bytes;
}

// Whatever the file says, only damage may be reported, and only cells returned.
void Exercise(const Sample& sample, const std::string& bytes, bool fill_cache) {
  const bool sound = bytes == sample.bytes;
  const auto check = [sound](const absl::Status& status) {
    STOA_CHECK(status.ok() || (!sound && absl::IsDataLoss(status)));
  };
  const auto fs = SimulatedDisk().Mount();
  STOA_CHECK(fs->Create("file", FileUse::kBulk).value()->Append(bytes).ok());
  BlockCache cache(8 << 10);
  const auto reader = HFileReader::Open(fs->Open("file").value(), cache);
  check(reader.status());
  if (!reader.ok()) return;

  ReadContext context{.fill_cache = fill_cache};
  auto cursor = (*reader)->NewCursor(context);
  const SampleCells scanned = ScanAll(*cursor);
  STOA_CHECK(!sound || scanned == sample.cells);
  for (const SampleCell& cell : scanned) STOA_CHECK(IsWellFormed(cell.cell()));
  for (size_t i = 0; i < sample.cells.size(); i += 3) {
    const CellKey key = sample.cells[i].key();
    check(
        (*reader)->MayHaveColumn(key.row(), key.qualifier(), context).status());
    check(cursor->status());
    if (!cursor->status().ok()) cursor = (*reader)->NewCursor(context);
    cursor->Seek(key);
    if (cursor->valid()) cursor->Next();
    cursor->SeekBefore(key);
    STOA_CHECK(!cursor->valid() || IsWellFormed(cursor->cell()));
  }
  check(cursor->status());
}

void Fuzz(ByteReader recipe) {
  static const std::vector<Sample> samples = BuildSamples();
  const auto choice = recipe.BigEndian<uint8_t>();
  const Sample& sample = samples[choice / 2 % samples.size()];
  Exercise(sample, Changed(sample, recipe), /*fill_cache=*/choice % 2 == 0);
}

}  // namespace
}  // namespace stoa::test

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  stoa::test::Fuzz(
      stoa::ByteReader({reinterpret_cast<const char*>(data), size}));
  return 0;
}
