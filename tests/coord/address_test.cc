#include "db/coord/zookeeper/address.h"

#include "tests/support/status.h"

namespace stoa::zk {
namespace {

std::string Spelled(absl::string_view text) {
  const Address address = test::Must(Address::Parse(text));
  return address.Quorum() + address.base;
}

TEST(AddressTest, FillsInThePortAndTheZnode) {
  EXPECT_EQ(Spelled("a"), "a:2181/stoa");
  EXPECT_EQ(Spelled("a:1,b/"), "a:1,b:2181/stoa");
  EXPECT_EQ(Spelled(" zk://a:1, b:2,/x//y/ "), "a:1,b:2/x/y");
  EXPECT_EQ(Spelled("[::1],[::1]:5/x"), "[::1]:2181,[::1]:5/x");
}

TEST(AddressTest, NamesWhatIsWrong) {
  STOA_EXPECT_ERROR(Address::Parse("/stoa"), kInvalidArgument, "no host");
  for (const char* host :
       {"a:", "a:0", "a:65536", "a:x", "[::1", ":1", "a b"}) {
    STOA_EXPECT_ERROR(Address::Parse(host), kInvalidArgument,
                      "is no host and port");
  }
  for (const char* text : {"a/..", "a:1/stoa,b:1/stoa"}) {
    STOA_EXPECT_ERROR(Address::Parse(text), kInvalidArgument,
                      "cannot be part of the znode");
  }
}

}  // namespace
}  // namespace stoa::zk
