#include "apps/http/internal/reply.h"

#include <microhttpd.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <utility>

#include "absl/strings/match.h"
#include "stoa/bytes.h"
#include "stoa/log.h"

namespace stoa::apps::http {
namespace {

constexpr size_t kBlockBytes = 256 << 10;

// A body on its way out. libmicrohttpd owns it.
class OutgoingBody {
 public:
  OutgoingBody(MHD_Connection* connection, Response& response)
      : connection_(connection),
        source_(std::move(response.stream)),
        length_known_(response.stream_bytes.has_value()) {}

  static ssize_t Read(void* body, uint64_t /*offset*/, char* to, size_t room) {
    return static_cast<OutgoingBody*>(body)->Read(to, room);
  }
  static void Destroy(void* body) { delete static_cast<OutgoingBody*>(body); }

 private:
  ssize_t Read(char* to, size_t room) {
    if (sent_ == piece_.size()) {
      absl::StatusOr<std::string> next = Next();
      RestartIdleTimeout(connection_);
      if (next.ok() && next->empty()) {
        if (!length_known_) return MHD_CONTENT_READER_END_OF_STREAM;
        next = absl::InternalError("the body is shorter than was announced");
      }
      if (!next.ok()) {
        Log(LogLevel::kWarning, "broke off an HTTP response: %s",
            Printable(next.status().message()));
        return MHD_CONTENT_READER_END_WITH_ERROR;
      }
      piece_ = *std::move(next);
      sent_ = 0;
    }
    const size_t count = piece_.copy(to, room, sent_);
    sent_ += count;
    return static_cast<ssize_t>(count);
  }

  absl::StatusOr<std::string> Next() try {
    return source_ ? source_() : "";
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }

  MHD_Connection* const connection_;
  BodySource source_;
  const bool length_known_;
  std::string piece_;
  size_t sent_ = 0;
};

MHD_Response* NewReply(MHD_Connection* connection, Response& response) {
  if (response.stream || response.stream_bytes) {
    const uint64_t size = response.stream_bytes.value_or(MHD_SIZE_UNKNOWN);
    return MHD_create_response_from_callback(
        size, std::clamp<uint64_t>(size, 1, kBlockBytes), OutgoingBody::Read,
        new OutgoingBody(connection, response), OutgoingBody::Destroy);
  }
  auto* const body = new std::string(std::move(response.body));
  return MHD_create_response_from_buffer_with_free_callback_cls(
      body->size(), body->data(),
      [](void* text) { delete static_cast<std::string*>(text); }, body);
}

}  // namespace

bool QueueReply(MHD_Connection* connection, Response response) {
  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> reply(
      NewReply(connection, response), MHD_destroy_response);
  if (reply == nullptr) return false;
  for (const auto& [name, value] : response.headers) {
    if (value.empty() || absl::EqualsIgnoreCase(name, "content-length")) {
      continue;
    }
    // It refuses a line break, so no text can add a header of its own.
    if (MHD_add_response_header(reply.get(), name.c_str(), value.c_str()) ==
        MHD_NO) {
      Log(LogLevel::kWarning, "an HTTP response has an unfit header %s",
          Printable(name));
      return QueueReply(connection, Response::Error(absl::InternalError(
                                        "the response has an unfit header")));
    }
  }
  return MHD_queue_response(connection, response.status, reply.get()) ==
         MHD_YES;
}

void RestartIdleTimeout(MHD_Connection* connection) {
  const unsigned seconds =
      MHD_get_connection_info(connection,
                              MHD_CONNECTION_INFO_CONNECTION_TIMEOUT)
          ->connection_timeout;
  MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
  MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, seconds);
}

}  // namespace stoa::apps::http
