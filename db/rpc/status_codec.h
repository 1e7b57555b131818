#pragma once

#include <string>

#include "absl/status/status.h"

// A status as the `code` and `message` fields of a reply. Unlike gRPC's own
// status, these hold any bytes, and any number of them.
namespace stoa::rpc {

template <typename Message>
void EncodeStatus(const absl::Status& status, Message& to) {
  if (status.ok()) return;
  to.set_code(status.raw_code());
  to.set_message(std::string(status.message()));
}

template <typename Message>
absl::Status DecodeStatus(const Message& from) {
  if (from.code() == 0) return absl::OkStatus();
  return {static_cast<absl::StatusCode>(from.code()), from.message()};
}

}  // namespace stoa::rpc
