#pragma once

#include <grpcpp/support/byte_buffer.h>
#include <grpcpp/support/slice.h>

#include <string>

#include "stoa/v1/calls.pb.h"

// Puts a ReplyBatch on the wire without copying a large reply's cells.
namespace stoa::rpc {

// The slice and its parts own the bytes.
grpc::Slice ToSlice(std::string bytes);

// Unless `last_cells` is empty, it becomes the cells of the batch's last reply,
// which must have none. That reply is taken out of the batch.
grpc::ByteBuffer ToMessage(v1::ReplyBatch& batch, grpc::Slice last_cells = {});

}  // namespace stoa::rpc
