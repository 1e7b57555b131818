#include "stoa/schema.h"

#include <gtest/gtest.h>

#include "db/model/table_name.h"
#include "tests/support/status.h"

namespace stoa {
namespace {

template <typename Schema>
void ExpectStoredAs(const Schema& schema, const Attributes& attributes) {
  EXPECT_EQ(schema.ToAttributes(), attributes);
  Schema read;
  for (const auto& [name, value] : attributes) {
    STOA_EXPECT_OK(read.Set(name, value));
  }
  EXPECT_TRUE(read == schema);
}

TEST(SchemaTest, FamiliesRoundTripUnderHBaseNames) {
  ExpectStoredAs(FamilySchema{.max_versions = 3,
                              .min_versions = 2,
                              .ttl = absl::Hours(1),
                              .compression = Compression::kZstd,
                              .encoding = Encoding::kFastDiff,
                              .bloom = BloomType::kRowPrefix,
                              .bloom_prefix_bytes = 4,
                              .block_bytes = 1,
                              .mob = true,
                              .mob_threshold_bytes = 1},
                 {{"VERSIONS", "3"},
                  {"MIN_VERSIONS", "2"},
                  {"TTL", "3600"},
                  {"COMPRESSION", "ZSTD"},
                  {"DATA_BLOCK_ENCODING", "FAST_DIFF"},
                  {"BLOOMFILTER", "ROWPREFIX_FIXED_LENGTH"},
                  {"RowPrefixBloomFilter.prefix_length", "4"},
                  {"BLOCKSIZE", "1"},
                  {"IS_MOB", "true"},
                  {"MOB_THRESHOLD", "1"}});
}

TEST(SchemaTest, TablesRoundTripUnderHBaseNames) {
  ExpectStoredAs(TableSchema{.durability = Durability::kAsyncWal,
                             .flush_bytes = 1,
                             .max_value_bytes = 5,
                             .split_bytes = 6,
                             .merge_bytes = 2,
                             .replicas = 3},
                 {{"DURABILITY", "ASYNC_WAL"},
                  {"MEMSTORE_FLUSHSIZE", "1"},
                  {"MAX_VALUE_SIZE", "5"},
                  {"MAX_FILESIZE", "6"},
                  {"MERGE_FILESIZE", "2"},
                  {"REGION_REPLICATION", "3"}});
}

TEST(SchemaTest, ForeverHasTwoSpellings) {
  for (const char* forever : {"forever", "2147483647"}) {
    FamilySchema family = {.ttl = absl::Seconds(1)};
    STOA_EXPECT_OK(family.Set("ttl", forever));
    EXPECT_EQ(family.ttl, absl::InfiniteDuration());
    EXPECT_EQ(family.ToAttributes().at("TTL"), "FOREVER");
  }
}

TEST(SchemaTest, ABadSettingIsExplainedAndChangesNothing) {
  FamilySchema family;
  STOA_EXPECT_ERROR(family.Set("VERSION", "1"), kInvalidArgument,
                    "unknown attribute 'VERSION'; the attributes are VERSIONS");
  STOA_EXPECT_ERROR(family.Set("VERSIONS", "0"), kInvalidArgument, "from 1 to");
  STOA_EXPECT_ERROR(family.Set("VERSIONS", "4294967298"), kInvalidArgument,
                    "not '4294967298'");
  STOA_EXPECT_ERROR(family.Set("COMPRESSION", "LZO"), kInvalidArgument,
                    "one of NONE, GZ, SNAPPY, LZ4, ZSTD");
  STOA_EXPECT_ERROR(family.Set("TTL", "1 DAY"), kInvalidArgument, "seconds");
  EXPECT_TRUE(family == FamilySchema());
}

TEST(SchemaTest, RefusesATtlThatWouldNotSurviveStorage) {
  for (const absl::Duration ttl :
       {absl::Milliseconds(1500), absl::ZeroDuration(), absl::Seconds(-1),
        absl::Seconds(2147483647), -absl::InfiniteDuration()}) {
    STOA_EXPECT_ERROR((FamilySchema{.name = "f", .ttl = ttl}.Validate()),
                      kInvalidArgument, "family 'f': TTL must be");
  }
}

TEST(SchemaTest, RefusesSettingsThatDisagree) {
  STOA_EXPECT_ERROR((FamilySchema{.name = "f", .min_versions = 2}.Validate()),
                    kInvalidArgument, "MIN_VERSIONS (2) is above VERSIONS (1)");
  STOA_EXPECT_ERROR(
      (FamilySchema{.name = "f", .bloom = BloomType::kRowPrefix}.Validate()),
      kInvalidArgument, "prefix_length");
}

TEST(SchemaTest, FamilyNamesArePrintableAndSafeInAPath) {
  for (const std::string& name : std::vector<std::string>{
           "personal data", "a.b", "~", std::string(127, 'f')}) {
    STOA_EXPECT_OK(FamilySchema{name}.Validate());
  }
  for (const std::string& name : std::vector<std::string>{
           "", ".f", "a:b", "a/b", "a\\b", "a\n", "é", std::string(128, 'f')}) {
    STOA_EXPECT_ERROR(FamilySchema{name}.Validate(), kInvalidArgument,
                      "family name");
  }
}

TEST(SchemaTest, ATableNeedsDistinctFamilies) {
  TableSchema table = {.name = "t"};
  STOA_EXPECT_ERROR(table.Validate(), kInvalidArgument, "at least one family");
  table.families = {{"f"}, {"g"}};
  STOA_EXPECT_OK(table.Validate());
  EXPECT_EQ(table.FindFamily("g"), &table.families[1]);
  EXPECT_EQ(table.FindFamily("G"), nullptr);
  table.families.push_back({"f"});
  STOA_EXPECT_ERROR(table.Validate(), kInvalidArgument, "'f' appears twice");
  table.families.resize(limits::kFamiliesPerTable + 1);
  STOA_EXPECT_ERROR(table.Validate(), kInvalidArgument, "limit of 256");
}

TEST(TableNameTest, HasOneSpelling) {
  EXPECT_EQ(test::Must(CanonicalTableName("default:t")), "t");
  for (const char* name : {"t", "ns_1:_t-1.x", "9", "表", "Default:t"}) {
    EXPECT_EQ(test::Must(CanonicalTableName(name)), name);
  }
  EXPECT_EQ(NamespaceOf("t"), "default");
  EXPECT_EQ(NamespaceOf("ns:t"), "ns");
}

TEST(TableNameTest, FollowsHBaseRules) {
  for (const std::string& name : std::vector<std::string>{
           "", "ns:", ".t", "-t", "a b", "a/b", "a:b:c", "t\n", "\xFF",
           "zookeeper", std::string(128, 't')}) {
    STOA_EXPECT_ERROR(CanonicalTableName(name), kInvalidArgument, "table name");
  }
  for (const std::string space : {"", "a-b", "a.b", "é"}) {
    STOA_EXPECT_ERROR(ValidateNamespace(space), kInvalidArgument, "namespace");
    STOA_EXPECT_ERROR(CanonicalTableName(space + ":t"), kInvalidArgument,
                      "namespace");
  }
}

}  // namespace
}  // namespace stoa
