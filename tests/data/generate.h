#pragma once

#include <cstdint>
#include <limits>
#include <random>
#include <string>
#include <type_traits>

#include "absl/time/time.h"
#include "apps/data/guid.h"

namespace stoa::apps::data {

enum class Phase : int8_t { kLost = -1, kNew, kPaid };

// Values that often collide, neighbour each other or lie at an extreme.
class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}

  size_t Below(size_t bound) { return random_() % bound; }

  template <typename T>
  T Next() {
    if constexpr (std::is_same_v<T, std::string>) {
      return Bytes(Below(8) == 0 ? Below(40) : Below(4));
    } else if constexpr (std::is_same_v<T, Guid>) {
      const std::string start(Below(17), Pick({'\0', '\xFF'}));
      return *Guid::FromBytes(start + Bytes(16 - start.size()));
    } else if constexpr (std::is_same_v<T, absl::Time>) {
      return Time();
    } else if constexpr (std::is_same_v<T, bool>) {
      return Below(2) == 0;
    } else if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(Next<std::underlying_type_t<T>>());
    } else {
      using Limits = std::numeric_limits<T>;
      const auto landmark =
          Pick<uint64_t>({0, static_cast<uint64_t>(Limits::min()),
                          Limits::max(), uint64_t{1} << Below(64), random_()});
      return static_cast<T>(landmark + Below(3) - 1);
    }
  }

 private:
  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

  std::string Bytes(size_t count) {
    std::string bytes;
    while (bytes.size() < count) {
      bytes += Pick({'\0', '\0', '\1', 'a', '\x7F', '\x80', '\xFE', '\xFF',
                     '\xFF', static_cast<char>(random_())});
    }
    return bytes;
  }

  absl::Time Time() {
    const absl::Duration tick = absl::Nanoseconds(1) / 4;
    const absl::Time second = absl::FromUnixSeconds(Next<int64_t>());
    return Pick({absl::InfinitePast(), absl::InfiniteFuture(), second, second,
                 second + tick, second + absl::Nanoseconds(1),
                 second + (absl::Seconds(1) - tick),
                 second + tick * static_cast<int64_t>(Below(4'000'000'000))});
  }

  std::mt19937_64 random_;
};

}  // namespace stoa::apps::data
