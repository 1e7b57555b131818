#pragma once

#include <memory>

#include "db/protocol/transport.h"
#include "stoa/database.h"

namespace stoa {

// The public API over a transport, which the handles keep alive.
Database Connect(std::shared_ptr<Transport> transport);

}  // namespace stoa
