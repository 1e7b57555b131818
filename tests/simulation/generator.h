#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "db/base/clock.h"
#include "db/engine/tuning.h"
#include "tests/simulation/model.h"
#include "tests/simulation/random.h"

namespace stoa::simulation {

// No history writes to this column.
inline constexpr char kUnusedQualifier[] = "unused";
// Most values in this column are counters.
inline constexpr char kCounterQualifier[] = "n";

// Makes random requests. Keys and timestamps come from small sets, so that they
// collide. Each seed also leaves out some features, since a history in which
// everything happens keeps wiping out the states that a bug needs.
class Generator {
 public:
  Generator(Random& random, const Clock& clock);

  Random& random() { return random_; }

  std::string RowKey() { return random_.From(rows_); }
  // A row key or something near one.
  std::string Bound();
  std::string Qualifier() { return random_.From(qualifiers_); }
  std::string Family(const ModelTable& table);
  std::string Value();
  CompareOp Operator();
  // One of the table's puts, or of the row's; if there is none, a new one.
  Put SomePut(const ModelTable& table, const std::string& row);
  Put SomePut(const ModelTable& table) { return SomePut(table, RowKey()); }

  Tuning NewTuning();
  TableSchema NewTable(std::string name);
  FamilySchema NewFamily(std::string name);
  std::set<std::string> SplitKeys();
  // A family of this name is in some tables.
  std::string FamilyName() { return random_.Pick({"f", "ff", "g", "h"}); }
  Durability NewDurability();

  Write NewWrite(const ModelTable& table, const std::string& row);
  // With neither a range nor a filter.
  Query NewGet(const ModelTable& table);
  // With no filter.
  Query NewScan(const ModelTable& table);

 private:
  std::string NewKey();
  Timestamp NewTimestamp();
  Edit NewEdit(const ModelTable& table, const std::string& row);
  void AddCondition(const ModelTable& table, Write& write);

  Random& random_;
  const Clock& clock_;

  std::vector<std::string> rows_;
  std::vector<std::string> qualifiers_;
  std::vector<Edit::Kind> kinds_;
  std::vector<Durability> durabilities_;
  bool family_ttls_;
  bool cell_ttls_;
  int values_made_ = 0;
};

}  // namespace stoa::simulation
