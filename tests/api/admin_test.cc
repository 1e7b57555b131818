#include <atomic>
#include <thread>

#include "db/catalog/meta_rows.h"
#include "tests/api/fixture.h"

namespace stoa::test {
namespace {

using AdminTest = DatabaseTest;
using ::testing::Contains;
using ::testing::Not;

// Drops the first scanner that comes back for a third page.
class ForgetfulServer final : public DataService {
 public:
  explicit ForgetfulServer(DataService& server) : server_(server) {}

  bool forgot() const { return forgot_; }

  void Submit(Call& call) override {
    const auto& scan = std::get<ScanRequest>(call.request);
    if (scan.page == 2 && !forgot_) {
      forgot_ = true;
      CallAndWait(server_, call.region,
                  ScanRequest{.scanner = scan.scanner, .close = true});
    }
    server_.Submit(call);
  }

 private:
  DataService& server_;
  bool forgot_ = false;
};

TEST_F(AdminTest, AReadOfMetaStartsAgainIfItsScannerIsDropped) {
  options_.tuning.max_page_bytes = 1;
  Create({{"f"}}, {"a", "b", "c"});
  remote();
  ForgetfulServer server(network_->MetaServer());
  const auto table = meta::ReadNamedTable(server, "t");
  STOA_ASSERT_OK(table);
  EXPECT_EQ(table->regions.size(), 4);
  EXPECT_TRUE(server.forgot());
}

TEST_F(AdminTest, StoppingIsCleanAfterADropThatLandedLate) {
  options_.tuning.maintenance_period = absl::Hours(1);
  Create();
  // The first append starts the master's epoch.
  disk_->Inject({.operation = DiskOperation::kAppend, .after = 1});
  STOA_EXPECT_ERROR(admin().DropTable("t"), kDeadlineExceeded, "unknown");
  disk_->ClearFaults();
  ASSERT_TRUE(Eventually([&] { return Must(admin().ListTables()).empty(); }));
  STOA_EXPECT_OK(Stop());
}

TEST_F(AdminTest, NamespacesKeepTablesApart) {
  STOA_ASSERT_OK(admin().CreateNamespace("shop"));
  STOA_ASSERT_OK(admin().CreateTable({"shop:t", {{"f"}}}));
  Create();
  Apply(Put("r"));
  Restart();
  EXPECT_THAT(Must(admin().ListTables()), ElementsAre("shop:t", "t"));
  EXPECT_FALSE(Must(Must(db().OpenTable("shop:t")).Exists("r")));
  EXPECT_TRUE(Must(Must(db().OpenTable("default:t")).Exists("r")));

  STOA_EXPECT_ERROR(admin().CreateNamespace("shop"), kAlreadyExists, "shop");
  STOA_EXPECT_ERROR(admin().DropNamespace("shop"), kFailedPrecondition, "shop");
  EXPECT_THAT(Must(admin().ListNamespaces()), Contains("shop"));
  STOA_ASSERT_OK(admin().DropTable("shop:t"));
  STOA_ASSERT_OK(admin().DropNamespace("shop"));
  EXPECT_THAT(Must(admin().ListNamespaces()), Not(Contains("shop")));
  STOA_EXPECT_ERROR(admin().DropNamespace("shop"), kNotFound, "shop");
  STOA_EXPECT_ERROR(admin().CreateTable({"shop:t", {{"f"}}}), kNotFound,
                    "shop");
}

TEST_F(AdminTest, BadTablesAreRefused) {
  Create();
  STOA_EXPECT_ERROR(admin().CreateTable({"default:t", {{"f"}}}), kAlreadyExists,
                    "t");
  STOA_EXPECT_ERROR(admin().CreateTable({"u"}), kInvalidArgument, "family");
  STOA_EXPECT_ERROR(admin().CreateTable({"../u", {{"f"}}}), kInvalidArgument,
                    "../u");
  STOA_EXPECT_ERROR(admin().CreateTable({"u", {{"f"}}}, {""}), kInvalidArgument,
                    "split key");
  STOA_EXPECT_ERROR(admin().CreateNamespace("a b"), kInvalidArgument, "a b");
  STOA_EXPECT_ERROR(db().OpenTable("a b"), kInvalidArgument, "a b");
  EXPECT_THAT(Must(admin().ListTables()), ElementsAre("t"));
}

TEST_F(AdminTest, EveryCallNamesAMissingTable) {
  for (const absl::Status& status :
       {db().OpenTable("nope").status(), admin().DescribeTable("nope").status(),
        admin().AlterTable("nope", {}), admin().DisableTable("nope"),
        admin().EnableTable("nope"), admin().TruncateTable("nope"),
        admin().DropTable("nope"), admin().Flush("nope"),
        admin().Compact("nope", Compaction::kMajor)}) {
    STOA_EXPECT_ERROR(status, kNotFound, "nope");
  }
}

TEST_F(AdminTest, ATableKeepsItsSchemaAndSplitKeys) {
  const TableSchema schema = {
      .name = "t",
      .families = {{.name = "f", .max_versions = 3, .ttl = absl::Hours(1)},
                   {.name = "g",
                    .compression = Compression::kZstd,
                    .mob = true}},
      .durability = Durability::kSyncWal};
  STOA_ASSERT_OK(admin().CreateTable(schema, {"p", std::string("g\0", 2)}));
  Restart();
  const TableStatus status = Must(admin().DescribeTable("t"));
  EXPECT_EQ(status.schema, schema);
  std::vector<KeyRange> ranges;
  for (const RegionStatus& region : status.regions) {
    ranges.push_back(region.range);
    EXPECT_NE(region.server, "");
  }
  EXPECT_EQ(ranges, (std::vector<KeyRange>{
                        {"", KeyAfter("g")}, {KeyAfter("g"), "p"}, {"p", ""}}));
}

TEST_F(AdminTest, AHandleSurvivesDisableAndEnable) {
  Create();
  STOA_ASSERT_OK(remote().Apply(Put("r")));
  STOA_ASSERT_OK(admin().DisableTable("t"));
  STOA_ASSERT_OK(admin().DisableTable("t"));
  STOA_EXPECT_ERROR(remote().Get("r"), kFailedPrecondition, "disabled");
  Restart();
  EXPECT_FALSE(Must(admin().DescribeTable("t")).enabled);
  STOA_EXPECT_ERROR(table().Apply(Put("s")), kFailedPrecondition, "disabled");
  STOA_EXPECT_ERROR(*table().Scan().begin(), kFailedPrecondition, "disabled");
  STOA_ASSERT_OK(admin().EnableTable("t"));
  STOA_ASSERT_OK(admin().EnableTable("t"));
  EXPECT_THAT(Keys(), ElementsAre("r"));
  EXPECT_TRUE(Must(remote().Exists("r")));
}

TEST_F(AdminTest, AHandleSurvivesTruncate) {
  Create({{"f"}}, {"m"});
  Apply(Put("flushed"));
  Flush();
  Apply(Put("unflushed"));
  STOA_ASSERT_OK(admin().TruncateTable("t"));
  Apply(Put("new"));
  AtEveryStage([&] { EXPECT_THAT(Keys(), ElementsAre("new")); });
  EXPECT_EQ(Must(admin().DescribeTable("t")).regions.size(), 2);
}

TEST_F(AdminTest, AHandleSurvivesDropAndCreate) {
  Create();
  Apply(Put("flushed"));
  Flush();
  Apply(Put("unflushed"));
  const TableStatus old = Must(admin().DescribeTable("t"));
  ASSERT_THAT(FilesOnDisk(old, ""), Not(IsEmpty()));
  STOA_ASSERT_OK(admin().DropTable("t"));
  STOA_EXPECT_ERROR(table().Apply(Put("r")), kNotFound, "t");
  Create({{"f"}}, {"m"});
  Apply(Put("new"));
  EXPECT_TRUE(Eventually([&] { return FilesOnDisk(old, "").empty(); }));
  AtEveryStage([&] { EXPECT_THAT(Keys(), ElementsAre("new")); });
}

TEST_F(AdminTest, FamiliesChangeOnALiveTable) {
  Create();
  Apply(Put("r", "old", 1).Set("g", "flushed", "v"));
  Flush();
  Apply(RowMutation("r").Set("g", "unflushed", "v"));
  STOA_ASSERT_OK(admin().AlterTable(
      "t", {.add_families = {{"h"}},
            .replace_families = {{.name = "f", .max_versions = 2}},
            .drop_families = {"g"}}));
  Apply(Put("r", "new", 2).Set("h", "q", "v", 3));
  STOA_EXPECT_ERROR(table().Apply(RowMutation("r").Set("g", "q", "v")),
                    kInvalidArgument, "'g'");
  // A family of the same name starts empty.
  STOA_ASSERT_OK(admin().AlterTable("t", {.add_families = {{"g"}}}));
  AtEveryStage([&] {
    EXPECT_EQ(Read("r", {.versions = 9}), "f:q@2=new f:q@1=old h:q@3=v");
  });
}

TEST_F(AdminTest, ABadChangeChangesNothing) {
  Create();
  const TableSchema before = Must(admin().DescribeTable("t")).schema;
  for (const TableChange& change : std::vector<TableChange>{
           {.add_families = {{"h"}, {"f"}}},
           {.replace_families = {{"missing"}}},
           {.replace_families = {{.name = "f", .max_versions = 0}}},
           {.drop_families = {"missing"}},
           {.drop_families = {"f", "g"}},
           {.add_families = {{"h"}}, .attributes = {{"COLOUR", "red"}}}}) {
    EXPECT_FALSE(admin().AlterTable("t", change).ok());
  }
  EXPECT_EQ(Must(admin().DescribeTable("t")).schema, before);
}

TEST_F(AdminTest, WritesGoOnWhileATableIsAltered) {
  Create({{"f"}}, {"m"});
  std::atomic<bool> done = false;
  int64_t count = 0;
  std::thread writer([&, t = table()] {
    do {
      ASSERT_EQ(Must(t.Increment("r", "f", "n", 1)), ++count);
    } while (!done);
  });
  for (int i = 0; i < 10; ++i) {
    STOA_EXPECT_OK(admin().AlterTable("t", {.add_families = {{"h"}}}));
    STOA_EXPECT_OK(admin().AlterTable("t", {.drop_families = {"h"}}));
  }
  done = true;
  writer.join();
  AtEveryStage([&] { EXPECT_EQ(Counter("r", "n"), count); });
}

TEST_F(AdminTest, AFolderWithOtherFilesOrNoDatabaseIsLeftAlone) {
  const std::shared_ptr<FileSystem> fs = disk_->Mount();
  STOA_EXPECT_ERROR(LocalNode::Start({.fs = fs, .create = false}), kNotFound,
                    "database");
  STOA_ASSERT_OK(PublishFile(*fs, "thesis.txt", "mine"));
  EXPECT_FALSE(LocalNode::Start({.fs = fs}).ok());
  EXPECT_THAT(Must(fs->List("")), ElementsAre("thesis.txt"));
}

}  // namespace
}  // namespace stoa::test
