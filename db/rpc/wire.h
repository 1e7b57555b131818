#pragma once

#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "absl/strings/str_format.h"
#include "stoa/limits.h"

// The sizes that both ends of a connection agree on.
namespace stoa::rpc {

// A message takes no further call or reply once it is this large, so that none
// waits long behind another.
inline constexpr int64_t kFullMessageBytes = 256 << 10;
// One encoded call: the largest mutation, with room for framing and filters.
inline constexpr int64_t kCallBytes = 2 * limits::kRequestBytes;
// A larger message ends its stream.
inline constexpr int kMessageBytes = kCallBytes + 2 * kFullMessageBytes;

inline absl::Status RequestTooLarge(int64_t bytes) {
  return absl::InvalidArgumentError(
      absl::StrFormat("a request of %d bytes is past the limit of %d bytes",
                      bytes, limits::kRequestBytes));
}

// A message that is used again and again, to spare its allocations. A cleared
// message keeps the largest size of each of its strings, so it is replaced now
// and then.
template <typename Message>
class Reused {
 public:
  Message& operator*() { return *message_; }
  Message* operator->() { return message_.get(); }

  // Clears the message, which held about `bytes`.
  void Recycle(int64_t bytes) {
    bytes_seen_ += bytes;
    if (bytes_seen_ < kReplaceAfterBytes) {
      message_->Clear();
      return;
    }
    message_ = std::make_unique<Message>();
    bytes_seen_ = 0;
  }

 private:
  static constexpr int64_t kReplaceAfterBytes = 2 << 20;

  std::unique_ptr<Message> message_ = std::make_unique<Message>();
  int64_t bytes_seen_ = 0;
};

}  // namespace stoa::rpc
