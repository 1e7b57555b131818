// How the region server and the master keep within their memory and their
// descriptors, and keep meta whole.

#include <sys/resource.h>

#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "db/catalog/catalog.h"
#include "tests/api/fixture.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {
namespace {

class ServerTest : public DatabaseTest {
 protected:
  ServerTest() { options_.tuning.min_compaction_files = 100; }

  static Strings SplitKeys(int regions) {
    Strings keys;
    for (int i = 1; i < regions; ++i) keys.push_back(Key(i));
    return keys;
  }
};

// Such a write is tried on the thread that brings it, and again in a pool.
TEST_F(ServerTest, ALargeWriteGetsItsTurnWhileWritersArePaced) {
  options_.tuning.blocking_files = 4;
  Create();
  for (int file = 0; file < 7; ++file) {
    Apply(Put(Key(file)));
    Flush();
  }
  for (int i = 0; i < 4; ++i) {
    STOA_ASSERT_OK(remote().Apply(Put("large", Noise(1 << 20, i)),
                                  {.timeout = absl::Seconds(10)}));
  }
}

}  // namespace
}  // namespace stoa::test
