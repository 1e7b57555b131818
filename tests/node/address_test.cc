#include "db/node/address.h"

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "tests/support/status.h"

namespace stoa::test {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

TEST(AddressTest, Servers) {
  for (const auto& [address, name] :
       Pairs{{"stoa://localhost:1", "localhost:1"},
             {"STOA://db-1.example:65535/", "db-1.example:65535"},
             {"stoa://127.0.0.1:7862", "127.0.0.1:7862"},
             {"stoa://[::1]:7862", "[::1]:7862"}}) {
    EXPECT_EQ(std::get<rpc::Endpoint>(Must(ParseAddress(address))).name(),
              name);
  }
}

TEST(AddressTest, Clusters) {
  EXPECT_EQ(
      std::get<ClusterAddress>(Must(ParseAddress("ZK://a:1,b/x"))).zookeeper,
      "a:1,b/x");
}

TEST(AddressTest, Folders) {
  for (const char* address :
       {"data", ".", "./localhost:7862", "../a b", "/a:b", "stoa"}) {
    EXPECT_EQ(std::get<FolderAddress>(Must(ParseAddress(address))).path,
              address);
  }
}

TEST(AddressTest, AMistypedServerIsNotTakenForAFolder) {
  for (const auto& [address, cause] :
       Pairs{{"", "empty"},
             {"stoa://", "port is missing"},
             {"stoa://localhost", "port is missing"},
             {"stoa://localhost:", "port is missing"},
             {"stoa://[::1]", "port is missing"},
             {"stoa://:7862", "the host must be"},
             {"stoa://::1:7862", "the host must be"},
             {"stoa://localhost:0", "1 to 65535"},
             {"stoa://localhost:65536", "1 to 65535"},
             {"stoa://localhost:78a", "1 to 65535"},
             {"stao://localhost:7862", "unknown scheme 'stao'"},
             {" stoa://localhost:7862", "unknown scheme ' stoa'"},
             {"stoa:/localhost:7862", "stoa://host:port"},
             {"stoa//localhost:7862", "stoa://host:port"},
             {"localhost:7862", "write ./localhost:7862"},
             {"localhost", "stoa://host:port"},
             {"127.0.0.1", "stoa://host:port"},
             {"~/data", "did not expand"},
             {std::string("a\0b", 3), "zero byte"}}) {
    STOA_EXPECT_ERROR(ParseAddress(address), kInvalidArgument, cause)
        << address;
  }
}

TEST(AddressTest, OnlyLoopbackCountsAsLoopback) {
  for (const char* host : {"localhost", "127.0.0.1", "127.9.9.9", "::1"}) {
    EXPECT_TRUE(rpc::Endpoint::Tcp(host, 1).IsLoopback()) << host;
  }
  for (const char* host : {"", "0.0.0.0", "::", "192.0.2.1",
                           "127.0.0.1.example", "localhost.example"}) {
    EXPECT_FALSE(rpc::Endpoint::Tcp(host, 1).IsLoopback()) << host;
  }
}

}  // namespace
}  // namespace stoa::test
