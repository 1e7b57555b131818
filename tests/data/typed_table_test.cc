#include "apps/data/typed_table.h"

#include <algorithm>
#include <future>
#include <set>
#include <thread>

#include "apps/testing/fixture.h"
#include "tests/data/generate.h"

namespace stoa::apps::data {
namespace {

using test::Must;

using EventKey = Key<std::string, Salted<5, Descending<int32_t>>>;
using Events = TypedTable<EventKey>;
constexpr Column<std::string> kText("f", "text");

Declaration Declare(std::vector<FamilySchema> families = {{"f"}},
                    int version = 1) {
  return {{.name = "log:events",
           .families = std::move(families),
           .durability = Durability::kSyncWal},
          version};
}

class TypedTableTest : public test::DatabaseFixture {
 protected:
  TableStatus Describe() const {
    return Must(database().admin().DescribeTable("log:events"));
  }
};

TEST_F(TypedTableTest, ManyMayCreateItAndItsNamespaceAtOnce) {
  STOA_EXPECT_ERROR(Events::Open(database(), Declare()), kNotFound, "events");
  {
    std::vector<std::jthread> programs(4);
    for (std::jthread& program : programs) {
      program = std::jthread(
          [&] { STOA_EXPECT_OK(Events::Ensure(database(), Declare())); });
    }
  }
  EXPECT_EQ(Describe().regions.size(), 5);
  EXPECT_NE(Describe().schema.FindFamily(
                "~layout1;version=1;key=string,salted5(desc(i32))"),
            nullptr);
}

TEST_F(TypedTableTest, ALaterProgramExtendsIt) {
  STOA_ASSERT_OK(Must(Events::Ensure(database(), Declare()))
                     .Apply({"a", 1}, kText.Set("old")));
  Reopen();
  const Events events =
      Must(Events::Ensure(database(), Declare({{"f"}, {"new"}})));
  STOA_EXPECT_OK(events.Apply({"a", 1}, Counter("new", "n").Increment(1)));
  EXPECT_EQ(Must(Must(events.Get({"a", 1}))->Get(kText)), "old");
  STOA_EXPECT_OK(Events::Open(database(), Declare()));
}

TEST_F(TypedTableTest, AnotherLayoutOrVersionIsRefusedAndChangesNothing) {
  STOA_ASSERT_OK(Events::Ensure(database(), Declare()));
  STOA_ASSERT_OK(database().admin().TruncateTable("log:events"));
  const TableSchema before = Describe().schema;

  using MoreSalts =
      TypedTable<Key<std::string, Salted<6, Descending<int32_t>>>>;
  STOA_EXPECT_ERROR(MoreSalts::Ensure(database(), Declare({{"f"}, {"new"}})),
                    kFailedPrecondition, "but this program declares");
  STOA_EXPECT_ERROR(MoreSalts::Open(database(), Declare()), kFailedPrecondition,
                    "is stored as '~layout1;version=1;key=string,salted5");
  STOA_EXPECT_ERROR(Events::Ensure(database(), Declare({{"f"}}, 2)),
                    kFailedPrecondition, "declares '~layout1;version=2;");
  EXPECT_EQ(Describe().schema, before);

  STOA_ASSERT_OK(database().admin().DropTable("log:events"));
  STOA_EXPECT_OK(MoreSalts::Ensure(database(), Declare()));
}

TEST_F(TypedTableTest, AnUndeclaredTableIsRefusedUntilItIsLabelled) {
  using Plain = TypedTable<Key<int64_t>>;
  const Declaration plain{{"plain", {{"f"}}}};
  STOA_ASSERT_OK(database().admin().CreateTable(plain.schema));
  const std::string label = "~layout1;version=1;key=i64";
  STOA_EXPECT_ERROR(Plain::Ensure(database(), plain), kFailedPrecondition,
                    "add the family '" + label + "'");
  STOA_ASSERT_OK(
      database().admin().AlterTable("plain", {.add_families = {{label}}}));
  STOA_EXPECT_OK(Plain::Ensure(database(), plain));

  STOA_EXPECT_ERROR(Plain::Ensure(database(), {{"other", {{label}}}}),
                    kInvalidArgument, "reserved");
  STOA_EXPECT_ERROR(Plain::Ensure(database(), {{"other"}}), kInvalidArgument,
                    "at least one family");
}

class ScanTest : public TypedTableTest {
 protected:
  using Event = std::pair<std::string, int32_t>;

  // Big enough that a scan takes several pages from each salt.
  static std::string TextOf(const Event& event) {
    return event.first + std::string(2000, 'x') + std::to_string(event.second);
  }

