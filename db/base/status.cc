#include "stoa/status.h"

#include "absl/base/config.h"
#include "absl/strings/str_cat.h"

namespace stoa {

absl::Status WithContext(const absl::Status& status,
                         absl::string_view context) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(context, ": ", status.message())};
}

}  // namespace stoa

// This Abseil drops a Status's reference inside its prebuilt library, where
// ThreadSanitizer cannot see the ordering, so every error that two threads have
// shared would look like a race. A definition here takes precedence.
#if defined(ABSL_HAVE_THREAD_SANITIZER) && ABSL_LTS_RELEASE_VERSION == 20220623
void absl::Status::UnrefNonInlined(uintptr_t rep) {
  auto* const shared = RepToPointer(rep);
  if (shared->ref.fetch_sub(1, std::memory_order_acq_rel) == 1) delete shared;
}
#endif
