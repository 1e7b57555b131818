#include "db/fs/hdfs/transfer.h"

#include <isa-l/crc.h>

#include "absl/strings/str_format.h"
#include "db/base/coding.h"
#include "db/base/crc32c.h"
#include "db/fs/hdfs/config.h"
#include "stoa/status.h"

namespace stoa::hdfs {
namespace {

constexpr uint16_t kVersion = 28;
constexpr size_t kMaxPacketBytes = 16 << 20;
// A packet starts with two sizes: that of this field, the checksums and the
// data, and that of the header, which comes between.
using BodySize = uint32_t;
using HeaderSize = uint16_t;

uint32_t Checksum(wire::Checksums::Kind kind, absl::string_view chunk) {
  if (kind == wire::Checksums::CRC32C) return Crc32c(chunk);
  return crc32_gzip_refl(0, reinterpret_cast<const uint8_t*>(chunk.data()),
                         chunk.size());
}

absl::Status Verify(const Packet& packet, absl::string_view sums,
                    const wire::Checksums& checksums) {
  if (checksums.kind() == wire::Checksums::NONE) return absl::OkStatus();
  const size_t step = checksums.chunk_bytes();
  ByteReader stored(sums);
  for (size_t at = 0; at < packet.data.size(); at += step) {
    const auto sum = stored.BigEndian<uint32_t>();
    if (!stored.ok()) return GarbledError();
    if (sum != Checksum(checksums.kind(), packet.data.substr(at, step))) {
      return absl::DataLossError(absl::StrFormat(
          "the replica fails its checksum at offset %d", packet.offset + at));
    }
  }
  return absl::OkStatus();
}

}  // namespace

wire::Transfer TransferOf(const wire::LocatedBlock& block,
                          const std::string& client) {
  wire::Transfer transfer;
  *transfer.mutable_target()->mutable_block() = block.block();
  transfer.mutable_target()->set_token(block.token());
  transfer.set_client(client);
  return transfer;
}

absl::StatusOr<wire::TransferReply> StartTransfer(Socket& socket,
                                                  TransferKind kind,
                                                  const Message& request) {
  std::string bytes;
  AppendBigEndian<uint16_t>(kVersion, bytes);
  bytes += static_cast<char>(kind);
  AppendSized(request.SerializeAsString(), bytes);
  STOA_RETURN_IF_ERROR(socket.Write(bytes));
  wire::TransferReply reply;
  STOA_RETURN_IF_ERROR(ReadSized(socket, reply));
  if (!reply.has_error()) return GarbledError();
  return reply;
}

absl::Status RefusalOf(const wire::TransferReply& reply) {
  if (reply.error() == 0) return absl::OkStatus();
  return absl::UnavailableError(absl::StrFormat(
      "refused with status %d%s%s", reply.error(),
      reply.message().empty() ? "" : ": ", Printable(reply.message())));
}

absl::Status WriteSized(Socket& socket, const Message& message) {
  std::string bytes;
  AppendSized(message.SerializeAsString(), bytes);
  return socket.Write(bytes);
}

absl::Status ReadSized(Socket& socket, Message& message) {
  constexpr size_t kMaxVarintBytes = 3;
  std::string varint;
  do {
    if (varint.size() == kMaxVarintBytes) return GarbledError();
    STOA_ASSIGN_OR_RETURN(const absl::string_view byte, socket.Read(1));
    varint += byte[0];
  } while ((varint.back() & 0x80) != 0);
  STOA_ASSIGN_OR_RETURN(const absl::string_view bytes,
                        socket.Read(ByteReader(varint).Varint()));
  return message.ParseFromArray(bytes.data(), bytes.size()) ? absl::OkStatus()
                                                            : GarbledError();
}

absl::Status WritePacket(Socket& socket, wire::PacketHeader header,
                         absl::string_view data) {
  header.set_size(data.size());
  const size_t chunks = (data.size() + kChunkBytes - 1) / kChunkBytes;
  std::string head;
  AppendBigEndian<BodySize>(
      sizeof(BodySize) + chunks * sizeof(uint32_t) + data.size(), head);
  AppendBigEndian<HeaderSize>(header.ByteSizeLong(), head);
  header.AppendToString(&head);
  for (size_t at = 0; at < data.size(); at += kChunkBytes) {
    AppendBigEndian<uint32_t>(Crc32c(data.substr(at, kChunkBytes)), head);
  }
  return socket.Write(head, data);
}

absl::StatusOr<Packet> ReadPacket(Socket& socket,
                                  const wire::Checksums& checksums) {
  STOA_ASSIGN_OR_RETURN(absl::string_view bytes,
                        socket.Read(sizeof(BodySize) + sizeof(HeaderSize)));
  ByteReader sizes(bytes);
  const size_t body_size = sizes.BigEndian<BodySize>() - sizeof(BodySize);
  const int header_size = sizes.BigEndian<HeaderSize>();
  if (body_size > kMaxPacketBytes) return GarbledError();
  STOA_ASSIGN_OR_RETURN(bytes, socket.Read(header_size + body_size));
  wire::PacketHeader header;
  if (!header.ParseFromArray(bytes.data(), header_size) ||
      static_cast<size_t>(header.size()) > body_size || header.offset() < 0 ||
      !checksums.has_kind() || checksums.chunk_bytes() == 0) {
    return GarbledError();
  }
  const size_t sums_size = body_size - header.size();
  const Packet packet = {header.offset(), header.last(),
                         bytes.substr(header_size + sums_size)};
  STOA_RETURN_IF_ERROR(
      Verify(packet, bytes.substr(header_size, sums_size), checksums));
  return packet;
}

}  // namespace stoa::hdfs
