#include "db/engine/write/retry_records.h"

#include <algorithm>

#include "db/base/coding.h"
#include "db/base/format_version.h"
#include "db/model/cell_codec.h"
#include "stoa/limits.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr int64_t kMaxBytesPerClient = 32 << 20;

// A saved record has the row of its write. Its qualifier is the client (8) and
// the call's number (8); its value the format, the client's mark and the
// answer.
constexpr uint64_t kFormat = 1;

}  // namespace

RetryRecords::Finding RetryRecords::Find(const CallId& call,
                                         WriteAnswer& answer) const {
  const auto it = clients_.find(call.client);
  if (it == clients_.end()) return Finding::kNew;
  const Client& client = it->second;
  if (call.number < client.oldest_open) return Finding::kFinished;
  const auto record = client.LowerBound(call.number);
  if (record != client.records.end() && record->number == call.number) {
    answer = record->answer;
    return Finding::kRepeat;
  }
  // A call that would free some records always passes, so this cannot last.
  const bool frees = call.number == call.oldest_open ||
                     call.oldest_open > client.records.front().number;
  return client.bytes < kMaxBytesPerClient || frees ? Finding::kNew
                                                    : Finding::kNoRoom;
}

void RetryRecords::Add(const CallId& call, absl::string_view row,
                       const WriteAnswer& answer, int64_t now_ms) {
  Client& client = clients_[call.client];
  const auto place = client.LowerBound(call.number);
  // Two regions that are merged may have inherited the same record.
  if (place == client.records.end() || place->number != call.number) {
    client.bytes +=
        client.records.insert(place, {call.number, std::string(row), answer})
            ->ByteSize();
  }
  // The call that brings a mark is open, so a client always keeps a record.
  client.Advance(std::min(call.oldest_open, call.number), now_ms);
}

void RetryRecords::Expire(int64_t now_ms) {
  absl::erase_if(clients_, [now_ms](const auto& entry) {
    return IsExpired(entry.second.last_seen_ms, now_ms);
  });
}

bool RetryRecords::IsExpired(int64_t last_seen_ms, int64_t now_ms) {
  return absl::Milliseconds(now_ms - last_seen_ms) > 3 * limits::kWriteTimeout;
}

std::unique_ptr<MemStore> RetryRecords::Save() const {
  auto saved = std::make_unique<MemStore>(nullptr);
  Sequence sequence = 0;
  for (const auto& [id, client] : clients_) {
    for (const Record& record : client.records) {
      std::string qualifier;
      AppendBigEndian<uint64_t>(id, qualifier);
      AppendBigEndian<uint64_t>(record.number, qualifier);
      std::string value;
      AppendVarints({kFormat, client.oldest_open}, value);
      record.answer.AppendTo(value);
      std::string block;
      saved->Add(AppendCell({record.row, kRetryFamily, qualifier,
                             client.last_seen_ms, CellType::kPut, value},
                            block),
                 ++sequence);
    }
  }
  return saved;
}

absl::Status RetryRecords::Load(Cell cell) {
  ByteReader key(cell.qualifier());
  ByteReader value(cell.value());
  STOA_RETURN_IF_ERROR(ReadFormatVersion(value, kFormat, "a retry record"));
  const CallId call{key.BigEndian<uint64_t>(), key.BigEndian<uint64_t>(),
                    value.Varint()};
  const WriteAnswer answer = WriteAnswer::Read(value);
  if (!key.ok() || !value.ok()) {
    return absl::DataLossError("a retry record cannot be read");
  }
  Add(call, cell.row(), answer, cell.timestamp());
  return absl::OkStatus();
}

int64_t RetryRecords::Record::ByteSize() const {
  return static_cast<int64_t>(sizeof(Record) + row.size() +
                              answer.values.size());
}

std::deque<RetryRecords::Record>::const_iterator
RetryRecords::Client::LowerBound(uint64_t number) const {
  if (records.empty() || records.back().number < number) return records.end();
  return std::partition_point(
      records.begin(), records.end(),
      [number](const Record& record) { return record.number < number; });
}

void RetryRecords::Client::Advance(uint64_t mark, int64_t now_ms) {
  last_seen_ms = std::max(last_seen_ms, now_ms);
  oldest_open = std::max(oldest_open, mark);
  for (; records.front().number < oldest_open; records.pop_front()) {
    bytes -= records.front().ByteSize();
  }
}

}  // namespace stoa
