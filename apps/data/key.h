#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "apps/data/key_part.h"
#include "apps/data/key_span.h"

// Row keys made of typed parts, which sort as their values do:
//
//   using OrderKey = data::Key<std::string, data::Descending<absl::Time>>;
//
//   const OrderKey key("ada", placed);
//   const auto& [customer, time] = key;
//   orders.Scan(OrderKey::Prefix("ada").From(monday).Before(friday));
namespace stoa::apps::data {

template <typename K>
class Records;

// Some consecutive keys of type K.
template <typename K>
class Range {
 public:
  explicit Range(internal::KeySpan span) : span_(std::move(span)) {}

  const internal::KeySpan& span() const { return span_; }

 protected:
  internal::KeySpan span_;
};

// The keys with given leading parts. Its methods narrow it by the value of the
// next part, P, in whichever direction that sorts.
template <typename K, typename P>
class PartRange : public Range<K> {
  using Argument = internal::ArgumentOf<P>;
  static constexpr internal::Shape kShape = internal::Part<P>::kShape;

 public:
  using Range<K>::Range;

  // At least, above, below and at most `value`.
  PartRange From(const Argument& value) const { return Above(value, true); }
  PartRange After(const Argument& value) const { return Above(value, false); }
  PartRange Before(const Argument& value) const { return Below(value, false); }
  PartRange Through(const Argument& value) const { return Below(value, true); }

  PartRange StartingWith(absl::string_view text) const
    requires(internal::StringPart<P> && !kShape.reversed)
  {
    return Sharing(text);
  }
  PartRange EndingWith(absl::string_view text) const
    requires(internal::StringPart<P> && kShape.reversed)
  {
    return Sharing(text);
  }

 private:
  PartRange Above(const Argument& value, bool inclusive) const {
    return Bounded</*kFirst=*/!kShape.descending>(value, inclusive);
  }
  PartRange Below(const Argument& value, bool inclusive) const {
    return Bounded</*kFirst=*/kShape.descending>(value, inclusive);
  }
  template <bool kFirst>
  PartRange Bounded(const Argument& value, bool inclusive) const {
    static_assert(!kShape.reversed, "a Reversed part has no ranges of values");
    const std::string bytes = internal::EncodePart<P>(value);
    PartRange range = *this;
    kFirst ? range.span_.KeepAfter(bytes, inclusive)
           : range.span_.KeepBefore(bytes, inclusive);
    return range;
  }
  PartRange Sharing(absl::string_view text) const {
    std::string bytes = internal::EncodePart<P>(text);
    bytes.resize(bytes.size() - internal::kEndBytes);
    PartRange range = *this;
    range.span_.KeepStartingWith(bytes);
    return range;
  }
};

namespace internal {

// DATA_LOSS.
absl::Status NotAKey(absl::string_view row, absl::string_view layout,
                     absl::string_view table = {});
std::string JoinNames(const std::vector<std::string>& names);

}  // namespace internal

// Holds a value for each part. Keys sort by their first part, then by their
// second and so on, and none's bytes are the start of another's.
template <typename... Parts>
class Key {
  static_assert(sizeof...(Parts) > 0, "a key has at least one part");
  static_assert(((internal::Part<Parts>::kShape.salts > 0) + ...) <= 1,
                "a key has at most one salted part");

  template <size_t kIndex>
  using PartAt = std::tuple_element_t<kIndex, std::tuple<Parts...>>;

 public:
  using Values = std::tuple<internal::ValueOf<Parts>...>;
  // 0 if no part is salted.
  static constexpr int kSalts = (internal::Part<Parts>::kShape.salts + ...);

  Key() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): for table.Get({id}).
  Key(const internal::ArgumentOf<Parts>&... values) : values_(values...) {}

  // Also by structured binding.
  template <size_t kIndex>
  const auto& get() const {
    return std::get<kIndex>(values_);
  }
  bool operator==(const Key&) const = default;

