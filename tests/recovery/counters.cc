#include "tests/recovery/counters.h"

#include <gtest/gtest.h>

#include <optional>
#include <random>
#include <utility>

#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

constexpr int kThreads = 4;

Table NewTable(LocalCluster& cluster, std::vector<std::string> split_keys) {
  STOA_EXPECT_OK(cluster.admin().CreateTable(
      {.name = "t", .families = {{.name = "f"}}}, std::move(split_keys)));
  return Must(cluster.db().OpenTable("t"));
}

std::string KeyOf(size_t row) { return {static_cast<char>('a' + row)}; }

int64_t Read(const Table& table, size_t row) {
  const absl::StatusOr<std::optional<Row>> found = table.Get(KeyOf(row));
  STOA_EXPECT_OK(found);
  return found.value_or(std::nullopt)
      .value_or(Row())
      .Int64("f", "n")
      .value_or(0);
}

}  // namespace

Counters::Counters(LocalCluster& cluster, std::vector<std::string> split_keys)
    : table_(NewTable(cluster, std::move(split_keys))) {
  for (int seed = 0; seed < kThreads; ++seed) {
    threads_.emplace_back([this, seed](const std::stop_token& stop) {
      std::mt19937 random(seed);
      while (!stop.stop_requested()) Increment(random() % acknowledged_.size());
    });
  }
}

void Counters::Increment(size_t row) {
  const int64_t least = acknowledged_[row];
  EXPECT_GE(Read(table_, row), least);
  const absl::StatusOr<int64_t> value =
      table_.Increment(KeyOf(row), "f", "n", 1);
  ++calls_;
  STOA_ASSERT_OK(value);
  EXPECT_GT(*value, least);
  ++acknowledged_[row];
}

void Counters::AwaitProgress() const {
  const int64_t wanted = calls_ + 2 * int64_t{kThreads};
  EXPECT_TRUE(Eventually([&] { return calls_ >= wanted; }));
}

void Counters::StopAndCheck() {
  threads_.clear();
  for (size_t row = 0; row < acknowledged_.size(); ++row) {
    EXPECT_EQ(Read(table_, row), acknowledged_[row]) << "row " << KeyOf(row);
  }
}

}  // namespace stoa::test
