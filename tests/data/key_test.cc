#include "apps/data/key.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <compare>
#include <map>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "apps/testing/status.h"
#include "tests/data/generate.h"

namespace stoa::apps::data {
namespace {

using std::string;
using test::Must;

constexpr int kSeeds = 3;

// The order that each kind of part promises, written from its values alone.
template <typename T>
struct Order {
  using Value = T;
  static int Compare(const T& a, const T& b) { return (b < a) - (a < b); }
};
template <typename T>
struct Order<Descending<T>> : Order<T> {
  static int Compare(const T& a, const T& b) { return Order<T>::Compare(b, a); }
};
template <typename T>
struct Order<Reversed<T>> : Order<T> {
  static string Backwards(const T& value) {
    string bytes;
    if constexpr (std::is_same_v<T, string>) {
      bytes = value;
    } else {
      bytes = Key<T>(value).Encode();
    }
    return {bytes.rbegin(), bytes.rend()};
  }
  static int Compare(const T& a, const T& b) {
    return Order<string>::Compare(Backwards(a), Backwards(b));
  }
};
template <int kSalts, typename P>
struct Order<Salted<kSalts, P>> : Order<P> {};

template <typename... Parts, size_t... kIndex>
int Compare(const Key<Parts...>& a, const Key<Parts...>& b,
            std::index_sequence<kIndex...> /*parts*/) {
  for (const int order : {Order<Parts>::Compare(a.template get<kIndex>(),
                                                b.template get<kIndex>())...}) {
    if (order != 0) return order;
  }
  return 0;
}

// For all pairs of rows. `compare` takes their indexes.
void ExpectOrderAndNoFalsePrefix(const std::vector<string>& rows, size_t salt,
                                 const std::function<int(int, int)>& compare) {
  for (int a = 0; a < std::ssize(rows); ++a) {
    for (int b = 0; b < std::ssize(rows); ++b) {
      const string left = rows[a].substr(salt);
      const string right = rows[b].substr(salt);
      const int order = compare(a, b);
      ASSERT_EQ(Order<string>::Compare(left, right), order)
          << Printable(left) << " against " << Printable(right);
      ASSERT_EQ(right.starts_with(left), order == 0)
          << Printable(left) << " starts " << Printable(right);
      ASSERT_EQ(rows[a] == rows[b], order == 0);
    }
  }
}

template <typename... Parts>
void CheckLayout() {
  using K = Key<Parts...>;
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(K::Layout() + ", seed " + std::to_string(seed));
    Generator generator(seed);
    std::vector<K> keys;
    std::vector<string> rows;
    K reused;
    for (int i = 0; i < 2000; ++i) {
      const K key{generator.Next<typename Order<Parts>::Value>()...};
      const string row = key.Encode();
      ASSERT_TRUE(reused.Read(row) && reused == key) << Printable(row);
      ASSERT_FALSE(reused.Read(row.substr(0, generator.Below(row.size()))));
      ASSERT_FALSE(reused.Read(row + '\0'));
      if (i >= 120) continue;
      keys.push_back(key);
      rows.push_back(row);
    }
    ExpectOrderAndNoFalsePrefix(rows, K::kSalts > 0, [&](int a, int b) {
      return Compare(keys[a], keys[b], std::index_sequence_for<Parts...>());
    });
  }
}

template <typename... T>
void CheckEveryShape() {
  ((CheckLayout<T>(), CheckLayout<Descending<T>>(), CheckLayout<Reversed<T>>()),
   ...);
}

TEST(KeyTest, EachTypeRoundTripsKeepsItsOrderAndIsNoFalsePrefix) {
  CheckEveryShape<string, int64_t, uint32_t, absl::Time, Guid>();
  CheckLayout<int8_t>();
  CheckLayout<int16_t>();
  CheckLayout<int32_t>();
  CheckLayout<uint8_t>();
  CheckLayout<uint16_t>();
  CheckLayout<uint64_t>();
  CheckLayout<Phase>();
}

TEST(KeyTest, SoDoKeysOfSeveralParts) {
  CheckLayout<string, string, int8_t>();
  CheckLayout<bool, Descending<string>, Reversed<string>, string>();
  CheckLayout<Salted<7, string>, Descending<absl::Time>>();
  CheckLayout<string, Salted<64, Descending<Guid>>>();
}

template <typename K>
bool Holds(const Range<K>& range, const K& key) {
  const string row = key.Encode();
  return std::ranges::any_of(range.span().Ranges(), [&](const KeyRange& part) {
    return part.Contains(row);
  });
}

// Bounds on a part of type P: as the first, and after `Lead`.
template <typename Lead, typename P>
void CheckRanges() {
  using T = typename Order<P>::Value;
  using L = typename Order<Lead>::Value;
  Generator generator(1);
  for (int i = 0; i < 1500; ++i) {
    const T low = generator.Next<T>();
    const T high = generator.Next<T>();
    const T value = i % 4 == 0 ? low : i % 4 == 1 ? high : generator.Next<T>();
    const auto check = [&](const auto& range, const auto& key, bool leads) {
      SCOPED_TRACE(key.Layout() + " " + Printable(key.Encode()));
      EXPECT_EQ(Holds(range, key), leads);
      EXPECT_EQ(Holds(range.From(low).Before(high), key),
                leads && low <= value && value < high);
      EXPECT_EQ(Holds(range.Through(high).After(low), key),
                leads && low < value && value <= high);
      if constexpr (std::is_same_v<T, string>) {
        EXPECT_EQ(Holds(range.StartingWith(low), key),
                  leads && value.starts_with(low));
      }
    };
    const L lead = generator.Next<L>();
    const L asked = i % 3 == 0 ? generator.Next<L>() : lead;
    using K = Key<Lead, P, string>;
    const K key(lead, value, generator.Next<string>());
    check(K::Prefix(asked), key, asked == lead);
    check(Key<P>::All(), Key<P>(value), true);
    EXPECT_EQ(Holds(K::Prefix(asked, low), key), asked == lead && low == value);
    if (testing::Test::HasFailure()) return;
  }
}

TEST(KeyTest, ARangeHoldsExactlyTheKeysWhoseValuesAreInIt) {
  CheckRanges<uint8_t, uint8_t>();
  CheckRanges<string, Salted<3, string>>();
  CheckRanges<Salted<5, Reversed<string>>, Descending<string>>();
  CheckRanges<Descending<string>, Salted<2, Descending<int64_t>>>();
  CheckRanges<Guid, absl::Time>();
}

TEST(KeyTest, ReversedStringsAreFoundByTheirEnd) {
  using Host = Key<Reversed<string>>;
  const auto range = Host::All().EndingWith(".example.org");
  EXPECT_TRUE(Holds(range, Host("www.example.org")));
  EXPECT_FALSE(Holds(range, Host("example.org")));
  EXPECT_FALSE(Holds(range, Host("www.example.org.uk")));
}

TEST(KeyTest, APrefixThatHoldsTheSaltedPartNeedsOneRange) {
  using K = Key<string, Salted<8, int32_t>, string>;
  EXPECT_EQ(K::Prefix("a").span().Ranges().size(), 8);
  EXPECT_EQ(K::Prefix("a", 1).span().Ranges().size(), 1);
  EXPECT_EQ(K::Prefix("a", 1, "b").span().Ranges().size(), 1);
  EXPECT_EQ(K::SplitKeys().size(), 7);
}

TEST(KeyTest, SaltsAreEvenForKeysThatDifferOnlyInHighBits) {
  std::map<char, int> rows;
  for (int64_t i = 0; i < 16'000; ++i) {
    ++rows[Key<Salted<16, int64_t>>(i << 20).Encode()[0]];
  }
  ASSERT_EQ(rows.size(), 16);
  for (const auto& [salt, count] : rows) EXPECT_NEAR(count, 1000, 150);
}

// A change here makes stored tables unreadable.
TEST(KeyTest, TheStoredFormatStaysAsItIs) {
  const auto hex = [](const auto& key) {
    return absl::BytesToHexString(key.Encode());
  };
  EXPECT_EQ(hex(Key<string>(string("a\0b", 3))), "6100ff620001");
  EXPECT_EQ(hex(Key<Descending<string>>("ab")), "9e9dfffe");
  EXPECT_EQ(hex(Key<Reversed<string>>("ab")), "62610001");
  EXPECT_EQ(hex(Key<int16_t>(-2)), "7ffe");
  EXPECT_EQ(hex(Key<Reversed<uint32_t>>(1)), "01000000");
  EXPECT_EQ(hex(Key<absl::Time>(absl::FromUnixMillis(1500))),
            "800000000000000177359400");
  using K = Key<string, Salted<64, Descending<int64_t>>, bool>;
  EXPECT_EQ(hex(K("ada", 7, true)), "1961646100017ffffffffffffff8ff");
  EXPECT_EQ(K::Layout(), "string,salted64(desc(i64)),bool");
}

TEST(KeyTest, BytesOfAnotherLayoutAreAnError) {
  STOA_EXPECT_ERROR(Key<string>::Decode(string("a\0\2", 3)), kDataLoss,
                    R"(row 'a\x00\x02' is not a key of the layout string)");
  STOA_EXPECT_ERROR(Key<absl::Time>::Decode(string(11, '\xFF') + '\0'),
                    kDataLoss, "time");
  using K = Key<string, int32_t>;
  const auto [name, number] = Must(K::Decode(K("ada", -7).Encode()));
  EXPECT_EQ(name, "ada");
  EXPECT_EQ(number, -7);
}

}  // namespace
}  // namespace stoa::apps::data
