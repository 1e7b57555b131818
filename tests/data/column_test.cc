#include "apps/data/column.h"

#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/escaping.h"
#include "apps/data/typed_table.h"
#include "apps/testing/fixture.h"
#include "order.pb.h"
#include "tests/data/generate.h"

namespace stoa::apps::data {
namespace {

using test::Must;
using test::shop::Order;

enum class Size : uint8_t { kSmall, kLarge, kLast = kLarge };

class ColumnTest : public test::DatabaseFixture {
 protected:
  using Items = TypedTable<Key<std::string>>;

  Record<Key<std::string>> Read() const {
    return Must(items_.Get({"pen"})).value();
  }

  // Writes the value, and returns what is read back.
  template <typename T>
  T Stored(const T& value) const {
    const Column<T> column("f", "q");
    STOA_EXPECT_OK(items_.Apply({"pen"}, column.Set(value)));
    return Must(Read().Get(column));
  }

  template <typename T>
  absl::Status ReadBytesAs(absl::string_view bytes) const {
    STOA_EXPECT_OK(
        items_.Apply({"pen"}, Column<absl::string_view>("f", "q").Set(bytes)));
    const Column<T> column("f", "q");
    absl::Status status = Read().Get(column).status();
    EXPECT_EQ(Read().Find(column).status(), status);
    EXPECT_EQ(Read().GetOr(column, T()).status(), status);
    return status;
  }

  const Items items_ =
      Must(Items::Ensure(database(), {{.name = "items",
                                       .families = {{"f"}},
                                       .durability = Durability::kSkipWal}}));
};

TEST_F(ColumnTest, EachTypeRoundTrips) {
  Generator generator(1);
  const auto check = [&](const auto&... values) {
    EXPECT_TRUE(((Stored(values) == values) && ...));
  };
  for (int i = 0; i < 200; ++i) {
    check(generator.Next<std::string>(), generator.Next<int64_t>(),
          generator.Next<uint16_t>(), generator.Next<bool>(),
          generator.Next<Phase>(), generator.Next<Guid>(),
          generator.Next<absl::Time>(), generator.Next<int64_t>() / 7.0);
  }
  check(Size::kLarge, 0.1F, -HUGE_VAL);
  EXPECT_TRUE(std::isnan(Stored(std::nan(""))));
  EXPECT_TRUE(std::signbit(Stored(-0.0)));

  Order order;
  EXPECT_EQ(Stored(order).count(), 0);
  order.set_item("pen");
  EXPECT_EQ(Stored(order).item(), "pen");
}

TEST_F(ColumnTest, TheStoredFormatStaysAsItIs) {
  const auto hex = []<typename T>(const T& value) {
    return absl::BytesToHexString(Codec<T>::Encode(value));
  };
  EXPECT_EQ(hex(int32_t{-2}), "fffffffe");
  EXPECT_EQ(hex(1.5), "3ff8000000000000");
  EXPECT_EQ(hex(true), "ff");
  EXPECT_EQ(hex(absl::FromUnixMillis(-500)), "ffffffffffffffff77359400");
  EXPECT_EQ(hex(absl::InfinitePast()), "800000000000000000000000");
  EXPECT_EQ(hex(absl::InfiniteFuture()), "7fffffffffffffffffffffff");
}

TEST_F(ColumnTest, AMissingCellIsNotABadOne) {
  Stored(1);
  const Column<int32_t> missing("f", "other");
  EXPECT_EQ(Must(Read().Find(missing)), std::nullopt);
  EXPECT_EQ(Must(Read().GetOr(missing, 7)), 7);
  STOA_EXPECT_ERROR(
      Read().Get(missing), kNotFound,
      R"(f:other of row 'pen\x00\x01' in table items is missing)");

  STOA_EXPECT_ERROR(ReadBytesAs<int64_t>("abc"), kDataLoss,
                    R"(column f:q of row 'pen\x00\x01' in table items does )"
                    "not decode: it has 3 bytes, and its type takes 8");
  STOA_EXPECT_ERROR(ReadBytesAs<Guid>(""), kDataLoss, "it has 0 bytes");
  STOA_EXPECT_ERROR(ReadBytesAs<bool>("y"), kDataLoss, "'y' is no value");
  STOA_EXPECT_ERROR(ReadBytesAs<Size>("\2"), kDataLoss, "is no value");
  STOA_EXPECT_ERROR(ReadBytesAs<absl::Time>("12345678\xFF\xFF\xFF\xFF"),
                    kDataLoss, "is no value");
  STOA_EXPECT_ERROR(ReadBytesAs<Order>("\x0A\x05"), kDataLoss,
                    "does not parse as stoa.test.shop.Order");
}

TEST_F(ColumnTest, ConditionsCountersAndDeletesAreTyped) {
  constexpr Column<Phase> kPhase("f", "phase");
  constexpr Counter kChanges("f", "changes");
  const auto change = [&](const Condition& condition, const Edit& edit) {
    return items_.Apply({"pen"}, condition, edit, kChanges.Increment(1));
  };
  STOA_EXPECT_OK(change(kPhase.IfAbsent(), kPhase.Set(Phase::kNew)));
  STOA_EXPECT_ERROR(change(kPhase.IfAbsent(), kPhase.Delete()), kAborted, "");
  STOA_EXPECT_ERROR(change(kPhase.IfEquals(Phase::kPaid), kPhase.Delete()),
                    kAborted, "");
  STOA_EXPECT_OK(
      change(kPhase.IfEquals(Phase::kNew), kPhase.Set(Phase::kPaid)));
  EXPECT_EQ(Must(Read().Get(kPhase)), Phase::kPaid);
  EXPECT_EQ(Must(Must(items_.Get({"pen"}, {{kChanges}}))->Find(kPhase)),
            std::nullopt);
  STOA_EXPECT_OK(change(kPhase.IfPresent(), kPhase.Delete()));
  EXPECT_EQ(Must(Read().Find(kPhase)), std::nullopt);
  EXPECT_EQ(Must(items_.Increment({"pen"}, kChanges, 10)), 13);

  STOA_EXPECT_OK(items_.Delete({"pen"}));
  EXPECT_FALSE(Must(items_.Get({"pen"})).has_value());
}

TEST(GuidTest, ReadsItsTextAndItsBytes) {
  const Guid guid = Must(Guid::Parse("{1B4E28BA-2FA1-41D2-883F-0016D3CCA427}"));
  EXPECT_EQ(guid.ToString(), "1b4e28ba-2fa1-41d2-883f-0016d3cca427");
  EXPECT_EQ(absl::BytesToHexString(guid.bytes()),
            "1b4e28ba2fa141d2883f0016d3cca427");
  EXPECT_EQ(Guid::FromBytes(guid.bytes()), guid);
  EXPECT_EQ(Guid::FromBytes("short"), std::nullopt);
  for (const std::string& text : {std::string(), std::string(36, 'a'),
                                  guid.ToString() + std::string(1, '\0')}) {
    STOA_EXPECT_ERROR(Guid::Parse(text), kInvalidArgument, "expected a GUID");
  }
}

TEST(GuidTest, RandomOnesDifferAndSortAsTheirText) {
  absl::flat_hash_set<Guid> seen;
  Guid last;
  for (int i = 0; i < 1000; ++i) {
    const Guid guid = Guid::Random();
    EXPECT_TRUE(seen.insert(guid).second);
    EXPECT_EQ(guid < last, guid.ToString() < last.ToString());
    last = guid;
  }
}

}  // namespace
}  // namespace stoa::apps::data