  // The row key.
  std::string Encode() const {
    return std::apply(
        [](const auto&... values) { return Join(kParts, values...); }, values_);
  }
  // DATA_LOSS if the bytes do not have this layout. The salt is not checked.
  static absl::StatusOr<Key> Decode(absl::string_view row) {
    Key key;
    if (key.Read(row)) return key;
    return internal::NotAKey(row, Layout());
  }
  // The same, into this key's own memory. After false, its values mean nothing.
  bool Read(absl::string_view row) {
    return !row.empty() && ReadRest(row.substr(kSaltBytes), 0, kParts);
  }

  // The keys whose first parts have these values. Unless that is all of the
  // parts, it is a PartRange, which can be narrowed by the next one.
  template <typename... Leading>
  static auto Prefix(const Leading&... leading) {
    constexpr size_t kCount = sizeof...(Leading);
    static_assert(kCount <= sizeof...(Parts), "the key has fewer parts");
    internal::KeySpan span =
        SpanOf(std::make_index_sequence<kCount>(), leading...);
    if constexpr (kCount < sizeof...(Parts)) {
      return PartRange<Key, PartAt<kCount>>(std::move(span));
    } else {
      return Range<Key>(std::move(span));
    }
  }
  static auto All() { return Prefix(); }

  // Such as "string,salted8(time)". Equal layouts have equal bytes.
  static std::string Layout() {
    return internal::JoinNames({internal::PartName<Parts>()...});
  }
  // For Admin::CreateTable: a region for each salt.
  static std::vector<std::string> SplitKeys() {
    return internal::SaltSplitKeys(kSalts);
  }

 private:
  friend class Records<Key>;

  static constexpr size_t kSaltBytes = kSalts > 0 ? 1 : 0;
  static constexpr std::index_sequence_for<Parts...> kParts{};

  // The bytes of some leading parts. The salt is 0 until they decide it.
  template <size_t... kIndex>
  static std::string Join(
      std::index_sequence<kIndex...> /*parts*/,
      const internal::ArgumentOf<PartAt<kIndex>>&... values) {
    std::string row(
        (kSaltBytes + ... + internal::PartBytes<PartAt<kIndex>>(values)), '\0');
    [[maybe_unused]] char* end = row.data() + kSaltBytes;
    ((end = Store<PartAt<kIndex>>(values, row.data(), end)), ...);
    return row;
  }
  template <typename P>
  static char* Store(const internal::ArgumentOf<P>& value, char* row,
                     char* end) {
    end = internal::StorePart<P>(value, end);
    if constexpr (internal::Part<P>::kShape.salts > 0) {
      row[0] =
          internal::SaltOf(absl::string_view(row + 1, end - row - 1), kSalts);
    }
    return end;
  }

  template <size_t... kIndex>
  static internal::KeySpan SpanOf(
      std::index_sequence<kIndex...> parts,
      const internal::ArgumentOf<PartAt<kIndex>>&... values) {
    const std::string row = Join(parts, values...);
    std::optional<char> salt;
    if (((internal::Part<PartAt<kIndex>>::kShape.salts > 0) || ...)) {
      salt = row[0];
    }
    return {row.substr(kSaltBytes), parts.size(), kSalts, salt};
  }

  // Keeps the values of the first `known` parts, whose bytes `rest` leaves out.
  template <size_t... kIndex>
  bool ReadRest(absl::string_view rest, size_t known,
                std::index_sequence<kIndex...> /*parts*/) {
    return ((kIndex < known ||
             internal::TakePart<Parts>(rest, std::get<kIndex>(values_))) &&
            ...) &&
           rest.empty();
  }

  Values values_;
};

}  // namespace stoa::apps::data

template <typename... Parts>
struct std::tuple_size<stoa::apps::data::Key<Parts...>>
    : std::integral_constant<size_t, sizeof...(Parts)> {};

template <size_t kIndex, typename... Parts>
struct std::tuple_element<kIndex, stoa::apps::data::Key<Parts...>> {
  using type = const std::tuple_element_t<
      kIndex, typename stoa::apps::data::Key<Parts...>::Values>;
};
