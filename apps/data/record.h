#pragma once

#include <iterator>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#include "absl/status/statusor.h"
#include "apps/data/column.h"
#include "apps/data/key.h"
#include "apps/data/merged_scan.h"
#include "stoa/row.h"

namespace stoa::apps::data {

// A row with its key decoded. A copy stands on its own.
template <typename K>
class Record {
 public:
  Record(const K& key, Row&& row, const std::string& table)
      : key_(key), row_(std::move(row)), table_(table) {}

  const K& key() const { return key_; }
  const Row& row() const { return row_; }

  // As Column's, and errors name the table.
  template <typename T>
  [[gnu::always_inline]] absl::StatusOr<T> Get(const Column<T>& column) const {
    return column.Get(row_, table_);
  }
  template <typename T>
  [[gnu::always_inline]] absl::StatusOr<std::optional<T>> Find(
      const Column<T>& column) const {
    return column.Find(row_, table_);
  }
  template <typename T>
  [[gnu::always_inline]] absl::StatusOr<T> GetOr(
      const Column<T>& column, std::type_identity_t<T> fallback) const {
    return column.GetOr(row_, std::move(fallback), table_);
  }

 private:
  friend class Records<K>;  // Moves one Record along a scan.

  K key_;
  Row row_;
  std::string table_;
};

// The records of a scan, fetched as they are iterated; for one thread and one
// pass. An error, such as a row key of another layout, is the last item.
template <typename K>
class Records {
 public:
  class Iterator {
   public:
    explicit Iterator(Records& records) : records_(&records) {}

    const absl::StatusOr<Record<K>>& operator*() const {
      return records_->current_;
    }
    const absl::StatusOr<Record<K>>* operator->() const { return &**this; }
    Iterator& operator++() {
      ended_ = !records_->Advance();
      return *this;
    }
    bool operator==(std::default_sentinel_t /*end*/) const { return ended_; }

   private:
    Records* records_;
    bool ended_ = false;
  };

  Records(const Table& table, const Range<K>& range, const ScanOptions& options)
      : rows_(table, range.span(), options),
        prefix_parts_(range.span().prefix_parts()),
        prefix_bytes_(K::kSaltBytes + range.span().prefix_bytes()),
        current_(Record<K>(K(), Row(), table.name())) {}

  // Call once.
  Iterator begin() { return ++Iterator(*this); }
  static std::default_sentinel_t end() { return {}; }

 private:
  bool Advance() {
    if (!current_.ok()) return false;
    const absl::StatusOr<Row>* const row = rows_.Next();
    if (row == nullptr) return false;
    if (row->ok() && ReadKey((*row)->key())) [[likely]] {
      current_->row_ = **row;
    } else {
      Fail(*row);
    }
    return true;
  }
  // The parts that all rows of the scan share are decoded only for the first.
  bool ReadKey(absl::string_view row) {
    K& key = current_->key_;
    if (current_->row_.empty()) return key.Read(row);
    row.remove_prefix(prefix_bytes_);
    return key.ReadRest(row, prefix_parts_, K::kParts);
  }
  void Fail(const absl::StatusOr<Row>& row) {
    current_ =
        row.ok() ? internal::NotAKey(row->key(), K::Layout(), current_->table_)
                 : row.status();
  }

  internal::MergedScan rows_;
  size_t prefix_parts_;
  size_t prefix_bytes_;
  absl::StatusOr<Record<K>> current_;
};

}  // namespace stoa::apps::data
