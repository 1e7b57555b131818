#include "db/engine/write/log_record.h"

#include <algorithm>

#include "db/base/coding.h"
#include "db/base/format_version.h"
#include "db/model/cell_codec.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr uint64_t kFormat = 1;

}  // namespace

LogRecord::Added LogRecord::AddTo(const RegionSchema& schema,
                                  absl::Span<MemStore* const> stores) const {
  Sequence next = sequence;
  int64_t bytes = 0;
  for (const Cell cell : cells) {
    // The family may have been dropped since.
    const absl::StatusOr<size_t> family = schema.FamilyIndex(cell.family());
    if (family.ok() && schema.family_since[*family] <= schema_version) {
      bytes += stores[*family]->Add(cell, next);
    }
    ++next;
  }
  return {std::max(sequence, next - 1), bytes};
}

void LogRecord::AppendHead(std::string& to) const {
  AppendVarints({kFormat, region, epoch, sequence, schema_version}, to);
  AppendBigEndian<Timestamp>(stamp, to);
  AppendVarint(call.client, to);
  if (call.client == 0) return;
  AppendVarints({call.number, call.oldest_open}, to);
  AppendSized(row, to);
  answer.AppendTo(to);
}

absl::StatusOr<LogRecord> LogRecord::Decode(absl::string_view bytes) {
  ByteReader reader(bytes);
  STOA_RETURN_IF_ERROR(ReadFormatVersion(reader, kFormat, "a log record"));
  LogRecord record{.region = reader.Varint(),
                   .epoch = reader.Varint(),
                   .sequence = reader.Varint(),
                   .schema_version = reader.Varint(),
                   .stamp = reader.BigEndian<Timestamp>(),
                   .call = {.client = reader.Varint()}};
  if (record.call.client != 0) {
    record.call.number = reader.Varint();
    record.call.oldest_open = reader.Varint();
    record.row = reader.Sized();
    record.answer = WriteAnswer::Read(reader);
  }
  record.cells = CellBlock(reader.rest());
  if (!reader.ok() || !IsWellFormed(record.cells) ||
      !IsWellFormed(CellBlock(record.answer.values))) {
    return absl::DataLossError("a log record cannot be read");
  }
  return record;
}

}  // namespace stoa
