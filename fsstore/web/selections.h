#pragma once

#include <deque>
#include <map>
#include <string>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"

namespace stoa::fsstore::web {

// A browser saves a stream only from a link, and a link is too short for many
// names. So the page posts them first, and links to their id. Only each user's
// latest few are kept, in this process. Safe to call from many threads.
class Selections {
 public:
  // Returns the id.
  std::string Keep(const std::string& user, std::string selection);
  absl::StatusOr<std::string> Find(const std::string& user,
                                   const std::string& id) const;

 private:
  struct Kept {
    std::string id;
    std::string selection;
  };

  mutable absl::Mutex mu_;
  std::map<std::string, std::deque<Kept>> by_user_ ABSL_GUARDED_BY(mu_);
};

}  // namespace stoa::fsstore::web
