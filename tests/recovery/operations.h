#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "tests/recovery/scene.h"

namespace stoa::test {

inline constexpr const char* kFirstShape = "t(f,m)/h/p u(f)/h=4";

// Something that a cluster does in several durable steps.
struct Operation {
  std::string name;
  // Looks up what it needs, and returns the operation itself.
  std::function<std::function<absl::Status()>(Scene&)> prepare;
  // Of all processes together. With fewer, it is not doing its work.
  int least_steps = 0;
  // Scene::Shape afterwards. A crash may leave kFirstShape, but nothing else.
  std::string shape = kFirstShape;
  // What else holds afterwards, if nothing has crashed.
  std::function<bool(Scene&)> has_worked = [](Scene&) { return true; };
  // It may fail when that server does. Otherwise only with the master.
  bool names_a_server = false;
};

inline void PrintTo(const Operation& operation, std::ostream* out) {
  *out << operation.name;
}

std::vector<Operation> AllOperations();

}  // namespace stoa::test
