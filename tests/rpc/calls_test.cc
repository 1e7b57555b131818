// Every field of a request and a reply crosses the wire unchanged.

#include <gtest/gtest.h>

#include <string>
#include <tuple>
#include <variant>

#include "db/model/cell_codec.h"
#include "db/rpc/call_codec.h"
#include "tests/rpc/fixture.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

const std::string kBinary("\0\xFF\xC3(", 4);

auto Fields(const Edit& e) {
  return std::tuple(e.kind, e.family, e.qualifier, e.value, e.timestamp,
                    e.ttl_ms);
}
auto Fields(const Condition& c) {
  return std::tuple(c.value, c.op, c.family, c.qualifier, c.filter.ToString());
}
auto Fields(const Column& c) { return std::tuple(c.family, c.qualifier); }
template <typename T>
auto Fields(const std::vector<T>& items) {
  std::vector<decltype(Fields(items[0]))> fields;
  fields.reserve(items.size());
  for (const T& item : items) fields.push_back(Fields(item));
  return fields;
}
auto Fields(const CellSpec& s) {
  return std::tuple(Fields(s.columns), s.versions, s.time.from, s.time.to,
                    s.filter.ToString());
}
auto Fields(const ScanPlan& p) {
  return std::tuple(p.range.start, p.range.stop, p.direction, Fields(p.cells),
                    p.raw, p.row_limit, p.split_rows, p.resume_after,
                    p.restarts, p.aggregate);
}
auto Fields(const ScanProgress& p) {
  const ScanMetrics& m = p.metrics;
  const Totals& t = p.totals;
  return std::tuple(p.state, p.remaining.start, p.remaining.stop, p.mid_row,
                    m.regions, m.rows_examined, m.files, m.blocks,
                    m.blocks_from_disk, t.rows, t.cells, t.sum, t.min, t.max);
}

Filter SomeFilter() {
  return Must(Filter::Parse("PrefixFilter('\xFF') OR KeyOnlyFilter()"));
}

CellSpec SomeCells() {
  return {{{"f"}, {"g", ""}, {"h", kBinary}}, 3, {5, 0}, SomeFilter()};
}

class CallsTest : public RpcTest {
 protected:
  template <typename T>
  T Received(const T& sent) {
    T received;
    node->answer = [&](Call& call) {
      EXPECT_EQ(call.region, kRegion);
      received = std::get<T>(call.request);
    };
    STOA_EXPECT_OK(Ask(sent).status);
    return received;
  }

  const Reply& Echo(const Reply& reply, Request request = GetRequest{}) {
    node->answer = [reply](Call& call) { call.reply = reply; };
    return Ask(std::move(request));
  }
};

TEST_F(CallsTest, Get) {
  // The default after the other shows that a reused message keeps nothing.
  for (const GetRequest& sent :
       {GetRequest{kBinary, SomeCells(), true}, GetRequest{"row"},
        GetRequest{"row", {.versions = 0}}}) {
    const GetRequest got = Received(sent);
    EXPECT_EQ(got.row, sent.row);
    EXPECT_EQ(Fields(got.cells), Fields(sent.cells));
    EXPECT_EQ(got.exists_only, sent.exists_only);
  }
}

TEST_F(CallsTest, GetsOfOneMessageShareOnlyCellsThatAreTheSame) {
  const std::vector<Column> columns = {{"f"}, {"g", ""}};
  const std::vector<CellSpec> specs = {{columns},
                                       {columns},
                                       {columns},
                                       {{{"f", ""}, {"g", ""}}},
                                       {{{"f"}}},
                                       {},
                                       {columns},
                                       {columns, 2},
                                       {columns, 2},
                                       {columns, 2, {1}},
                                       {columns, 2, {1, 9}},
                                       {columns, 2, {1, 9}, SomeFilter()},
                                       {columns, 2, {1, 9}}};
  v1::CallBatch batch;
  for (const CellSpec& spec : specs) {
    TestCall call;
    call.request = GetRequest{"row", spec};
    STOA_ASSERT_OK(rpc::AddCall(call, 0, batch).status());
  }
  EXPECT_EQ(std::ranges::count_if(batch.gets(), &v1::GetCall::cells_of_get), 3);
  batch.add_gets()->set_cells_of_get(specs.size() + 1);  // Its own.

  rpc::FilterCache filters;
  rpc::Envelope envelope;
  TestCall call;
  int index = 0;
  for (const CellSpec& spec : specs) {
    STOA_ASSERT_OK(rpc::TakeCall(batch, index++, filters, envelope, call));
    EXPECT_EQ(Fields(std::get<GetRequest>(call.request).cells), Fields(spec));
  }
  EXPECT_TRUE(absl::IsInvalidArgument(
      rpc::TakeCall(batch, index, filters, envelope, call)));
}

