#include "apps/sink/import.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <zlib.h>

#include <filesystem>
#include <fstream>

#include "apps/sink/kafka_settings.h"
#include "apps/sink/progress.h"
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
