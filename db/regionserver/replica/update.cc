#include "db/regionserver/replica/update.h"

#include "db/base/coding.h"

namespace stoa {
namespace {

constexpr uint64_t kFormat = 1;

}  // namespace

std::string ReplicaUpdate::Encode() const {
  std::string bytes;
  AppendVarints({kFormat, epoch, visible}, bytes);
  AppendVarint(absl::ToInt64Microseconds(held), bytes);
  AppendVarint(files_version, bytes);
  AppendSized(table, bytes);
  AppendSized(manifest, bytes);
  AppendVarint(writes.size(), bytes);
  for (const absl::string_view write : writes) AppendSized(write, bytes);
  return bytes;
}

absl::StatusOr<ReplicaUpdate> ReplicaUpdate::Decode(absl::string_view bytes) {
  ByteReader reader(bytes);
  if (reader.Varint() != kFormat) reader.Fail();
  ReplicaUpdate update{.epoch = reader.Varint(),
                       .visible = reader.Varint(),
                       .held = absl::Microseconds(reader.Varint<int64_t>()),
                       .files_version = reader.Varint(),
                       .table = reader.Sized(),
                       .manifest = reader.Sized()};
  update.writes.resize(reader.Count());
  for (absl::string_view& write : update.writes) write = reader.Sized();
  if (!reader.ok()) {
    return absl::InternalError("the primary's update cannot be read");
  }
  return update;
}

}  // namespace stoa
