#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>

#include "absl/strings/string_view.h"
#include "stoa/bytes.h"

namespace stoa {

// Milliseconds since 1970, unless the writer gave its own. Never negative.
using Timestamp = int64_t;

// In a write: let the server choose. In a time range: no upper bound.
inline constexpr Timestamp kLatest = std::numeric_limits<Timestamp>::max();

// Numbered as in HBase. Only raw scans show anything but kPut.
enum class CellType : uint8_t {
  kMinimum = 0,  // In search keys only: sorts after every stored type.
  kPut = 4,
  kDeleteVersion = 8,
  kDeleteFamilyVersion = 10,
  kDeleteColumn = 12,
  kDeleteFamily = 14,
  kMaximum = 255,  // In search keys only: sorts before every stored type.
};

// A view of the key part of a KeyValue:
//   row length (2), row, family length (1), family, qualifier,
//   timestamp (8), type (1)
class CellKey {
 public:
  static constexpr size_t kFixedBytes = 12;

  CellKey() = default;
  explicit CellKey(absl::string_view bytes) : bytes_(bytes) {}

  absl::string_view bytes() const { return bytes_; }
  absl::string_view row() const {
    return {bytes_.data() + 2, LoadBigEndian<uint16_t>(bytes_.data())};
  }
  absl::string_view family() const {
    const char* length = row().end();
    return {length + 1, static_cast<uint8_t>(*length)};
  }
  absl::string_view qualifier() const {
    const char* start = family().end();
    return {start, static_cast<size_t>(bytes_.end() - 9 - start)};
  }
  Timestamp timestamp() const {
    return LoadBigEndian<Timestamp>(bytes_.end() - 9);
  }
  CellType type() const { return static_cast<CellType>(bytes_.end()[-1]); }

  // Row, family and qualifier as one string: equal for versions of one column.
  absl::string_view column_bytes() const {
    return {bytes_.data(), bytes_.size() - 9};
  }

 private:
  absl::string_view bytes_;
};

// A view of one cell in HBase's KeyValue layout:
//   key length (4), value length (4), key, value, [tags length (2), tags]
// It is valid as long as whatever holds the bytes, such as a Row.
class Cell {
 public:
  static constexpr size_t kHeaderBytes = 8;

  Cell() = default;
  explicit Cell(absl::string_view bytes) : bytes_(bytes) {}

  absl::string_view bytes() const { return bytes_; }
  CellKey key() const {
    return CellKey(
        {bytes_.data() + kHeaderBytes, LoadBigEndian<uint32_t>(bytes_.data())});
  }
  absl::string_view row() const { return key().row(); }
  absl::string_view family() const { return key().family(); }
  absl::string_view qualifier() const { return key().qualifier(); }
  Timestamp timestamp() const { return key().timestamp(); }
  CellType type() const { return key().type(); }
  absl::string_view value() const {
    return {key().bytes().end(), LoadBigEndian<uint32_t>(bytes_.data() + 4)};
  }
  // The engine's own notes on the cell; empty in what a read returns.
  absl::string_view tags() const {
    const char* length = value().end();
    if (length == bytes_.end()) return {};
    return {length + 2, static_cast<size_t>(bytes_.end() - length - 2)};
  }

 private:
  absl::string_view bytes_;
};

// A view of consecutive cells, each preceded by its length (4). Replies and
// log records carry cells in this form.
class CellBlock {
 public:
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Cell;
    using difference_type = std::ptrdiff_t;
    using pointer = void;
    using reference = Cell;

    Iterator() = default;
    explicit Iterator(const char* position) : position_(position) {}

    Cell operator*() const {
      return Cell({position_ + 4, LoadBigEndian<uint32_t>(position_)});
    }
    Iterator& operator++() {
      position_ = (**this).bytes().end();
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator&) const = default;
    const char* position() const { return position_; }

   private:
    const char* position_ = nullptr;
  };

  CellBlock() = default;
  explicit CellBlock(absl::string_view bytes) : bytes_(bytes) {}

  absl::string_view bytes() const { return bytes_; }
  bool empty() const { return bytes_.empty(); }
  Iterator begin() const { return Iterator(bytes_.begin()); }
  Iterator end() const { return Iterator(bytes_.end()); }

 private:
  absl::string_view bytes_;
};

}  // namespace stoa
