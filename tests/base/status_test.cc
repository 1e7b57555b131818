#include "tests/support/status.h"

#include <gtest/gtest.h>

#include <memory>

#include "db/base/check.h"
#include "stoa/status.h"

namespace stoa {
namespace {

absl::StatusOr<int> Unwrap(const absl::Status& first,
                           absl::StatusOr<std::unique_ptr<int>> second) {
  STOA_RETURN_IF_ERROR(first);
  STOA_ASSIGN_OR_RETURN(const std::unique_ptr<int> value, std::move(second));
  return *value;
}

TEST(StatusTest, MacrosReturnTheFirstError) {
  EXPECT_EQ(test::Must(Unwrap({}, std::make_unique<int>(7))), 7);
  STOA_EXPECT_ERROR(Unwrap({}, absl::AbortedError("b")), kAborted, "b");
  STOA_EXPECT_ERROR(Unwrap(absl::NotFoundError("a"), absl::AbortedError("b")),
                    kNotFound, "a");
}

TEST(StatusTest, ContextKeepsTheCode) {
  EXPECT_EQ(WithContext(absl::DataLossError("bad block"), "file 7"),
            absl::DataLossError("file 7: bad block"));
  STOA_EXPECT_OK(WithContext(absl::OkStatus(), "file 7"));
}

TEST(CheckDeathTest, NamesTheConditionAndItsPlace) {
  EXPECT_DEATH(STOA_CHECK(1 > 2), "status_test.cc");
  EXPECT_DEATH(STOA_CHECK(1 > 2), "1 > 2");
}

}  // namespace
}  // namespace stoa
