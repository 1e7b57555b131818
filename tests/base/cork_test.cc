#include "db/base/cork.h"

#include <gtest/gtest.h>

#include <string>
#include <thread>

namespace stoa {
namespace {

class CorkTest : public testing::Test {
 protected:
  void DeferLetter(char letter) {
    Cork::Defer([this, letter] { done_ += letter; });
  }

  std::string done_;
};

TEST_F(CorkTest, RunsAtOnceWithoutACork) {
  DeferLetter('a');
  EXPECT_EQ(done_, "a");
}

TEST_F(CorkTest, TheOutermostRunsActionsInOrder) {
  {
    const Cork outer;
    DeferLetter('a');
    {
      const Cork inner;
      DeferLetter('b');
    }
    EXPECT_EQ(done_, "");
  }
  EXPECT_EQ(done_, "ab");
}

TEST_F(CorkTest, ReleaseRunsWhatWaitsAndKeepsTheCork) {
  {
    const Cork cork;
    DeferLetter('a');
    Cork::Release();
    DeferLetter('b');
    EXPECT_EQ(done_, "a");
  }
  EXPECT_EQ(done_, "ab");
}

TEST_F(CorkTest, ActionsNeverRecurse) {
  Cork::Defer([&] {
    DeferLetter('b');
    done_ += 'a';
  });
  EXPECT_EQ(done_, "ab");
}

TEST_F(CorkTest, BelongsToItsThread) {
  const Cork cork;
  std::thread([&] { DeferLetter('a'); }).join();
  EXPECT_EQ(done_, "a");
}

}  // namespace
}  // namespace stoa
