#include "db/model/cell_codec.h"

#include <algorithm>

#include "db/base/coding.h"

namespace stoa {
namespace {

char* Copy(absl::string_view bytes, char* to) {
  return std::copy(bytes.begin(), bytes.end(), to);
}

Cell LastCell(const std::string& block, size_t size) {
  return Cell({block.data() + block.size() - size, size});
}

}  // namespace

char* CellParts::EncodeKey(char* to) const {
  to = Copy(row, StoreBigEndian<uint16_t>(row.size(), to));
  to = Copy(family, StoreBigEndian<uint8_t>(family.size(), to));
  to = StoreBigEndian<Timestamp>(timestamp, Copy(qualifier, to));
  return StoreBigEndian<uint8_t>(static_cast<uint8_t>(type), to);
}

Cell AppendCell(const CellParts& parts, std::string& block) {
  const size_t head_size = Cell::kHeaderBytes + parts.KeySize();
  const size_t size = head_size + parts.value.size() +
                      (parts.tags.empty() ? 0 : 2 + parts.tags.size());
  const size_t start = block.size();
  block.reserve(start + 4 + size);
  block.resize(start + 4 + head_size);
  char* to = StoreBigEndian<uint32_t>(size, block.data() + start);
  to = StoreBigEndian<uint32_t>(parts.KeySize(), to);
  parts.EncodeKey(StoreBigEndian<uint32_t>(parts.value.size(), to));
  block.append(parts.value.data(), parts.value.size());
  if (!parts.tags.empty()) {
    AppendBigEndian<uint16_t>(parts.tags.size(), block);
    block.append(parts.tags.data(), parts.tags.size());
  }
  return LastCell(block, size);
}

Cell AppendCell(Cell cell, absl::string_view value, std::string& block) {
  const absl::string_view key = cell.key().bytes();
  const size_t size = Cell::kHeaderBytes + key.size() + value.size();
  char head[4 + Cell::kHeaderBytes];
  char* to = StoreBigEndian<uint32_t>(size, head);
  to = StoreBigEndian<uint32_t>(key.size(), to);
  StoreBigEndian<uint32_t>(value.size(), to);
  if (block.capacity() - block.size() < 4 + size) {
    block.reserve(block.size() + 4 + size);
  }
  block.append(head, sizeof(head));
  if (key.end() == value.begin()) {
    block.append(key.data(), key.size() + value.size());
  } else {
    block.append(key.data(), key.size()).append(value.data(), value.size());
  }
  return LastCell(block, size);
}

bool IsWellFormed(CellKey key) {
  ByteReader reader(key.bytes());
  reader.Bytes(reader.BigEndian<uint16_t>());
  reader.Bytes(reader.BigEndian<uint8_t>());
  return reader.ok() && reader.rest().size() >= 9;
}

bool IsWellFormed(Cell cell) {
  ByteReader reader(cell.bytes());
  const auto key_size = reader.BigEndian<uint32_t>();
  const auto value_size = reader.BigEndian<uint32_t>();
  const CellKey key(reader.Bytes(key_size));
  reader.Bytes(value_size);
  if (!reader.rest().empty()) reader.Bytes(reader.BigEndian<uint16_t>());
  return reader.ok() && reader.rest().empty() && IsWellFormed(key);
}

bool IsWellFormed(CellBlock block) {
  ByteReader reader(block.bytes());
  while (!reader.rest().empty()) {
    const Cell cell(reader.Bytes(reader.BigEndian<uint32_t>()));
    if (!IsWellFormed(cell)) return false;
  }
  return true;
}

}  // namespace stoa
