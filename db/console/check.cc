#include "db/console/check.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "apps/database.h"
#include "apps/output.h"
#include "stoa/status.h"

namespace stoa::console {
namespace {

absl::Status Check(const apps::DatabaseOptions& db) {
  STOA_ASSIGN_OR_RETURN(const Database database,
                        apps::OpenDatabase(db, apps::Access::kRead));
  STOA_ASSIGN_OR_RETURN(const std::vector<std::string> problems,
                        database.admin().Check());
  if (problems.empty()) {
    return apps::Print("Every region is served, and has all of its files.\n");
  }
  for (const std::string& problem : problems) {
    STOA_RETURN_IF_ERROR(apps::Print(problem + "\n"));
  }
  return absl::FailedPreconditionError(
      absl::StrCat("found ", problems.size(),
                   problems.size() == 1 ? " problem" : " problems"));
}

}  // namespace

void AddCheckCommand(apps::Command& program) {
  apps::Command check = program.AddCommand(
      "check", "Says what, if anything, is wrong or offline, and why");
  auto& db = check.Own<apps::DatabaseOptions>();
  db.AddTo(check);
  check.OnRun([&db] { return Check(db); });
}

}  // namespace stoa::console
