#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "db/fs/hdfs/rpc_client.h"
#include "db/fs/hdfs/socket.h"

// The framing of the protocol in which blocks are read and written.
namespace stoa::hdfs {

enum class TransferKind : uint8_t { kWrite = 80, kRead = 81 };

wire::Transfer TransferOf(const wire::LocatedBlock& block,
                          const std::string& client);

// Sends the request. A refusal is in the reply, not in the status.
absl::StatusOr<wire::TransferReply> StartTransfer(Socket& socket,
                                                  TransferKind kind,
                                                  const Message& request);
absl::Status RefusalOf(const wire::TransferReply& reply);

// Messages that follow their size.
absl::Status WriteSized(Socket& socket, const Message& message);
absl::Status ReadSized(Socket& socket, Message& message);

// `data` starts at a multiple of kChunkBytes in its block.
absl::Status WritePacket(Socket& socket, wire::PacketHeader header,
                         absl::string_view data);

struct Packet {
  int64_t offset = 0;
  bool last = false;
  absl::string_view data;  // Valid until the socket's next read.
};

// DATA_LOSS if a checksum does not match.
absl::StatusOr<Packet> ReadPacket(Socket& socket,
                                  const wire::Checksums& checksums);

}  // namespace stoa::hdfs
