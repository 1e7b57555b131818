#pragma once

#include <memory>

#include "stoa/admin.h"
#include "stoa/rights.h"

namespace stoa::auth {

// Passes on to `admin` the calls that the user has the rights for, and leaves
// out of lists what the user has no right on.
std::unique_ptr<Admin> GuardAdmin(Admin& admin, User user);

}  // namespace stoa::auth
