#pragma once

#include <gtest/gtest.h>

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "stoa/status.h"

// These take an absl::Status or an absl::StatusOr.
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

inline testing::AssertionResult IsOk(const absl::Status& status) {
  if (status.ok()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << status;
}
template <typename T>
testing::AssertionResult IsOk(const absl::StatusOr<T>& result) {
  return IsOk(result.status());
}

inline testing::AssertionResult IsError(const absl::Status& status,
                                        absl::StatusCode code,
                                        absl::string_view text) {
  if (status.code() == code && absl::StrContains(status.message(), text)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "expected " << code << " with \"" << text << "\", got " << status;
}

// The value; a failure ends the test with the status as its message.
template <typename T>
T Must(absl::StatusOr<T> result) {
  return std::move(result).value();
}

}  // namespace stoa::test
