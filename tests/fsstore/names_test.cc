#include "fsstore/store/names.h"

#include <gmock/gmock.h>

#include "tests/support/status.h"

namespace stoa::fsstore {
namespace {

using test::Must;
using testing::ElementsAre;

TEST(NamesTest, KeysAreComposed) {
  EXPECT_EQ(Must(NameKey("cafe\u0301")), "caf\u00e9");
  EXPECT_EQ(Must(NameKey("\u1112\u1161\u11ab")), "\ud55c");
  EXPECT_EQ(Must(NameKey("\ufb01 %25 #+ 'A'")), "\ufb01 %25 #+ 'A'");
}

TEST(NamesTest, UnsafeNamesAreRefusedWithTheReason) {
  STOA_EXPECT_ERROR(NameKey(""), kInvalidArgument, "empty");
  STOA_EXPECT_ERROR(NameKey("."), kInvalidArgument, "another folder");
  STOA_EXPECT_ERROR(NameKey(".."), kInvalidArgument, "another folder");
  STOA_EXPECT_ERROR(NameKey("a/b"), kInvalidArgument, "slash");
  STOA_EXPECT_ERROR(NameKey(std::string("a\0b", 3)), kInvalidArgument, "NUL");
  STOA_EXPECT_ERROR(NameKey("caf\xE9"), kInvalidArgument, "UTF-8");
  STOA_EXPECT_ERROR(NameKey("\xC0\xAF"), kInvalidArgument, "UTF-8");
  STOA_EXPECT_ERROR(NameKey(std::string(256, 'x')), kInvalidArgument, "255");
  STOA_EXPECT_OK(NameKey(std::string(255, 'x')));
  STOA_EXPECT_OK(NameKey("..."));
}

TEST(NamesTest, ShownTextCannotControlATerminal) {
  EXPECT_EQ(Shown("a\nb\x1B[2J\x7F"), R"(a\x0Ab\x1B[2J\x7F)");
  EXPECT_EQ(Shown("\u009b"), R"(\xC2\x9B)");
  // NOLINTNEXTLINE(misc-misleading-bidirectional): that is the input.
  EXPECT_EQ(Shown("a\u202etxt.exe"), R"(a\xE2\x80\xAEtxt.exe)");
  EXPECT_EQ(Shown("caf\xE9!"), R"(caf\xE9!)");
  EXPECT_EQ(Shown(R"(a\x0A)"), R"(a\\x0A)");
  EXPECT_EQ(Shown("报告 می\u200cروم"), "报告 می\u200cروم");
}

TEST(PathTest, SkipsEmptyPartsAndDots) {
  EXPECT_THAT(Must(Path::Parse("//a/./b/")).names(), ElementsAre("a", "b"));
  EXPECT_EQ(Must(Path::Parse("a/b")).ToString(), "/a/b");
  EXPECT_TRUE(Must(Path::Parse("/")).is_root());
  STOA_EXPECT_ERROR(Path::Parse(""), kInvalidArgument, "empty");
  STOA_EXPECT_ERROR(Path::Parse("/a/../b"), kInvalidArgument, "'..'");
}

}  // namespace
}  // namespace stoa::fsstore
