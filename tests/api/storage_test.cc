#include <functional>
#include <random>

#include "tests/api/fixture.h"

namespace stoa::test {
namespace {

class StorageTest : public DatabaseTest {
 protected:
  // Writes 10 KB to each of so many rows.
  void Load(int rows) {
    for (int i = 0; i < rows; ++i) Apply(Put(Key(i), Noise(10'000, i)));
  }

  // Four files whose key and time ranges all overlap. Each has every fourth
  // row.
  void WriteInterleavedFiles(FamilySchema family) {
    options_.tuning.min_compaction_files = 10;
    Create({std::move(family)});
    for (int file = 0; file < 4; ++file) {
      for (int i = file; i < 400; i += 4) Apply(Put(Key(i) + "-tail"));
      Flush();
    }
  }

  // The files that scans of many single rows could not skip, per row.
  double FilesPerRow(const std::function<ScanSpec(std::string)>& spec_for) {
    int64_t files = 0;
    for (int i = 100; i < 300; ++i) files += MetricsOf(spec_for(Key(i))).files;
    return static_cast<double>(files) / 200;
  }
};

ScanSpec OneRow(const std::string& stem) {
  return {.start = stem + "-tail", .stop = KeyAfter(stem + "-tail")};
}

TEST_F(StorageTest, AMajorCompactionLeavesOneCleanFileAFamily) {
  Create({{.name = "f", .max_versions = 2},
          {.name = "g", .ttl = absl::Seconds(10)}});
  for (const Timestamp time : {1, 2, 3}) {
    Apply(Put("kept", absl::StrCat(time), time).Set("g", Key(time), "expired"));
    Apply(Put("deleted", "v", time));
    Flush();
  }
  Apply(RowMutation("deleted").DeleteRow());
  Apply(Put("brief").ExpireAfter(absl::Seconds(1)));
  clock_.Advance(absl::Minutes(1));
  Apply(RowMutation("kept").Set("g", "q", "fresh"));
  const ScanSpec raw = {.versions = kAllVersions, .raw = true};
  ASSERT_GT(Cells(raw).size(), 10);

  Compact();
  EXPECT_THAT(Cells(raw),
              ElementsAre("kept/f:q=3", "kept/f:q=2", "kept/g:q=fresh"));
  EXPECT_EQ(Store("f").files, 1);
  EXPECT_EQ(Store("g").files, 1);
  EXPECT_TRUE(Eventually([&] { return FilesOnDisk("").size() == 2; }));
}

// A time range keeps a get off the short cut.
TEST_F(StorageTest, APlainGetAgreesWithTheGeneralOne) {
  options_.tuning.min_compaction_files = 10;
  Create({{.name = "f", .max_versions = 50, .block_bytes = 1024}, {"g"}});
  std::mt19937 random(1);
  for (int i = 1; i <= 2000; ++i) {
    // Low rows get many versions, and high ones few cells or none.
    const auto row = static_cast<int>(random() % (1 + random() % 100));
    Apply(RowMutation(Key(row)).Set(random() % 3 == 0 ? "g" : "f",
                                    std::string(random() % 3, 'q'),
                                    absl::StrCat(i), random() % 40));
    if (i % 600 == 0) Flush();
  }
  AtEveryStage([&] {
    for (const CellSpec& spec : {CellSpec(), CellSpec{.columns = {{"g"}}}}) {
      for (int row = 0; row <= 100; ++row) {
        CellSpec general = spec;
        general.time = {0, 40};
        EXPECT_EQ(Read(Key(row), spec), Read(Key(row), general)) << row;
      }
    }
    EXPECT_NE(Read(Key(0)), "");
  });
}

TEST_F(StorageTest, ABloomFilterSparesTheFilesThatLackTheRow) {
  WriteInterleavedFiles({.name = "f", .bloom = BloomType::kRow});
  EXPECT_NEAR(FilesPerRow(OneRow), 1, 0.2);
}

TEST_F(StorageTest, WithoutABloomFilterEveryFileIsRead) {
  WriteInterleavedFiles({.name = "f", .bloom = BloomType::kNone});
  EXPECT_EQ(FilesPerRow(OneRow), 4);
}

TEST_F(StorageTest, ARowColumnBloomFilterSparesTheFilesThatLackTheColumn) {
  WriteInterleavedFiles({.name = "f", .bloom = BloomType::kRowColumn});
  for (const auto& [qualifier, files] :
       {std::pair("q", 1), std::pair("x", 0)}) {
    const Column column = {"f", qualifier};
    EXPECT_NEAR(FilesPerRow([&](const std::string& stem) {
                  ScanSpec spec = OneRow(stem);
                  spec.columns = {column};
                  return spec;
                }),
                files, 0.2);
  }
}

TEST_F(StorageTest, APrefixBloomFilterServesScans) {
  WriteInterleavedFiles(
      {.name = "f", .bloom = BloomType::kRowPrefix, .bloom_prefix_bytes = 8});
  EXPECT_NEAR(FilesPerRow([](const std::string& stem) {
                return ScanSpec{.prefix = stem};
              }),
              1, 0.2);
  EXPECT_EQ(Keys({.prefix = "row0001"}).size(), 10);
}

TEST_F(StorageTest, FilesOutsideTheKeyOrTimeRangeAreSkipped) {
  Create({{.name = "f", .bloom = BloomType::kNone}});
  for (int file = 0; file < 3; ++file) {
    for (int i = 0; i < 10; ++i) Apply(Put(Key(file * 10 + i), "v", file));
    Flush();
  }
  EXPECT_EQ(MetricsOf({}).files, 3);
  EXPECT_EQ(MetricsOf({.start = Key(12), .stop = Key(15)}).files, 1);
  EXPECT_EQ(MetricsOf({.time = {2, 3}}).files, 1);
}

TEST_F(StorageTest, ABlockComesFromTheDiskOnce) {
  Create();
  Load(50);
  Restart();
  const ScanSpec few = {.start = Key(20), .limit = 2};
  EXPECT_GT(MetricsOf(few).blocks_from_disk, 0);
  EXPECT_EQ(MetricsOf(few).blocks_from_disk, 0);
}

TEST_F(StorageTest, EveryEncodingAndCompressionReadsBack) {
  using enum Compression;
  std::vector<FamilySchema> families;
  for (const Compression compression : {kNone, kGz, kSnappy, kLz4, kZstd}) {
    for (const Encoding encoding :
         {Encoding::kNone, Encoding::kPrefix, Encoding::kDiff,
          Encoding::kFastDiff, Encoding::kRowIndexV1}) {
      families.push_back({.name = Key(std::ssize(families)),
                          .compression = compression,
                          .encoding = encoding,
                          .block_bytes = 1024});
    }
  }
  Create(families);
  for (int i = 0; i < 100; ++i) {
    RowMutation mutation(Key(i));
    for (const FamilySchema& family : families) {
      mutation.Set(family.name, "q", std::string(200, 'v') + Key(i));
    }
    Apply(mutation);
  }
  const Strings forward = Cells();
  const Strings backward = Cells({.reverse = true});
  AtEveryStage([&] {
    EXPECT_TRUE(Cells() == forward);
    EXPECT_TRUE(Cells({.reverse = true}) == backward);
  });
  EXPECT_LT(Store(Key(20)).file_bytes, Store(Key(0)).file_bytes / 2);
}

TEST_F(StorageTest, ARegionFlushesAtItsTablesSize) {
  STOA_ASSERT_OK(admin().CreateTable(
      {.name = "t", .families = {{"f"}}, .flush_bytes = 4 << 20}));
  Load(100);
  EXPECT_EQ(Store().files, 0);
  Load(500);
  EXPECT_TRUE(Eventually([&] { return Store().files > 0; }));
}

TEST_F(StorageTest, RegionsFlushWhenMemoryRunsShort) {
  options_.memory_bytes = 16 << 20;
  Create({{"f"}}, {Key(1000), Key(2000)});
  Load(3000);
  EXPECT_GT(Store().file_bytes, 10 << 20);
  EXPECT_EQ(Must(table().Aggregate(AggregateKind::kCount)).rows, 3000);
}

TEST_F(StorageTest, ARegionThatHoldsBackTheLogFlushes) {
  options_.tuning.wal_file_bytes = 100'000;
  options_.tuning.max_wal_files = 3;
  Create({{"f"}, {"g"}}, {"m"});
  Apply(RowMutation("idle").Set("g", "q", "v"));
  for (int i = 0; i < 1000; ++i) Apply(Put("r", Noise(10'000, i)));
  EXPECT_TRUE(Eventually([&] { return Store("g").files == 1; }));
  EXPECT_TRUE(Eventually([&] {
    return disk_->used_bytes() < 3'000'000 + options_.tuning.reserve_bytes;
  }));
}

TEST_F(StorageTest, OldWritesAreFlushed) {
  Create();
  Apply(Put("r"));
  EXPECT_EQ(Store().files, 0);
  clock_.Advance(options_.tuning.max_memstore_age * 2);
  EXPECT_TRUE(Eventually([&] { return Store().files == 1; }));
}

TEST_F(StorageTest, MinorCompactionsKeepFilesFew) {
  Create();
  for (int i = 0; i < 20; ++i) {
    Apply(Put(Key(i)));
    Flush();
  }
  EXPECT_TRUE(Eventually(
      [&] { return Store().files < options_.tuning.min_compaction_files; }));
  EXPECT_EQ(Keys().size(), 20);
}

TEST_F(StorageTest, AMajorCompactionComesByItself) {
  Create();
  Apply(Put("deleted"));
  Apply(Put("kept"));
  Flush();
  Apply(RowMutation("deleted").DeleteRow());
  Flush();
  clock_.Advance(options_.tuning.major_compaction_period * 2);
  EXPECT_TRUE(Eventually([&] { return Store().files == 1; }));
  EXPECT_TRUE(
      Eventually([&] { return Keys({.raw = true}) == Strings{"kept"}; }));
}

}  // namespace
}  // namespace stoa::test