  void Fill(Generator& generator) {
    std::set<Event> events;
    while (events.size() < 900) {
      events.emplace(kSources[generator.Below(3)], generator.Next<int32_t>());
    }
    for (const Event& event : events) {
      STOA_ASSERT_OK(
          events_.Apply({event.first, event.second}, kText.Set(TextOf(event))));
    }
    model_.assign(events.begin(), events.end());
    std::ranges::sort(model_, [](const Event& a, const Event& b) {
      return std::tie(a.first, b.second) < std::tie(b.first, a.second);
    });
  }

  std::vector<Event> Read(const Range<EventKey>& range,
                          ScanOptions& options) const {
    std::vector<Event> events;
    for (const auto& record : events_.Scan(range, options)) {
      const auto& [source, number] = record.value().key();
      EXPECT_EQ(Must(record->Get(kText)),
                TextOf(events.emplace_back(source, number)));
      options.after = std::string(record->row().key());
    }
    return events;
  }

  // The scan's items, of which only the last may be an error.
  absl::Status LastStatus(const ScanOptions& options = {}) const {
    absl::Status last;
    for (const auto& record : events_.Scan(EventKey::All(), options)) {
      STOA_EXPECT_OK(last);
      last = record.status();
    }
    return last;
  }

  static constexpr const char* kSources[] = {"", "a", "ab"};
  const Events events_ = Must(Events::Ensure(database(), Declare()));
  std::vector<Event> model_;  // In key order.
};

TEST_F(ScanTest, MergesSaltsInOrderForAnyRangeDirectionAndPageSize) {
  Generator generator(1);
  ScanOptions all;
  EXPECT_TRUE(Read(EventKey::All(), all).empty());
  Fill(generator);
  STOA_ASSERT_OK(database().admin().Split("log:events", ""));
  EXPECT_EQ(Read(EventKey::All(), all), model_);

  for (int round = 0; round < 60; ++round) {
    const std::string source = kSources[generator.Below(3)];
    const auto [low, high] =
        std::minmax({generator.Next<int32_t>(), generator.Next<int32_t>()});
    const auto range = EventKey::Prefix(source).From(low).Through(high);
    ScanOptions options{
        .reverse = round % 2 == 0,
        .limit = static_cast<int64_t>(round % 3 ? 1 + generator.Below(80) : 0)};

    std::vector<Event> expected;
    for (const Event& event : model_) {
      if (event.first == source && low <= event.second &&
          event.second <= high) {
        expected.push_back(event);
      }
    }
    if (options.reverse) std::ranges::reverse(expected);
    std::vector<Event> found;
    while (true) {
      const std::vector<Event> page = Read(range, options);
      const int64_t left = std::ssize(expected) - std::ssize(found);
      ASSERT_EQ(page.size(),
                options.limit > 0 ? std::min(options.limit, left) : left);
      if (page.empty()) break;
      found.insert(found.end(), page.begin(), page.end());
    }
    ASSERT_EQ(found, expected) << "round " << round;
  }
}

TEST_F(ScanTest, CopiesOfRecordsOutlastTheScan) {
  Generator generator(2);
  Fill(generator);
  std::vector<Record<EventKey>> kept;
  for (const auto& record : events_.Scan()) kept.push_back(record.value());
  ASSERT_EQ(kept.size(), model_.size());
  for (size_t i = 0; i < kept.size(); ++i) {
    EXPECT_EQ(kept[i].key().get<1>(), model_[i].second);
    EXPECT_EQ(Must(kept[i].Get(kText)), TextOf(model_[i]));
  }
}

TEST_F(ScanTest, AnErrorIsTheLastItem) {
  Generator generator(3);
  Fill(generator);
  STOA_EXPECT_ERROR(LastStatus({.columns = {{"none"}}}), kInvalidArgument,
                    "none");
  STOA_EXPECT_ERROR(LastStatus({.limit = -1}), kInvalidArgument, "limit");

  std::promise<absl::Status> in_callback;
  events_.raw().GetAsync("row", {}, [&](const auto& /*row*/) {
    in_callback.set_value(LastStatus());
  });
  STOA_EXPECT_ERROR(in_callback.get_future().get(), kFailedPrecondition,
                    "a callback must not make a blocking call");

  STOA_ASSERT_OK(events_.raw().Apply(RowMutation("\2aa").Add(kText.Set("x"))));
  STOA_EXPECT_ERROR(LastStatus(), kDataLoss,
                    R"(row '\x02aa' in table log:events is not a key)");
}

TEST_F(ScanTest, AFailureOnTheWayDoesNotPassForTheEnd) {
  Generator generator(4);
  Fill(generator);
  absl::Status last;
  size_t rows = 0;
  for (const auto& record : events_.Scan()) {
    if (rows == 0)
      STOA_ASSERT_OK(database().admin().DisableTable("log:events"));
    last = record.status();
    if (!last.ok()) continue;
    EXPECT_EQ(record->key().get<1>(), model_[rows++].second);
  }
  STOA_EXPECT_ERROR(last, kFailedPrecondition, "disabled");
}

}  // namespace
}  // namespace stoa::apps::data
