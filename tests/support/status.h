#pragma once

#include <gtest/gtest.h>

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "stoa/status.h"

#define STOA_EXPECT_OK(expression) EXPECT_TRUE(::stoa::test::IsOk(expression))
#define STOA_ASSERT_OK(expression) ASSERT_TRUE(::stoa::test::IsOk(expression))

// Expects a failure with `code` (such as kNotFound) whose message has `text`.
#define STOA_EXPECT_ERROR(expression, code, text)                       \
  EXPECT_TRUE(::stoa::test::IsError(::stoa::test::StatusOf(expression), \
                                    ::absl::StatusCode::code, text))

namespace stoa::test {

inline absl::Status StatusOf(absl::Status status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

testing::AssertionResult IsOk(const absl::Status& status);
template <typename T>
testing::AssertionResult IsOk(const absl::StatusOr<T>& result) {
  return IsOk(result.status());
}

testing::AssertionResult IsError(const absl::Status& status,
                                 absl::StatusCode code, absl::string_view text);

// The value; a failure ends the test with the status as its message.
template <typename T>
T Must(absl::StatusOr<T> result) {
  return std::move(result).value();
}

}  // namespace stoa::test
