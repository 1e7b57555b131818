#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "db/model/cell_codec.h"
#include "tests/client/fake_transport.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

// Rows "a" to "t", of one to five cells. An item is a row and a qualifier.
std::vector<std::string> ItemsIn(const KeyRange& range, bool reverse,
                                 int64_t limit) {
  std::vector<std::string> items;
  int64_t rows = 0;
  for (int i = 0; i < 20; ++i) {
    const char row = static_cast<char>(reverse ? 't' - i : 'a' + i);
    if (!range.Contains({&row, 1}) || (++rows > limit && limit > 0)) continue;
    for (char cell = 0; cell <= row % 5; ++cell) {
      items.push_back({row, static_cast<char>('0' + cell)});
    }
  }
  return items;
}

// Serves those rows with every liberty that the protocol allows: it ends pages
// anywhere, sends empty ones, and forgets scanners and replies.
class MoodyScans {
 public:
  MoodyScans(int seed, bool moody) : random_(seed), moody_(moody) {}

  void Answer(Call& call) {
    const auto& request = std::get<ScanRequest>(call.request);
    const uint64_t id = request.plan ? Open(*request.plan) : request.scanner;
    if (request.close || !open_.contains(id) ||
        open_[id].pages++ != request.page || OneIn(8)) {
      open_.erase(id);
      call.reply = {Outcome::kNotServing, absl::UnavailableError("gone")};
      return;
    }
    call.reply.scanner = id;
    call.reply.progress.metrics.regions = request.plan ? 1 : 0;
    FillPage(open_[id], call.reply);
    if (call.reply.progress.state != ScanProgress::State::kMore)
      open_.erase(id);
    if (OneIn(8)) {
      call.reply = {Outcome::kLost, absl::UnavailableError("lost")};
      if (request.plan) open_.erase(id);  // Only its lease could end it.
    }
  }

  size_t open_scanners() const { return open_.size(); }

 private:
  struct OpenScan {
    ScanPlan plan;
    std::vector<std::string> items;
    bool ends_by_limit = false;
    size_t next = 0;
    uint64_t pages = 0;
    std::string open_row;
  };

  bool OneIn(int times) { return moody_ && random_() % times == 0; }

  uint64_t Open(const ScanPlan& plan) {
    OpenScan& scan = open_[++last_id_] = {.plan = plan};
    std::string resumed;
    if (!plan.resume_after.empty()) {
      const CellKey key(plan.resume_after);
      scan.open_row = std::string(key.row());
      resumed = absl::StrCat(key.row(), key.qualifier());
    }
    std::set<char> rows;
    for (const std::string& item :
         ItemsIn(plan.range, plan.direction == Direction::kReverse, 0)) {
      if (item.substr(0, 1) == scan.open_row && item <= resumed) continue;
      rows.insert(item[0]);
      if (plan.row_limit > 0 && std::ssize(rows) > plan.row_limit) break;
      scan.items.push_back(item);
    }
    scan.ends_by_limit =
        plan.row_limit > 0 && std::ssize(rows) >= plan.row_limit;
    return last_id_;
  }

  void FillPage(OpenScan& scan, Reply& reply) {
    ScanProgress& progress = reply.progress;
    for (; scan.next < scan.items.size(); ++scan.next) {
      const std::string row = scan.items[scan.next].substr(0, 1);
      const std::string qualifier = scan.items[scan.next].substr(1);
      const bool may_split = scan.plan.split_rows && !scan.open_row.empty();
      if ((may_split || row != scan.open_row) && OneIn(4)) {
        progress.mid_row = may_split && (row == scan.open_row || OneIn(2));
        if (!progress.mid_row) scan.open_row.clear();
        const std::string& first = progress.mid_row ? scan.open_row : row;
        progress.remaining =
            scan.plan.range.Intersect(scan.plan.direction == Direction::kForward
                                          ? KeyRange{first, ""}
                                          : KeyRange{"", KeyAfter(first)});
        return;
      }
      scan.open_row = row;
      ++progress.totals.cells;
      if (scan.plan.aggregate) continue;
      AppendCell({.row = row, .qualifier = qualifier}, reply.cells);
    }
    progress.state = scan.ends_by_limit ? ScanProgress::State::kScanDone
                                        : ScanProgress::State::kRangeDone;
  }

  std::mt19937 random_;
  const bool moody_;
  uint64_t last_id_ = 0;
  std::map<uint64_t, OpenScan> open_;
};

class ScanTest : public ClientTest {
 protected:
  ScanTest() { transport_->SetRegions({"e", "ee", "m"}); }

  std::shared_ptr<MoodyScans> Serve(int seed, bool moody) {
    auto scans = std::make_shared<MoodyScans>(seed, moody);
    server().AnswerWith([scans](Call& call) { scans->Answer(call); });
    return scans;
  }

