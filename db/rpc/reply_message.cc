#include "db/rpc/reply_message.h"

#include <grpc/slice.h>

#include <array>
#include <utility>

#include "db/base/coding.h"

namespace stoa::rpc {
namespace {

// What Protobuf puts in front of a field of bytes, or of a message.
void AppendFieldHead(int number, size_t bytes, std::string& to) {
  constexpr uint64_t kLengthDelimited = 2;
  AppendVarints({static_cast<uint64_t>(number) << 3 | kLengthDelimited, bytes},
                to);
}

}  // namespace

grpc::Slice ToSlice(std::string bytes) {
  auto* const owned = new std::string(std::move(bytes));
  return {owned->data(), owned->size(),
          [](void* unused) { delete static_cast<std::string*>(unused); },
          owned};
}

grpc::ByteBuffer ToMessage(v1::ReplyBatch& batch, grpc::Slice last_cells) {
  if (last_cells.size() == 0) {
    grpc_slice bytes = grpc_slice_malloc(batch.ByteSizeLong());
    batch.SerializeWithCachedSizesToArray(GRPC_SLICE_START_PTR(bytes));
    const grpc::Slice slice(bytes, grpc::Slice::STEAL_REF);
    return {&slice, 1};
  }
  // Fields may come in any order, so the cells can end the message.
  std::string last = batch.replies().rbegin()->SerializeAsString();
  AppendFieldHead(v1::Reply::kCellsFieldNumber, last_cells.size(), last);
  batch.mutable_replies()->RemoveLast();
  std::string head = batch.SerializeAsString();
  AppendFieldHead(v1::ReplyBatch::kRepliesFieldNumber,
                  last.size() + last_cells.size(), head);
  head += last;
  const std::array slices = {ToSlice(std::move(head)), std::move(last_cells)};
  return {slices.data(), slices.size()};
}

}  // namespace stoa::rpc
