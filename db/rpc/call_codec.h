#pragma once

#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "db/protocol/data_service.h"
#include "db/rpc/model_codec.h"
#include "stoa/v1/calls.pb.h"

// The messages of calls.proto, to and from db/protocol.
namespace stoa::rpc {

// Returns the bytes that the call takes. One that is too large or has a bad
// filter is INVALID_ARGUMENT, and leaves the batch as it was.
absl::StatusOr<int64_t> AddCall(const Call& call, uint64_t id,
                                v1::CallBatch& batch);

int CallCount(const v1::CallBatch& batch);

struct Envelope {
  uint64_t id = 0;
  int64_t bytes = 0;  // Of the encoded call.
};

// Moves the call at `index` out of the batch, after those before it. Fills
// `envelope` even if it fails.
absl::Status TakeCall(v1::CallBatch& batch, int index, FilterCache& filters,
                      Envelope& envelope, Call& call);

// All but the id and the cells, which may travel in pieces.
void EncodeReply(const Call& call, v1::Reply& to);
// The same. The reply has its cells already, and they are checked.
absl::Status DecodeReply(const v1::Reply& from, Call& call);

}  // namespace stoa::rpc
