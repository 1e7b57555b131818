#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "apps/data/column.h"
#include "apps/data/declaration.h"
#include "apps/data/key.h"
#include "apps/data/record.h"
#include "stoa/database.h"
#include "stoa/status.h"

// A table that is declared in code, and read and written by typed keys:
//
//   using OrderKey = data::Key<std::string, data::Descending<absl::Time>>;
//   using Orders = data::TypedTable<OrderKey>;
//   constexpr data::Column<double> kTotal("order", "total");
//
//   STOA_ASSIGN_OR_RETURN(const Orders orders,
//                         Orders::Ensure(database, {{"orders", {{"order"}}}}));
//   STOA_RETURN_IF_ERROR(orders.Apply({"ada", absl::Now()}, kTotal.Set(9.5)));
//   for (const auto& order : orders.Scan(OrderKey::Prefix("ada"))) {
//     if (!order.ok()) return order.status();
//     const auto& [customer, placed] = order->key();
//     STOA_ASSIGN_OR_RETURN(const double total, order->Get(kTotal));
//   }
namespace stoa::apps::data {

// A cheap, copyable handle, with the promises and the errors of Table. K is a
// Key.
template <typename K>
class TypedTable {
 public:
  // Creates or extends the table as EnsureTable does, with a region for each
  // salt. One that was created for another key layout or version, or not from a
  // declaration, is FAILED_PRECONDITION and stays as it is.
  static absl::StatusOr<TypedTable> Ensure(const Database& database,
                                           const Declaration& declaration) {
    return From(internal::EnsureDeclared(database, declaration, K::Layout(),
                                         K::SplitKeys()));
  }
  // The same check, but it changes nothing: a missing table is NOT_FOUND.
  static absl::StatusOr<TypedTable> Open(const Database& database,
                                         const Declaration& declaration) {
    return From(internal::OpenDeclared(database, declaration, K::Layout()));
  }

  // Each step is an Edit or a Condition, as columns make them. All edits apply
  // or none; a condition that does not hold is ABORTED.
  template <typename... Steps>
  absl::Status Apply(const K& key, Steps&&... steps) const {
    return table_.Apply(Change(key, std::forward<Steps>(steps)...));
  }
  // The same mutation, for any other call of raw(), or a BufferedWriter.
  template <typename... Steps>
  static RowMutation Change(const K& key, Steps&&... steps) {
    RowMutation mutation(key.Encode());
    (mutation.Add(std::forward<Steps>(steps)), ...);
    return mutation;
  }
  // Returns the counter's new value.
  absl::StatusOr<int64_t> Increment(const K& key, const Counter& counter,
                                    int64_t amount) const {
    return table_.Increment(key.Encode(), std::string(counter.family()),
                            std::string(counter.qualifier()), amount);
  }
  absl::Status Delete(const K& key) const {
    return table_.Apply(Change(key).DeleteRow());
  }

  // Returns nullopt if no cell matches.
  absl::StatusOr<std::optional<Record<K>>> Get(const K& key,
                                               CellSpec cells = {},
                                               CallOptions options = {}) const {
    std::string row_key = key.Encode();
    auto row = table_.Get(std::move(row_key), std::move(cells), options);
    if (!row.ok()) return std::move(row).status();
    if (!row->has_value()) return std::nullopt;
    return absl::StatusOr<std::optional<Record<K>>>(
        absl::in_place, std::in_place, key, **std::move(row), table_.name());
  }

  // Yields records in key order, whatever their salts. The result may outlive
  // this handle.
  Records<K> Scan(const Range<K>& range = K::All(),
                  const ScanOptions& options = {}) const {
    return Records<K>(table_, range, options);
  }

  const Table& raw() const { return table_; }

 private:
  explicit TypedTable(Table table) : table_(std::move(table)) {}

  static absl::StatusOr<TypedTable> From(absl::StatusOr<Table> table) {
    if (!table.ok()) return std::move(table).status();
    return TypedTable(*std::move(table));
  }

  Table table_;
};

}  // namespace stoa::apps::data
