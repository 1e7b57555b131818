// Counts a visitor's visits: `visits ./data ada`.
#include <cstdint>
#include <iostream>

#include "stoa/database.h"
#include "stoa/status.h"

namespace {

absl::StatusOr<int64_t> CountVisit(const char* address, const char* visitor) {
  STOA_ASSIGN_OR_RETURN(const stoa::Database db, stoa::Open(address));
  const absl::Status created = db.admin().CreateTable({"visits", {{"stats"}}});
  if (!created.ok() && !absl::IsAlreadyExists(created)) return created;
  STOA_ASSIGN_OR_RETURN(const stoa::Table visits, db.OpenTable("visits"));
  return visits.Increment(visitor, "stats", "count", 1);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "Usage: visits ADDRESS VISITOR\n";
    return 2;
  }
  const absl::StatusOr<int64_t> count = CountVisit(argv[1], argv[2]);
  if (!count.ok()) {
    std::cerr << count.status().message() << "\n";
    return 1;
  }
  std::cout << "visit " << *count << "\n";
  return 0;
}
