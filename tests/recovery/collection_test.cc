#include <gmock/gmock.h>

#include <functional>
#include <memory>
#include <utility>

#include "db/master/file_collector.h"
#include "tests/local_cluster/local_cluster.h"
#include "tests/support/status.h"

namespace stoa::test {
namespace {

// Lets something happen just before the first call to meta.
struct LateMeta final : DataService {
  LateMeta(Transport& links, std::function<void()> meanwhile)
      : links(links), meanwhile(std::move(meanwhile)) {}

  void Submit(Call& call) override {
    if (meanwhile) std::exchange(meanwhile, nullptr)();
    links.MetaServer().Submit(call);
  }

  Transport& links;
  std::function<void()> meanwhile;
};

TEST(CollectionTest, KeepsWhatARegionWroteBetweenTheListingAndItsSplit) {
  LocalCluster cluster({.servers = 1});
  Admin& admin = cluster.admin();
  STOA_ASSERT_OK(admin.CreateTable({.name = "t", .families = {{"f"}}}));
  const RegionId region = Must(admin.DescribeTable("t")).regions.at(0).id;
  // With no CallId, since a file of retry records would outlive a compaction.
  const auto write_and_compact = [&](const char* row) {
    STOA_EXPECT_OK(
        CallAndWait(cluster.server("server1").data(), region,
                    WriteRequest{{RowMutation(row).Set("f", "q", "v")}})
            .status);
    STOA_EXPECT_OK(admin.Compact("t", Compaction::kMajor));
  };
  write_and_compact("a");

  LateMeta meta(cluster.client_links(), [&] {
    write_and_compact("z");
    cluster.disk().HoldSyncs(".hfile");  // Or the halves rewrite their file.
    STOA_EXPECT_OK(admin.Split("t", "m"));
  });
  const std::shared_ptr<FileSystem> fs = cluster.disk().Mount();
  STOA_ASSERT_OK(CollectFiles(
      {.fs = *fs, .coordinator = cluster.coordinator(), .meta_server = meta},
      Catalog(*fs, meta)));
  EXPECT_THAT(Must(admin.Check()), testing::IsEmpty());
  cluster.disk().ReleaseSyncs();
}

}  // namespace
}  // namespace stoa::test
