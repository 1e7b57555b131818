#include "db/base/cork.h"

#include <cstddef>
#include <utility>
#include <vector>

namespace stoa {
namespace {

struct Deferred {
  int corks = 0;
  size_t next = 0;
  std::vector<absl::AnyInvocable<void()>> actions;
};

thread_local Deferred deferred;

}  // namespace

Cork::Cork() { ++deferred.corks; }

Cork::~Cork() {
  if (deferred.corks == 1) Release();
  --deferred.corks;
}

void Cork::Defer(absl::AnyInvocable<void()> action) {
  const Cork cork;
  deferred.actions.push_back(std::move(action));
}

void Cork::Release() {
  Deferred& state = deferred;
  while (state.next < state.actions.size()) {
    absl::AnyInvocable<void()> action = std::move(state.actions[state.next++]);
    // Actions can keep deferring others for ever; drop the spent ones.
    if (state.next * 2 >= state.actions.size()) {
      state.actions.erase(
          state.actions.begin(),
          state.actions.begin() + static_cast<ptrdiff_t>(state.next));
      state.next = 0;
    }
    action();
  }
}

}  // namespace stoa
