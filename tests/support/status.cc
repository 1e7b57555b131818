#include "tests/support/status.h"

#include "absl/strings/match.h"

namespace stoa::test {

testing::AssertionResult IsOk(const absl::Status& status) {
  if (status.ok()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << status;
}

testing::AssertionResult IsError(const absl::Status& status,
                                 absl::StatusCode code,
                                 absl::string_view text) {
  if (status.code() == code && absl::StrContains(status.message(), text)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "expected " << code << " with \"" << text << "\", got " << status;
}

}  // namespace stoa::test
