#include <gtest/gtest.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "db/engine/hfile/hfile_reader.h"
#include "db/fs/posix_file_system.h"
#include "stoa/limits.h"
#include "tests/engine/hfile/expect_cells.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

// The same cells in the same format, written once by each side.
struct Case {
  HFileOptions options;
  SampleCells cells;
  int min_index_levels = 1;
};

// A line of the file that HFilePeer.java reads.
std::string Describe(size_t number, const Case& sample) {
  constexpr const char* kChecksums[] = {"CRC32C", "CRC32", "NULL"};
  const HFileOptions& options = sample.options;
  Attributes names = options.family.ToAttributes();
  return absl::StrFormat("%d %s %s %s %d %d %d %d %s\n", number,
                         names["DATA_BLOCK_ENCODING"], names["COMPRESSION"],
                         names["BLOOMFILTER"], options.with_tags,
                         options.with_sequences, options.family.block_bytes,
                         sample.min_index_levels, kChecksums[number % 3]);
}

// The longest keys, and a block of several compression chunks.
SampleCells WithLargeCells(SampleCells cells, CellGenerator& generator) {
  std::string noise(600'000, 0);
  for (char& byte : noise) byte = static_cast<char>(generator.Below(256));
  const std::string row(limits::kRowKeyBytes, '\xFF');
  std::string qualifier(limits::kQualifierBytes, 'q');
  for (const std::string& value : {std::string(), noise, std::string("v")}) {
    ++qualifier.back();
    cells.emplace_back(
        CellParts{.row = row, .qualifier = qualifier, .value = value});
  }
  return cells;
}

std::vector<Case> AllCases() {
  std::vector<Case> cases;
  for (const HFileOptions& options : EveryFormat()) {
    cases.push_back({options, CellGenerator(cases.size()).Sorted(300, options),
                     /*min_index_levels=*/3});
  }
  for (int i = 0; i < 5; ++i) {
    const HFileOptions options = {
        .family = {.compression = static_cast<Compression>(i),
                   .encoding = static_cast<Encoding>(i)}};
    CellGenerator generator(i);
    cases.push_back(
        {options, WithLargeCells(generator.Sorted(1500, options), generator)});
    cases.push_back({options, {}});
  }
  return cases;
}

// HBase opens a store file only if its name is all hexadecimal digits.
void WriteCase(FileSystem& fs, const std::string& name, const Case& sample) {
  HFileWriter writer(Must(fs.Create(name, FileUse::kBulk)), sample.options);
  std::string list;
  for (const SampleCell& cell : sample.cells) {
    STOA_ASSERT_OK(writer.Add(cell.cell(), cell.sequence));
    AppendBigEndian<Sequence>(cell.sequence, list);
    AppendBigEndian<uint32_t>(cell.bytes.size(), list);
    list += cell.bytes;
  }
  writer.SetMeta("case", name);
  STOA_ASSERT_OK(writer.Finish());
  STOA_ASSERT_OK(
      Must(fs.Create(name + ".cells", FileUse::kBulk))->Append(list));
}

void ExpectCase(const HFileReader& reader, const Case& sample) {
  if (sample.cells.empty()) {
    ReadContext context;
    EXPECT_EQ(reader.summary().cells, 0);
    ExpectSeeks(*reader.NewCursor(context), {}, SearchKey().FirstOnRow(""));
    return;
  }
  ExpectCells(reader, sample.cells);
  EXPECT_EQ(reader.summary().may_have_tags, sample.options.with_tags);
  if (sample.options.family.bloom != BloomType::kNone) {
    EXPECT_LT(CountFalsePositives(reader, sample.cells, 200), 100);
  }
}

TEST(HFileInteropTest, HBaseAndStoaReadEachOthersFiles) {
  const TempFolder folder;
  const std::shared_ptr<FileSystem> fs = NewPosixFileSystem(folder.path());
  const std::vector<Case> cases = AllCases();
  std::string lines;
  for (size_t i = 0; i < cases.size(); ++i) {
    WriteCase(*fs, absl::StrCat(i), cases[i]);
    lines += Describe(i, cases[i]);
  }
  STOA_ASSERT_OK(PublishFile(*fs, "cases", lines));

  const std::string command = absl::StrCat(
      "'" STOA_SOURCE_DIR "/scripts/peers/peers.sh' java '" STOA_SOURCE_DIR
      "/tests/interop/HFilePeer.java' '",
      folder.path(), "'");
  ASSERT_EQ(std::system(command.c_str()), 0);

  BlockCache cache(16 << 20);
  for (size_t i = 0; i < cases.size() && !HasFailure(); ++i) {
    SCOPED_TRACE(Describe(i, cases[i]));
    ExpectCase(*Must(HFileReader::Open(
                   Must(fs->Open(absl::StrCat(i, ".hbase"))), cache)),
               cases[i]);
  }
}

}  // namespace
}  // namespace stoa::test
