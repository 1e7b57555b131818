#include "db/engine/hfile/file_info.h"

#include "absl/strings/strip.h"
#include "db/base/coding.h"
#include "db/engine/hfile/proto_wire.h"

namespace stoa::hfile {
namespace {

constexpr absl::string_view kProtoMagic = "PBUF";
constexpr uint64_t kEntryField = 1;

// A message of two fields: a name and its value, or the ends of a time range.
struct Pair {
  ProtoField first;
  ProtoField second;
};

std::optional<Pair> DecodePair(absl::string_view message) {
  Pair pair;
  ByteReader in(message);
  while (!in.rest().empty()) {
    const ProtoField field = ProtoField::Read(in);
    if (field.number == 1) pair.first = field;
    if (field.number == 2) pair.second = field;
  }
  if (!in.ok() || pair.first.number == 0 || pair.second.number == 0) {
    return std::nullopt;
  }
  return pair;
}

template <typename T>
std::string EncodePair(T first, T second) {
  std::string message;
  AppendField(1, first, message);
  AppendField(2, second, message);
  return message;
}

}  // namespace

std::optional<FileInfo> FileInfo::Decode(absl::string_view payload) {
  if (!absl::ConsumePrefix(&payload, kProtoMagic)) return std::nullopt;
  ByteReader outer(payload);
  ByteReader in(outer.Sized());
  FileInfo result;
  while (!in.rest().empty()) {
    const ProtoField field = ProtoField::Read(in);
    if (field.number != kEntryField) continue;
    const std::optional<Pair> entry = DecodePair(field.bytes);
    if (!entry) return std::nullopt;
    result.Set(entry->first.bytes, entry->second.bytes);
  }
  if (!outer.ok() || !in.ok()) return std::nullopt;
  return result;
}

std::string FileInfo::Encode() const {
  std::string message;
  for (const auto& [name, value] : entries_) {
    AppendField(kEntryField, EncodePair<absl::string_view>(name, value),
                message);
  }
  std::string payload(kProtoMagic);
  AppendSized(message, payload);
  return payload;
}

void FileInfo::Set(absl::string_view name, absl::string_view value) {
  entries_[std::string(name)] = std::string(value);
}

std::optional<absl::string_view> FileInfo::Get(absl::string_view name) const {
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) return std::nullopt;
  return entry->second;
}

void FileInfo::SetTimestamps(TimestampSpan span) {
  Set(info::kTimeRange,
      std::string(kProtoMagic) + EncodePair<uint64_t>(span.min, span.max));
}

TimestampSpan FileInfo::GetTimestamps() const {
  absl::string_view bytes = Get(info::kTimeRange).value_or("");
  if (absl::ConsumePrefix(&bytes, kProtoMagic)) {
    const std::optional<Pair> ends = DecodePair(bytes);
    if (!ends) return {};
    return {static_cast<Timestamp>(ends->first.value),
            static_cast<Timestamp>(ends->second.value)};
  }
  // The older form is two plain numbers.
  ByteReader in(bytes);
  const TimestampSpan span{in.BigEndian<Timestamp>(),
                           in.BigEndian<Timestamp>()};
  return in.ok() ? span : TimestampSpan{};
}

}  // namespace stoa::hfile