  // Checks the pieces on the way.
  static std::vector<std::string> Read(RowStream& stream, int64_t piece) {
    std::vector<std::string> items;
    std::string finished_row;
    for (const absl::StatusOr<Row>& item : stream) {
      const Row row = Must(item);
      EXPECT_NE(row.key(), finished_row);
      if (!row.continues()) finished_row = std::string(row.key());
      EXPECT_TRUE(piece > 0 ? std::distance(row.begin(), row.end()) <= piece
                            : !row.continues());
      for (const Cell cell : row) {
        items.push_back(absl::StrCat(row.key(), cell.qualifier()));
      }
    }
    return items;
  }
};

TEST_F(ScanTest, NeverSkipsRepeatsOrEndsFalsely) {
  const std::vector<std::string> bounds = {"", "", "b", "e", "h", "m", "r"};
  for (int seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const ScanSpec spec = {
        .start = seed % 2 == 0 ? "" : bounds[random() % bounds.size()],
        .stop = bounds[random() % bounds.size()],
        .reverse = random() % 2 == 0,
        .limit = static_cast<int64_t>(random() % 8),
        .cells_per_piece = static_cast<int64_t>(random() % 3)};
    const auto scans = Serve(seed, true);
    RowStream stream = table().Scan(spec);
    ASSERT_EQ(Read(stream, spec.cells_per_piece),
              ItemsIn({spec.start, spec.stop}, spec.reverse, spec.limit))
        << "seed " << seed;
    ASSERT_EQ(scans->open_scanners(), 0) << "seed " << seed;
  }
}

TEST_F(ScanTest, ARegionCountsOnceHoweverOftenItIsReopened) {
  for (int seed = 0; seed < 10; ++seed) {
    Serve(seed, true);
    RowStream stream = table().Scan();
    Read(stream, 0);
    EXPECT_EQ(stream.metrics().regions, 4);
  }
}

TEST_F(ScanTest, AShortScanIsOneRoundTripToOneRegion) {
  Serve(0, false);
  for (const bool reverse : {false, true}) {
    RowStream stream =
        table().Scan({.start = "ee", .stop = "m", .reverse = reverse});
    EXPECT_EQ(Read(stream, 0), ItemsIn({"ee", "m"}, reverse, 0));
    EXPECT_EQ(server().seen().back().region, 12);
  }
  EXPECT_EQ(server().calls(), 2);
}

TEST_F(ScanTest, PagesGrowAndArePrefetched) {
  Serve(0, false);
  RowStream stream = table().Scan({.start = "f"});
  auto row = stream.begin();
  EXPECT_EQ(server().calls(), 1);
  while (Must(*row).key() != "l") ++row;
  const auto seen = server().seen();
  ASSERT_EQ(seen.size(), 2);
  EXPECT_GT(std::get<ScanRequest>(seen[1].request).page_bytes,
            std::get<ScanRequest>(seen[0].request).page_bytes);
}

TEST_F(ScanTest, ADroppedStreamClosesItsScannerAfterThePrefetch) {
  server().AnswerWith([](Call& call) {
    AppendCell({.row = "a"}, call.reply.cells);
    call.reply.scanner = 7;
    call.reply.progress.remaining = {"b", "e"};
  });
  server().Script({{}, Hold()});
  table().Scan().begin();
  EXPECT_EQ(server().calls(), 2);
  server().ReleaseAll();
  const auto close = std::get<ScanRequest>(server().seen().back().request);
  EXPECT_TRUE(close.close);
  EXPECT_EQ(close.scanner, 7);
}

TEST_F(ScanTest, AnErrorIsTheLastItem) {
  Serve(0, false);
  server().Script({{}, {.status = absl::DataLossError("damaged")}});
  std::vector<absl::StatusOr<Row>> items;
  RowStream stream = table().Scan();
  DropHandle();
  for (const absl::StatusOr<Row>& item : stream) items.push_back(item);
  ASSERT_EQ(items.size(), 5);
  EXPECT_EQ(Must(items[0]).key(), "a");
  STOA_EXPECT_ERROR(items[4], kDataLoss, "damaged");
}

TEST_F(ScanTest, AggregatesResumeWithoutCountingTwice) {
  for (int seed = 0; seed < 20; ++seed) {
    Serve(seed, true);
    const ScanSpec spec = {.start = "c", .reverse = seed % 2 == 0};
    EXPECT_EQ(Must(table().Aggregate(AggregateKind::kCount, spec)).cells,
              ItemsIn({"c", ""}, false, 0).size());
  }
}

TEST_F(ScanTest, AFilterThatEndsAnAggregateVoidsLaterRegions) {
  server().AnswerWith([](Call& call) {
    call.reply.progress.totals.rows = 1;
    call.reply.progress.state = call.region == 11
                                    ? ScanProgress::State::kScanDone
                                    : ScanProgress::State::kRangeDone;
  });
  table();
  server().Script({}, Hold());
  std::thread releaser([&] {
    ASSERT_TRUE(Eventually([&] { return server().held() == 4; }));
    server().ReleaseAll();
  });
  EXPECT_EQ(Must(table().Aggregate(AggregateKind::kCount)).rows, 2);
  releaser.join();
}

}  // namespace
}  // namespace stoa::test
