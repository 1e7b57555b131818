#include "db/catalog/records.h"

#include "absl/strings/str_cat.h"
#include "db/base/coding.h"
#include "db/base/format_version.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr uint64_t kFormat = 1;

absl::Status Unreadable(absl::string_view what) {
  return absl::DataLossError(absl::StrCat(what, " in meta cannot be read"));
}

template <typename Schema>
void AppendSchema(const Schema& schema, std::string& to) {
  const Attributes attributes = schema.ToAttributes();
  AppendSized(schema.name, to);
  AppendVarint(attributes.size(), to);
  for (const auto& [name, value] : attributes) {
    AppendSized(name, to);
    AppendSized(value, to);
  }
}

template <typename Schema>
Schema ReadSchema(ByteReader& reader) {
  Schema schema{std::string(reader.Sized())};
  for (size_t left = reader.Count(); left > 0; --left) {
    const absl::string_view name = reader.Sized();
    if (!schema.Set(name, reader.Sized()).ok()) reader.Fail();
  }
  return schema;
}

}  // namespace

std::string TableRecord::Encode() const {
  std::string bytes;
  AppendVarints({kFormat, schema.version, enabled ? 1U : 0U}, bytes);
  AppendSchema(schema.table, bytes);
  AppendVarint(schema.table.families.size(), bytes);
  for (size_t i = 0; i < schema.table.families.size(); ++i) {
    AppendSchema(schema.table.families[i], bytes);
    AppendVarint(schema.family_since[i], bytes);
  }
  return bytes;
}

absl::StatusOr<TableRecord> TableRecord::Decode(absl::string_view bytes) {
  ByteReader reader(bytes);
  STOA_RETURN_IF_ERROR(ReadFormatVersion(reader, kFormat, "a table's schema"));
  TableRecord record{{.version = reader.Varint()}, reader.Varint<bool>()};
  record.schema.table = ReadSchema<TableSchema>(reader);
  for (size_t left = reader.Count(); left > 0; --left) {
    record.schema.table.families.push_back(ReadSchema<FamilySchema>(reader));
    record.schema.family_since.push_back(reader.Varint());
  }
  if (!reader.ok()) return Unreadable("a table's schema");
  return record;
}

std::string Placement::Encode() const {
  std::string bytes;
  AppendVarint(kFormat, bytes);
  for (const std::string* text :
       {&range.start, &range.stop, &owner.name, &owner.address}) {
    AppendSized(*text, bytes);
  }
  AppendVarint(log ? 1 : 0, bytes);
  if (log) {
    AppendSized(log->server, bytes);
    AppendVarint(log->epoch, bytes);
  }
  return bytes;
}

absl::StatusOr<Placement> Placement::Decode(absl::string_view bytes) {
  ByteReader reader(bytes);
  STOA_RETURN_IF_ERROR(
      ReadFormatVersion(reader, kFormat, "a region's placement"));
  const auto text = [&] { return std::string(reader.Sized()); };
  Placement place{.range = {text(), text()}, .owner = {text(), text()}};
  if (reader.Varint<bool>()) place.log = {text(), reader.Varint()};
  if (!reader.ok()) return Unreadable("a region's placement");
  return place;
}

std::string EncodeSecondaries(const std::vector<ServerId>& secondaries) {
  std::string bytes;
  AppendVarints({kFormat, secondaries.size()}, bytes);
  for (const ServerId& server : secondaries) {
    AppendSized(server.name, bytes);
    AppendSized(server.address, bytes);
  }
  return bytes;
}

absl::StatusOr<std::vector<ServerId>> DecodeSecondaries(
    absl::string_view bytes) {
  ByteReader reader(bytes);
  STOA_RETURN_IF_ERROR(
      ReadFormatVersion(reader, kFormat, "a region's list of secondaries"));
  std::vector<ServerId> secondaries(reader.Count());
  for (ServerId& server : secondaries) {
    server = {std::string(reader.Sized()), std::string(reader.Sized())};
  }
  if (!reader.ok()) return Unreadable("a region's list of secondaries");
  return secondaries;
}

std::string RecordVersion::Encode() const {
  std::string bytes;
  AppendBigEndian<uint64_t>(epoch, bytes);
  AppendBigEndian<uint64_t>(revision, bytes);
  return bytes;
}

absl::StatusOr<RecordVersion> RecordVersion::Decode(absl::string_view bytes) {
  ByteReader reader(bytes);
  const RecordVersion version{reader.BigEndian<uint64_t>(),
                              reader.BigEndian<uint64_t>()};
  if (!reader.ok()) return Unreadable("a region's epoch");
  return version;
}

}  // namespace stoa
