#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "apps/data/codec.h"
#include "stoa/mutation.h"
#include "stoa/query.h"
#include "stoa/row.h"

// Columns that know their type:
//
//   constexpr data::Column<Phase> kPhase("state", "phase");
//   constexpr data::Counter kChanges("stats", "changes");
//
//   table.Apply(RowMutation(key)
//                   .Add(kPhase.IfEquals(Phase::kPaid))
//                   .Add(kPhase.Set(Phase::kShipped))
//                   .Add(kChanges.Increment(1)));
//   STOA_ASSIGN_OR_RETURN(const Phase phase, kPhase.Get(row));
namespace stoa::apps::data {

// What a column can do whatever its type. It keeps views of its two names.
class ColumnName {
 public:
  constexpr ColumnName(absl::string_view family, absl::string_view qualifier)
      : family_(family), qualifier_(qualifier) {}

  constexpr absl::string_view family() const { return family_; }
  constexpr absl::string_view qualifier() const { return qualifier_; }
  // For a read's list of columns: {.columns = {kPhase, kChanges}}.
  operator stoa::Column() const;  // NOLINT(google-explicit-constructor)

  // All of its versions.
  Edit Delete() const { return NewEdit(Edit::Kind::kDeleteColumn, ""); }
  // As in RowMutation, conditions take an empty cell for a missing one. Only an
  // empty string and a message with no fields make an empty cell.
  Condition IfAbsent() const { return NewCondition(CompareOp::kEqual, ""); }
  Condition IfPresent() const { return NewCondition(CompareOp::kNotEqual, ""); }

 protected:
  // As Row::Find, but inline, where the names of a constexpr column compare in
  // an instruction or two.
  [[gnu::always_inline]] std::optional<Cell> Newest(const Row& row) const {
    for (const Cell cell : row) {
      if (Same(qualifier_, cell.qualifier()) && Same(family_, cell.family())) {
        return cell;
      }
    }
    return std::nullopt;
  }
  Edit NewEdit(Edit::Kind kind, std::string&& value) const {
    return {kind, std::string(family_), std::string(qualifier_),
            std::move(value)};
  }
  Condition NewCondition(CompareOp op, std::string value) const;

  absl::Status Missing(absl::string_view row, absl::string_view table) const;
  absl::Status Undecodable(const absl::Status& cause, absl::string_view row,
                           absl::string_view table) const;

 private:
  [[gnu::always_inline]] static bool Same(absl::string_view name,
                                          absl::string_view found) {
    return name.size() == found.size() &&
           (name.empty() ||
            std::memcmp(name.data(), found.data(), name.size()) == 0);
  }

  absl::string_view family_;
  absl::string_view qualifier_;
};

// T is std::string or absl::string_view, an integer, bool, float, double, an
// enum, absl::Time, Guid, a Protobuf message, or any other type with a Codec.
template <typename T>
class Column : public ColumnName {
 public:
  using Value = T;
  using ColumnName::ColumnName;

  Edit Set(const T& value) const {
    return NewEdit(Edit::Kind::kPut, Codec<T>::Encode(value));
  }
  Edit Set(T&& value) const {
    return NewEdit(Edit::Kind::kPut, Codec<T>::Encode(std::move(value)));
  }
  // Compares the stored bytes.
  Condition IfEquals(const T& value) const {
    return NewCondition(CompareOp::kEqual, Codec<T>::Encode(value));
  }

  // These read the newest version. A cell that does not decode is DATA_LOSS,
  // with its row, its column, the cause and, if it is given, its table.

  // A missing cell is NOT_FOUND.
  [[gnu::always_inline]] absl::StatusOr<T> Get(
      const Row& row, absl::string_view table = {}) const {
    const std::optional<Cell> cell = Newest(row);
    if (!cell) return Missing(row.key(), table);
    return Decode(*cell, table);
  }
  // A missing cell is nullopt.
  [[gnu::always_inline]] absl::StatusOr<std::optional<T>> Find(
      const Row& row, absl::string_view table = {}) const {
    const std::optional<Cell> cell = Newest(row);
    if (!cell) return std::optional<T>();
    return Decode<std::optional<T>>(*cell, table);
  }
  [[gnu::always_inline]] absl::StatusOr<T> GetOr(
      const Row& row, T fallback, absl::string_view table = {}) const {
    const std::optional<Cell> cell = Newest(row);
    if (!cell) return fallback;
    return Decode(*cell, table);
  }

  // Reads any one cell of this column, such as an older version.
  template <typename Result = T>
  absl::StatusOr<Result> Decode(Cell cell, absl::string_view table = {}) const {
    T value{};
    const absl::Status decoded = Codec<T>::Decode(cell.value(), value);
    if (!decoded.ok()) [[unlikely]] {
      return Undecodable(decoded, cell.row(), table);
    }
    return absl::StatusOr<Result>(absl::in_place, std::move(value));
  }
};

// A number that the server adds to, without a read by the caller.
class Counter : public Column<int64_t> {
 public:
  using Column::Column;

  // It starts at zero, and wraps around.
  Edit Increment(int64_t amount) const {
    return NewEdit(Edit::Kind::kIncrement, EncodeInt64(amount));
  }
};

}  // namespace stoa::apps::data
