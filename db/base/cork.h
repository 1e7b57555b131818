#pragma once

#include "absl/functional/any_invocable.h"

namespace stoa {

// Batching without timers. A thread that is about to make many calls, or finish
// many, holds a Cork; whoever would send a message or start a log write after
// each one defers that instead, and it happens once, for all of them.
//
// Corks nest, and belong to their thread. Never wait, under a Cork, for work
// that this thread may have deferred: call Release first.
class Cork {
 public:
  Cork();
  // The outermost one runs the deferred actions.
  ~Cork();
  Cork(const Cork&) = delete;
  Cork& operator=(const Cork&) = delete;

  // Runs `action` when this thread's outermost Cork ends, or now if it holds
  // none. Actions run in order and under a Cork, so they never recurse.
  static void Defer(absl::AnyInvocable<void()> action);

  // Runs what this thread has deferred so far.
  static void Release();
};

}  // namespace stoa
