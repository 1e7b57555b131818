#pragma once

// What the database must hold and, where a failure leaves that open, what else
// it may hold.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "stoa/admin.h"
#include "tests/simulation/rules.h"

namespace stoa::simulation {

struct Query {
  ScanSpec spec;
  Sieve sieve;  // The meaning of spec.filter.
};

// What is known of a write that may have changed a row.
struct Fate {
  bool acknowledged = true;
  Durability durability = Durability::kFsyncWal;
};

struct ModelRow {
  void Record(const std::vector<Effect>& effects, Fate fate);

  Puts puts;
  // Set while the outcome of the row's last write is unknown.
  std::optional<Puts> if_not_landed;
  // What else a crash may leave, by losing writes of a weaker durability.
  std::set<Puts> if_crashed;
  // Of every write that may have landed, in order.
  std::vector<Effect> history;
};

struct ModelRegion {
  Timestamp last_stamp = 0;
  // Set if the region may not have that stamp, or may lose it, since no durable
  // change bears it: the row of the write that asked for it.
  std::optional<std::string> unsure_row;
};

// The lowest row key at or after a region's start.
std::string FirstRowFrom(const std::string& start);

// What the model knows of a table's regions.
enum class Layout : uint8_t {
  kKnown,
  kUnknown,   // They may have been split, or else merged, since the last write.
  kChanging,  // They change among the writes, while the clock stands still.
};

struct ModelTable {
  ModelTable(TableSchema table, const std::set<std::string>& split_keys);

  ModelRegion& RegionOf(const std::string& row);
  absl::StatusOr<Results> Read(const Query& query, int64_t now_ms) const;
  bool InDoubt() const;
  bool AtRisk() const;

  void Alter(const TableChange& change);
  void Truncate();
  // Each new region takes over the latest stamp of the old ones in its range.
  void Reshape(const std::set<std::string>& starts);
  // No crash can lose what has been acknowledged so far.
  void MarkDurable();

  TableSchema schema;
  bool enabled = true;
  std::map<std::string, ModelRegion> regions;  // By start key.
  Layout layout = Layout::kKnown;
  std::map<std::string, ModelRow> rows;
  // The operating system has every acknowledged write.
  bool survives_kill = true;
  // A truncation has failed. Reading may not tell whether it took effect.
  bool truncating = false;
};

struct Model {
  std::set<std::string> namespaces;  // Those that the history has made.
  std::map<std::string, ModelTable> tables;
};

}  // namespace stoa::simulation
