#include "apps/data/codec.h"

#include <limits>

#include "absl/strings/str_cat.h"

namespace stoa::apps::data::internal {
namespace {

// A time is its second since 1970, and the ticks into that second. A tick is a
// quarter of a nanosecond, as in absl::Time, so nothing is rounded.
constexpr uint32_t kTicksPerNanosecond = 4;
constexpr uint32_t kTicksPerSecond = 1'000'000'000 * kTicksPerNanosecond;

// The infinite past is tick 0 of the first second, whose own ticks start at 1.
// The infinite future is a tick beyond the end of the last second.
constexpr int64_t kFirstSecond = std::numeric_limits<int64_t>::min();
constexpr int64_t kLastSecond = std::numeric_limits<int64_t>::max();
constexpr uint32_t kFutureTick = std::numeric_limits<uint32_t>::max();

uint32_t TickOf(absl::Time time, int64_t second) {
  if (time == absl::InfinitePast()) return 0;
  if (time == absl::InfiniteFuture()) return kFutureTick;
  const absl::Duration fraction = time - absl::FromUnixSeconds(second);
  return absl::ToInt64Nanoseconds(fraction * kTicksPerNanosecond) +
         (second == kFirstSecond ? 1 : 0);
}

}  // namespace

absl::Status WrongWidth(size_t found, size_t expected) {
  return absl::DataLossError(
      absl::StrCat("it has ", found, " bytes, and its type takes ", expected));
}

absl::Status NoSuchValue(absl::string_view bytes) {
  return absl::DataLossError(
      absl::StrCat("'", Printable(bytes), "' is no value of its type"));
}

absl::Status NotAMessage(absl::string_view type) {
  return absl::DataLossError(absl::StrCat("it does not parse as ", type));
}

void Fixed<absl::Time>::Store(absl::Time value, char* to) {
  const int64_t second = absl::ToUnixSeconds(value);
  StoreBigEndian<uint32_t>(TickOf(value, second),
                           StoreBigEndian<int64_t>(second, to));
}

bool Fixed<absl::Time>::Load(const char* from, absl::Time& value) {
  const auto second = LoadBigEndian<int64_t>(from);
  auto tick = LoadBigEndian<uint32_t>(from + sizeof(second));
  if (second == kFirstSecond && tick-- == 0) {
    value = absl::InfinitePast();
    return true;
  }
  if (tick >= kTicksPerSecond) {
    value = absl::InfiniteFuture();
    return second == kLastSecond && tick == kFutureTick;
  }
  value = absl::FromUnixSeconds(second) +
          absl::Nanoseconds(tick / kTicksPerNanosecond);
  if (const uint32_t rest = tick % kTicksPerNanosecond; rest != 0) {
    value += absl::Nanoseconds(rest) / kTicksPerNanosecond;
  }
  return true;
}

}  // namespace stoa::apps::data::internal
