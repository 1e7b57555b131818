#pragma once

#include "apps/http/message.h"

struct MHD_Connection;

namespace stoa::apps::http {

// Hands the response to libmicrohttpd. If that fails, hang up.
[[nodiscard]] bool QueueReply(MHD_Connection* connection, Response response);

// Starts the connection's idle timeout afresh, after a call that may have
// blocked for longer than that.
void RestartIdleTimeout(MHD_Connection* connection);

}  // namespace stoa::apps::http
