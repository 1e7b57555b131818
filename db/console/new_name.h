#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace stoa::console {

// Whether a folder, a CMake project and a program can all have this name.
absl::Status CheckProjectName(absl::string_view name);

// The namespace of that project, in C++ and in the database: "My-Shop" gives
// "my_shop", and a word that is taken, such as "index", gives "index_app".
std::string NamespaceForProject(absl::string_view name);

}  // namespace stoa::console
