#include "fsstore/web/selections.h"

#include <utility>

#include "apps/data/guid.h"

namespace stoa::fsstore::web {
namespace {

constexpr size_t kKeptForEachUser = 4;

}  // namespace

std::string Selections::Keep(const std::string& user, std::string selection) {
  std::string id = apps::data::Guid::Random().ToString();
  const absl::MutexLock lock(&mu_);
  std::deque<Kept>& kept = by_user_[user];
  if (kept.size() == kKeptForEachUser) kept.pop_front();
  kept.push_back({id, std::move(selection)});
  return id;
}

absl::StatusOr<std::string> Selections::Find(const std::string& user,
                                             const std::string& id) const {
  const absl::MutexLock lock(&mu_);
  if (const auto found = by_user_.find(user); found != by_user_.end()) {
    for (const Kept& kept : found->second) {
      if (kept.id == id) return kept.selection;
    }
  }
  return absl::NotFoundError(
      "this link has expired; select the files again and download them");
}

}  // namespace stoa::fsstore::web
