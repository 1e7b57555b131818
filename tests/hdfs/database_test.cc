#include "stoa/database.h"

#include <map>

#include "absl/cleanup/cleanup.h"
#include "db/client/connect.h"
#include "db/node/local_node.h"
#include "tests/hdfs/fixture.h"

namespace stoa::test {
namespace {

class DatabaseOnHdfsTest : public HdfsTest {
 protected:
  Database Start() {
    return Connect(Must(LocalNode::Start(
        {.fs = NewClient(), .tuning = {.wal_file_bytes = 64 << 10}})));
  }

  void Write(const Database& db, int count) {
    const Table table = Must(db.OpenTable("t"));
    for (int i = 0; i < count; ++i) {
      const std::string row = absl::StrCat("row", ++writes_ % 70);
      model_[row] = RandomBytes(2000, writes_);
      STOA_ASSERT_OK(table.Apply(RowMutation(row).Set("f", "q", model_[row])));
    }
  }

  void ExpectAllWrites(const Database& db) {
    std::map<std::string, std::string> found;
    for (const auto& row : Must(db.OpenTable("t")).Scan({})) {
      STOA_ASSERT_OK(row);
      found[std::string(row->key())] = std::string(*row->Value("f", "q"));
    }
    EXPECT_TRUE(found == model_);
  }

 private:
  int writes_ = 0;
  std::map<std::string, std::string> model_;
};

TEST_F(DatabaseOnHdfsTest, FlushesCompactsAndReopens) {
  {
    const Database db = Start();
    STOA_ASSERT_OK(db.admin().CreateTable({"t", {{"f"}}}));
    for (int round = 0; round < 3; ++round) {
      Write(db, 50);
      STOA_ASSERT_OK(db.admin().Flush("t"));
    }
    STOA_ASSERT_OK(db.admin().Compact("t", Compaction::kMajor));
    Write(db, 10);
    ExpectAllWrites(db);
  }
  ExpectAllWrites(Start());
}

TEST_F(DatabaseOnHdfsTest, KeepsEveryWriteWhenADataNodeStops) {
  {
    const Database db = Start();
    STOA_ASSERT_OK(db.admin().CreateTable({"t", {{"f"}}}));
    Write(db, 10);
    Hdfs().PauseDataNode(2);
    const absl::Cleanup resume = [] { Hdfs().ResumeDataNode(2); };
    Write(db, 50);
    STOA_ASSERT_OK(db.admin().Flush("t"));
    Write(db, 10);
  }
  ExpectAllWrites(Start());
}

TEST_F(DatabaseOnHdfsTest, RecoversFromTheLogsOfAServerThatIsStillAlive) {
  const Database old = Start();
  STOA_ASSERT_OK(old.admin().CreateTable({"t", {{"f"}}}));
  Write(old, 50);
  const Database db = Start();
  ExpectAllWrites(db);
  EXPECT_FALSE(Must(old.OpenTable("t"))
                   .Apply(RowMutation("late").Set("f", "q", "v"),
                          {.timeout = absl::Seconds(1)})
                   .ok());
}

}  // namespace
}  // namespace stoa::test
