#include "db/auth/ticket.h"

#include <algorithm>
#include <variant>

#include "absl/strings/str_cat.h"
#include "db/catalog/meta_rows.h"
#include "stoa/status.h"

namespace stoa::auth {
namespace {

Rights RightsFor(const Request& request) {
  const auto* const write = std::get_if<WriteRequest>(&request);
  if (write == nullptr) return Rights::kRead;
  Rights needed = Rights::kWrite;
  for (const RowMutation& row : write->rows) {
    needed = needed | auth::RightsFor(row);
  }
  return needed;
}

// A client locates regions by scanning one table's rows of meta, which show
// some of that table's keys.
absl::Status CheckMetaCall(const User& user, const Request& request) {
  const auto* const scan = std::get_if<ScanRequest>(&request);
  if (scan == nullptr) return CheckIsServer(user);
  // Only the permit that opened a scanner finds it.
  if (!scan->plan) return absl::OkStatus();
  const std::string table = meta::TableOfRows(scan->plan->range);
  return table.empty() ? CheckIsServer(user) : CheckMaySee(user, table);
}

}  // namespace

absl::Status CheckIsServer(const User& user) {
  if (user.name == kServerUser) return absl::OkStatus();
  return absl::PermissionDeniedError(
      "only the cluster's own servers may make this call");
}

absl::Status CheckMaySee(const User& user, absl::string_view table) {
  if (user.RightsOn(table) != Rights::kNone) return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat(
      "user '", user.name, "' has no right on table '", Printable(table), "'"));
}

Rights RightsFor(const RowMutation& mutation) {
  const bool reads =
      !mutation.conditions().empty() ||
      std::ranges::any_of(mutation.edits(), [](const Edit& edit) {
        return edit.kind == Edit::Kind::kIncrement ||
               edit.kind == Edit::Kind::kAppend;
      });
  return reads ? Rights::kRead | Rights::kWrite : Rights::kWrite;
}

absl::Status Ticket::Check(const Call& call, absl::string_view table) const {
  const bool to_meta = PrimaryOf(call.region) == kMetaRegion;
  const bool follows = std::holds_alternative<FollowRequest>(call.request);
  if (has_all_rights_ && !to_meta && !follows) return absl::OkStatus();

  const MutexLock lock(mu_);
  if (!user_.ok()) return user_.status();
  if (follows) return CheckIsServer(*user_);
  if (to_meta) return CheckMetaCall(*user_, call.request);
  if (table != last_table_) {
    last_table_ = std::string(table);
    last_rights_ = user_->RightsOn(table);
  }
  const Rights needed = RightsFor(call.request);
  return (last_rights_ & needed) == needed ? absl::OkStatus()
                                           : user_->Check(needed, table);
}

void Ticket::Update(absl::StatusOr<User> user) {
  const MutexLock lock(mu_);
  user_ = std::move(user);
  last_table_.clear();
  last_rights_ = Rights::kNone;
  lapsed_ = !user_.ok();
  has_all_rights_ =
      user_.ok() && user_->RightsOn(kWholeDatabase) == Rights::kAll;
}

}  // namespace stoa::auth