TEST_F(CallsTest, Write) {
  RowMutation row(kBinary);
  row.Set("f", kBinary, kBinary, 0)
      .ExpireAfter(absl::Seconds(2))
      .Increment("f", "n", -3)
      .Append("f", "a", "x")
      .DeleteVersion("f", "v", 4)
      .DeleteColumn("f", "c")
      .DeleteFamilyVersion("g", 6)
      .DeleteFamily("g")
      .DeleteRow(8)
      .IfMatches(SomeFilter());
  for (int op = 0; op <= static_cast<int>(CompareOp::kGreater); ++op) {
    row.If(kBinary, static_cast<CompareOp>(op), "f", "q");
  }
  WriteRequest sent = PutOf("first");
  sent.rows.push_back(row);
  sent.durability = Durability::kAsyncWal;
  sent.id = {UINT64_MAX, 2, 1};

  const WriteRequest got = Received(sent);
  ASSERT_EQ(got.rows.size(), 2);
  for (size_t i = 0; i < 2; ++i) {
    EXPECT_EQ(got.rows[i].row(), sent.rows[i].row());
    EXPECT_EQ(Fields(got.rows[i].edits()), Fields(sent.rows[i].edits()));
    EXPECT_EQ(Fields(got.rows[i].conditions()),
              Fields(sent.rows[i].conditions()));
  }
  EXPECT_EQ(got.durability, Durability::kAsyncWal);
  EXPECT_EQ(std::tuple(got.id.client, got.id.number, got.id.oldest_open),
            std::tuple(UINT64_MAX, 2, 1));
}

TEST_F(CallsTest, Scan) {
  const std::string cells = CellsOf("v");
  const std::string key((*CellBlock(cells).begin()).key().bytes());
  for (const ScanPlan& plan :
       {ScanPlan{{"a", kBinary},
                 Direction::kReverse,
                 SomeCells(),
                 true,
                 9,
                 true,
                 key,
                 3,
                 AggregateKind::kCounters},
        ScanPlan{.aggregate = AggregateKind::kCount}, ScanPlan{}}) {
    EXPECT_EQ(Fields(Received(ScanRequest{plan}).plan.value()), Fields(plan));
  }
  const ScanRequest got = Received(ScanRequest{std::nullopt, 4, 5, 6, true});
  EXPECT_FALSE(got.plan);
  EXPECT_EQ(std::tuple(got.scanner, got.page, got.page_bytes, got.close),
            std::tuple(4, 5, 6, true));
}

TEST_F(CallsTest, Replies) {
  const Reply page{.cells = CellsOf(kBinary),
                   .scanner = 12,
                   .progress = {ScanProgress::State::kScanDone,
                                {"a", kBinary},
                                true,
                                {1, 2, 3, 4, 5},
                                {6, 7, absl::Int128Min() + 8, -9, 0}}};
  const Reply& got = Echo(page, ScanRequest{});
  EXPECT_EQ(got.cells, page.cells);
  EXPECT_EQ(got.scanner, 12);
  EXPECT_EQ(Fields(got.progress), Fields(page.progress));
  EXPECT_EQ(Fields(Echo({}, ScanRequest{}).progress), Fields(ScanProgress{}));
  EXPECT_FALSE(Echo({.applied = false}).applied);
  EXPECT_TRUE(Echo({}).applied);

  const absl::Status status =
      absl::DataLossError(kBinary + std::string(20000, 'x'));
  for (const Outcome outcome :
       {Outcome::kAnswered, Outcome::kNotServing, Outcome::kBusy}) {
    const Reply& refusal = Echo({outcome, status});
    EXPECT_EQ(refusal.outcome, outcome);
    EXPECT_EQ(refusal.status, status);
  }
}

