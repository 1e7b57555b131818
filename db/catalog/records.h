#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/coord/coordinator.h"
#include "db/engine/region_schema.h"
#include "db/model/requests.h"

// What meta says of tables and regions, and its stored form.
namespace stoa {

struct TableRecord {
  RegionSchema schema;
  bool enabled = true;

  std::string Encode() const;
  static absl::StatusOr<TableRecord> Decode(absl::string_view bytes);
};

// The writes that a dead owner logged for one region.
struct UnreplayedLog {
  std::string server;
  uint64_t epoch = 0;
};

// Where a region lies, and who serves it.
struct Placement {
  KeyRange range;
  ServerId owner;
  // An owner replays this, flushes, and clears it before it serves. So there is
  // never more than one.
  std::optional<UnreplayedLog> log;

  bool has_owner() const { return !owner.name.empty(); }

  std::string Encode() const;
  static absl::StatusOr<Placement> Decode(absl::string_view bytes);
};

// Orders the states of a region's record. The master raises the epoch, and the
// owner the revision, so a former owner's commits are always too low.
struct RecordVersion {
  uint64_t epoch = 0;
  uint64_t revision = 0;

  // The bytes sort as the versions do.
  std::string Encode() const;
  static absl::StatusOr<RecordVersion> Decode(absl::string_view bytes);
};

struct RegionRecord {
  RegionId id = 0;
  RecordVersion version;
  Placement place;
  std::string manifest;  // For Manifest::Decode.
  // The servers of replicas 1, 2 and so on, with gaps but none at the end. Only
  // the master writes them, and the version does not cover them.
  std::vector<ServerId> secondaries;
};

std::string EncodeSecondaries(const std::vector<ServerId>& secondaries);
absl::StatusOr<std::vector<ServerId>> DecodeSecondaries(
    absl::string_view bytes);

struct TableEntry {
  TableRecord table;
  std::vector<RegionRecord> regions;  // In key order.

  const std::string& name() const { return table.schema.table.name; }
};

}  // namespace stoa
