#include "apps/sink/import.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <zlib.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "apps/sink/checkpoint.h"
#include "apps/sink/kafka_settings.h"
#include "apps/sink/progress.h"
#include "apps/sink/rejects.h"
#include "apps/testing/fixture.h"
#include "tests/sink/shop.h"

namespace stoa::apps::sink {
namespace {

using test::Cells;
using test::Must;
using test::SalesIn;
using test::ShopSpec;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr char kSales[] =
    "north tea 2\n# closed\nsouth tea 5\noops\nnorth  1\n";

class ShopTest : public test::DatabaseFixture {
 protected:
  absl::StatusOr<Summary> ImportLog() const {
    STOA_ASSIGN_OR_RETURN(RecordFile file, RecordFile::Open(log_));
    return Import(store_, file, test::ReadSale);
  }

  void AppendGzipped(const std::string& text) const {
    gzFile file = gzopen(log_.c_str(), "ab");
    gzputs(file, text.c_str());
    gzclose(file);
  }

  test::TempFolder folder_;
  const std::string log_ = folder_ / "log";
  Store store_ = Must(EnsureStore(database(), ShopSpec()));
};

TEST_F(ShopTest, AppliesEachLineOnceAndAccountsForAll) {
  std::ofstream(log_) << kSales;
  EXPECT_EQ(Must(ImportLog()).ToString(),
            "counted 2, ignored 1 (remark=1), rejected 2");
  std::ofstream(log_, std::ios::app) << "north tea 1\n";
  EXPECT_EQ(Must(ImportLog()).ToString(),
            "counted 1, ignored 0, rejected 0, skipped 5 already read");
  EXPECT_EQ(SalesIn(store_), (Cells{{"all sold:sales", "3"},
                                    {"tea last:shop", "north"},
                                    {"tea sold:north", "3"},
                                    {"tea sold:south", "5"}}));
  const Progress progress = Must(ReadProgress(store_));
  EXPECT_EQ(progress.totals.consumed(), 6);
  EXPECT_EQ(progress.totals.rejected, 2);
  EXPECT_THAT(progress.Gaps(), IsEmpty());
}

TEST_F(ShopTest, PagesThroughRejects) {
  std::ofstream(log_) << kSales;
  STOA_ASSERT_OK(ImportLog());
  const RejectPage first = Must(ReadRejects(store_, "", 1));
  EXPECT_EQ(first.rejects.at(0).where, log_ + " line 4");
  EXPECT_EQ(first.rejects.at(0).record, "oops");
  const RejectPage last = Must(ReadRejects(store_, first.next_page, 1));
  EXPECT_THAT(last.rejects.at(0).reason, HasSubstr("row key is empty"));
  EXPECT_EQ(last.next_page, "");
  STOA_EXPECT_ERROR(ReadRejects(store_, "zz", 1), kInvalidArgument, "page");
}

TEST_F(ShopTest, AnImportThatFailsHalfwayShowsAndIsFinishedExactly) {
  std::ofstream(log_) << kSales;
  STOA_ASSERT_OK(
      store_.rows.Apply(RowMutation("all").Set("sold", "sales", "x")));
  EXPECT_FALSE(ImportLog().ok());
  EXPECT_THAT(Must(ReadProgress(store_)).Gaps(),
              ElementsAre(HasSubstr("has not finished")));
  STOA_ASSERT_OK(store_.rows.Apply(RowMutation("all").DeleteRow()));
  STOA_ASSERT_OK(ImportLog());
  EXPECT_EQ(SalesIn(store_)["tea sold:south"], "5");
  EXPECT_EQ(SalesIn(store_)["all sold:sales"], "2");
  EXPECT_EQ(Must(ReadProgress(store_)).totals.consumed(), 5);
  EXPECT_THAT(Must(ReadProgress(store_)).Gaps(), IsEmpty());
}

TEST_F(ShopTest, AGzippedLogIsTheSameLogAndADamagedOneCountsForNothing) {
  std::ofstream(log_) << kSales;
  STOA_ASSERT_OK(ImportLog());
  std::filesystem::remove(log_);
  AppendGzipped(kSales);
  AppendGzipped("west jam 1\n");
  EXPECT_THAT(Must(ImportLog()).ToString(), HasSubstr("skipped 5"));
  EXPECT_EQ(SalesIn(store_)["jam sold:west"], "1");

  AppendGzipped("west jam 10\n");
  const auto size = std::filesystem::file_size(log_);
  std::fstream(log_).seekp(static_cast<int>(size) - 6) << "xx";
  STOA_EXPECT_ERROR(ImportLog(), kDataLoss, "damaged");
  std::filesystem::resize_file(log_, size - 9);
  STOA_EXPECT_ERROR(ImportLog(), kDataLoss, "cut short");
  EXPECT_EQ(SalesIn(store_)["jam sold:west"], "1");
}

TEST_F(ShopTest, OnlyZerosMayFollowGzipData) {
  for (const std::string& rest :
       {std::string("west jam 1\n"), std::string("\x1F\x8C\x08 damaged"),
        std::string(600'000, '\0') + "x"}) {
    AppendGzipped(kSales);
    std::ofstream(log_, std::ios::app) << rest;
    STOA_EXPECT_ERROR(ImportLog(), kDataLoss, "what follows its gzip data");
    std::filesystem::remove(log_);
  }
  AppendGzipped(kSales);
  std::ofstream(log_, std::ios::app) << std::string(600'000, '\0');
  EXPECT_EQ(Must(ImportLog()).totals.counted, 2);
}

TEST_F(ShopTest, RefusesAnImportedFileInsideAnother) {
  const std::string a = "a tea 1\na tea 2\n";
  const std::string b = "b tea 1\nb tea 2\n";
  const std::string c = "c tea 1\nc tea 2\n";
  for (const std::string& text : {a, b}) {
    std::ofstream(log_) << text;
    STOA_ASSERT_OK(ImportLog());
  }
  for (const std::string& text : {a + b, c + b, a + a, absl::StrCat(c, a, c)}) {
    std::ofstream(log_) << text;
    STOA_EXPECT_ERROR(ImportLog(), kFailedPrecondition,
                      "from line 3 on it repeats")
        << text;
  }
  EXPECT_EQ(SalesIn(store_)["all sold:sales"], "4");
  std::ofstream(log_) << a << "b tea 1\n" << c;
  EXPECT_EQ(Must(ImportLog()).totals.counted, 3);
}

TEST_F(ShopTest, ALogMayGrowByMoreOfItsOnlyRecord) {
  for (int i = 0; i < 3; ++i) {
    std::ofstream(log_, std::ios::app) << "a tea 1\n";
    EXPECT_EQ(Must(ImportLog()).totals.counted, 1);
  }
}

TEST_F(ShopTest, RefusesTheSameRecordsInAnotherOrder) {
  std::vector<std::string> lines(300);
  for (size_t i = 0; i < lines.size(); ++i)
    lines[i] = absl::StrCat("a tea ", i);
  const auto import = [&] {
    std::ofstream(log_) << absl::StrJoin(lines, "\n");
    return ImportLog();
  };
  STOA_ASSERT_OK(import());
  std::reverse(lines.begin() + 1, lines.end());
  STOA_EXPECT_ERROR(import(), kFailedPrecondition, "in another order");
  std::ranges::sort(lines, std::greater());
  lines.emplace_back("b tea 1");
  STOA_EXPECT_ERROR(import(), kFailedPrecondition, "in another order");
  EXPECT_EQ(SalesIn(store_)["all sold:sales"], "300");
}

TEST_F(ShopTest, AReplayedRecordHasTheTimeOfItsFirstImport) {
  std::vector<int64_t> times;
  const auto import = [&] {
    RecordFile file = Must(RecordFile::Open(log_));
    times.clear();
    return Import(store_, file, [&](const Record& record, Effects& effects) {
      times.push_back(absl::ToUnixSeconds(record.written_by));
      return test::ReadSale(record, effects);
    });
  };
  std::ofstream(log_) << "a tea 1\n";
  STOA_ASSERT_OK(
      store_.rows.Apply(RowMutation("all").Set("sold", "sales", "x")));
  EXPECT_FALSE(import().ok());
  Checkpoint halfway = Must(ListCheckpoints(store_, kFileKeyPrefix)).at(0);
  EXPECT_EQ(absl::ToUnixSeconds(halfway.seen), times.at(0));
  halfway.seen = absl::FromUnixSeconds(1000);
  STOA_ASSERT_OK(SaveCheckpoint(store_, halfway));
  STOA_ASSERT_OK(store_.rows.Apply(RowMutation("all").DeleteRow()));
  std::ofstream(log_, std::ios::app) << "a tea 2\n";
  STOA_ASSERT_OK(import());
  EXPECT_THAT(times, ElementsAre(1000, testing::Gt(1000)));
}

TEST_F(ShopTest, AWriterFromBeforeAResetLeavesNothingInTheNewDataSet) {
  STOA_ASSERT_OK(ResetStore(database(), ShopSpec()));
  const Store anew = Must(EnsureStore(database(), ShopSpec()));
  std::ofstream(log_) << kSales;
  STOA_EXPECT_ERROR(ImportLog(), kFailedPrecondition, "was reset");
  EXPECT_FALSE(
      store_.rejects.Apply(KeepReject(store_, "file", 0, "", "", "x")).ok());
  EXPECT_THAT(Must(ReadProgress(anew)).sources, IsEmpty());
  EXPECT_THAT(Must(ReadRejects(anew, "", 1)).rejects, IsEmpty());
}

TEST_F(ShopTest, KeepsTheSettingsOfItsCreationUntilAReset) {
  StoreSpec spec = ShopSpec();
  spec.settings = {{"version", 2}};
  EXPECT_THAT(Must(EnsureStore(database(), spec)).settings, IsEmpty());
  STOA_ASSERT_OK(ResetStore(database(), spec));
  EXPECT_THAT(Must(database().admin().ListTables()), IsEmpty());
  STOA_EXPECT_ERROR(OpenStore(database(), spec), kNotFound, "no data set");
  EXPECT_TRUE(Must(EnsureStore(database(), spec)).created);
  EXPECT_EQ(Must(OpenStore(database(), ShopSpec())).settings, spec.settings);
}

TEST_F(ShopTest, AnInterruptedResetMustBeRepeated) {
  STOA_ASSERT_OK(
      store_.sources.Apply(RowMutation("format").DeleteColumn("info", "id")));
  STOA_ASSERT_OK(database().admin().DropTable("sales"));
  STOA_EXPECT_ERROR(EnsureStore(database(), ShopSpec()), kFailedPrecondition,
                    "reset it again");
  STOA_ASSERT_OK(ResetStore(database(), ShopSpec()));
  STOA_EXPECT_OK(EnsureStore(database(), ShopSpec()));
}

TEST_F(ShopTest, LeavesATableThatIsNotItsOwnAlone) {
  const StoreSpec other = {.name = "other", .rows = ShopSpec().rows};
  STOA_EXPECT_ERROR(EnsureStore(database(), other), kAlreadyExists, "'sales'");
  STOA_EXPECT_ERROR(ResetStore(database(), other), kNotFound, "no data set");
  STOA_EXPECT_OK(OpenStore(database(), ShopSpec()));
}

TEST(KafkaSettingsTest, TakesSecretsOnlyFromAFileAndNeverRepeatsThem) {
  const test::TempFolder folder;
  const std::string file = folder / "kafka.conf";
  std::ofstream(file) << "# Ours.\r\n\r\nsasl.password = a=b \r\nclient.id=x";
  EXPECT_EQ(Must(KafkaSettingsOptions{file, {"client.id=y"}}.Read()),
            (KafkaSettings{{"sasl.password", "a=b"}, {"client.id", "y"}}));
  const auto error = [](const KafkaSettingsOptions& options) {
    return std::string(options.Read().status().message());
  };
  const auto discreet = testing::Not(HasSubstr("Hunter2"));
  EXPECT_THAT(error({"", {"sasl.password=Hunter2"}}),
              AllOf(HasSubstr("--kafka-config"), discreet));
  std::ofstream(file) << "sasl.password=\nHunter2==\n";
  EXPECT_THAT(error({file}), AllOf(HasSubstr("line 2"), discreet));
  EXPECT_THAT(error({folder / "none"}), HasSubstr("No such file"));
}

}  // namespace
}  // namespace stoa::apps::sink