TEST_F(CallsTest, CellsOfAnySizeArriveWhole) {
  const size_t overhead = CellsOf("").size();
  for (const size_t size : {(256 << 10), (256 << 10) + 1, 512 << 10, 9 << 20}) {
    std::string value(size - overhead, '\0');
    for (size_t i = 0; i < value.size(); i += 251)
      value[i] = static_cast<char>(i >> 8);
    const Reply sent{.cells = CellsOf(value), .applied = false, .scanner = 3};
    EXPECT_TRUE(Echo(sent).cells == sent.cells) << size;
    const Reply& page = Echo(sent, ScanRequest{});
    EXPECT_TRUE(page.cells == sent.cells) << size;
    EXPECT_FALSE(page.applied);
    EXPECT_EQ(page.scanner, 3);
  }
}

TEST_F(CallsTest, MalformedCellsNeverReachTheCaller) {
  const Reply& reply = Echo({.cells = CellsOf("value").substr(1)});
  STOA_EXPECT_ERROR(reply.status, kInternal, "malformed");
  EXPECT_EQ(reply.outcome, Outcome::kLost);
  EXPECT_EQ(reply.cells, "");
}

TEST_F(CallsTest, BadRequestsAreRefusedOneByOne) {
  const auto refusal = [&](Request request) {
    const Reply& reply = Ask(std::move(request));
    EXPECT_EQ(reply.outcome, Outcome::kAnswered);
    return reply.status;
  };
  const auto with = [](auto part) {
    WriteRequest write = PutOf("v");
    write.rows[0].Add(std::move(part));
    return write;
  };
  WriteRequest twice = PutOf("v");
  twice.rows.push_back(twice.rows[0]);
  WriteRequest durability = PutOf("v");
  durability.durability = Durability{9};

  const TestCall& bystander = Send(GetRequest{}, FakeNode::kHeldRegion);
  STOA_EXPECT_ERROR(refusal(WriteRequest{}), kInvalidArgument, "rows");
  STOA_EXPECT_ERROR(refusal(twice), kInvalidArgument, "different");
  STOA_EXPECT_ERROR(refusal(durability), kInvalidArgument, "durability 9");
  STOA_EXPECT_ERROR(refusal(with(Edit{Edit::Kind{8}})), kInvalidArgument,
                    "edit 8");
  STOA_EXPECT_ERROR(refusal(with(Condition{.op = CompareOp{6}})),
                    kInvalidArgument, "comparison");
  STOA_EXPECT_ERROR(refusal(ScanRequest{ScanPlan{.resume_after = "x"}}),
                    kInvalidArgument, "malformed");
  STOA_EXPECT_ERROR(
      refusal(ScanRequest{ScanPlan{.aggregate = AggregateKind{2}}}),
      kInvalidArgument, "aggregate 2");
  STOA_EXPECT_ERROR(refusal(ScanRequest{.page_bytes = -1}), kInvalidArgument,
                    "negative");
  STOA_EXPECT_ERROR(refusal(PutOf(std::string(limits::kRequestBytes, 'x'))),
                    kInvalidArgument, "limit of 67108864");
  STOA_EXPECT_ERROR(
      refusal(GetRequest{std::string(3 * limits::kRequestBytes, 'x')}),
      kInvalidArgument, "limit");
  EXPECT_EQ(node->submitted(), 1);
  node->Release();
  STOA_EXPECT_OK(bystander.Await().status);
}

TEST_F(CallsTest, TheLargestValueFits) {
  const WriteRequest got =
      Received(PutOf(std::string(limits::kValueBytes, 'x')));
  EXPECT_EQ(got.rows[0].edits()[0].value.size(), limits::kValueBytes);
}

}  // namespace
}  // namespace stoa::test
