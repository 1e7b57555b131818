#include <gmock/gmock.h>

#include <fstream>
#include <map>
#include <string>

#include "absl/strings/str_format.h"
#include "db/fs/hdfs/config.h"
#include "db/fs/open_file_system.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::hdfs {
namespace {

using test::Must;
using ::testing::ElementsAre;

class HdfsConfigTest : public testing::Test {
 protected:
  void Write(absl::string_view file,
             const std::map<std::string, std::string>& properties,
             absl::string_view more = "") {
    std::ofstream out(folder_ / file);
    out << "<configuration>";
    for (const auto& [name, value] : properties) {
      out << absl::StrFormat(
          "<property><name>%s</name><value>%s</value></property>", name, value);
    }
    out << more << "</configuration>";
  }

  absl::StatusOr<Config> Load(absl::string_view url) {
    return LoadConfig(url, folder_.path());
  }

  const test::TempFolder folder_;
};

TEST_F(HdfsConfigTest, AUrlAloneNamesTheNameNodes) {
  const Config config = Must(LoadConfig("HDFS://a:1,b,[::1]:3//x//y/", ""));
  EXPECT_THAT(
      config.name_nodes,
      ElementsAre(Address{"a", 1}, Address{"b", 8020}, Address{"::1", 3}));
  EXPECT_EQ(config.root, "/x/y");
  EXPECT_EQ(config.replicas, std::nullopt);
}

TEST_F(HdfsConfigTest, ReadsNameServicesAndSettings) {
  Write("core-site.xml", {{"fs.defaultFS", "hdfs://prod/"}, {"port", "9000"}},
        "<property name='dfs.replication' value='2' final='true'/>");
  Write("nodes.xml", {{"dfs.namenode.rpc-address.prod.a", "one:${port}"},
                      {"dfs.namenode.rpc-address.prod.b", "\n two:${port} "}});
  Write("hdfs-site.xml",
        {{"dfs.ha.namenodes.prod", "a, b"},
         {"dfs.replication", "5"},
         {"dfs.blocksize", "64M"},
         {"dfs.client.use.datanode.hostname", "TRUE"}},
        "<xi:include href='nodes.xml'/>"
        "<xi:include href='gone.xml'><xi:fallback/></xi:include>");
  for (const char* url : {"hdfs://prod/stoa", "hdfs:///stoa"}) {
    const Config config = Must(Load(url));
    EXPECT_THAT(config.name_nodes,
                ElementsAre(Address{"one", 9000}, Address{"two", 9000}));
    EXPECT_EQ(config.replicas, 2);
    EXPECT_EQ(config.block_bytes, 64 << 20);
    EXPECT_TRUE(config.use_data_node_host_names);
  }
}

TEST_F(HdfsConfigTest, NamesWhatIsWrong) {
  STOA_EXPECT_ERROR(LoadConfig("hdfs://a:x/", ""), kInvalidArgument, "'a:x'");
  STOA_EXPECT_ERROR(LoadConfig("hdfs:///a", ""), kInvalidArgument,
                    "names no NameNode");
  STOA_EXPECT_ERROR(LoadConfig("hdfs://a/../b", ""), kInvalidArgument, "'..'");
  STOA_EXPECT_ERROR(Load("hdfs://a/"), kInvalidArgument, "no core-site.xml");
  Write("hdfs-site.xml", {{"dfs.ha.namenodes.a", "x"}});
  STOA_EXPECT_ERROR(Load("hdfs://a/"), kInvalidArgument, "rpc-address.a.x");
  Write("hdfs-site.xml", {{"dfs.blocksize", "1000"}});
  STOA_EXPECT_ERROR(Load("hdfs://a/"), kInvalidArgument, "multiple of 512");
  Write("hdfs-site.xml", {{"dfs.replication", "${dfs.replication}"}});
  STOA_EXPECT_ERROR(Load("hdfs://a/"), kInvalidArgument, "dfs.replication");
  Write("hdfs-site.xml", {}, "<xi:include href='hdfs-site.xml'/>");
  STOA_EXPECT_ERROR(Load("hdfs://a/"), kInvalidArgument, "includes itself");
  Write("hdfs-site.xml", {}, "<property>");
  STOA_EXPECT_ERROR(Load("hdfs://a/"), kInvalidArgument, "hdfs-site.xml");
}

TEST_F(HdfsConfigTest, RefusesKerberos) {
  Write("core-site.xml", {{"hadoop.security.authentication", "Kerberos"}});
  // With no NameNode to name, this can reach none even if the refusal breaks.
  STOA_EXPECT_ERROR(OpenFileSystem("hdfs:///stoa", {folder_.path()}),
                    kFailedPrecondition, "requires Kerberos");
}

}  // namespace
}  // namespace stoa::hdfs
