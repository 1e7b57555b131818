#include "db/fs/hdfs/pipeline.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "db/fs/hdfs/transfer.h"
#include "stoa/status.h"

namespace stoa::hdfs {
namespace {

constexpr uint32_t kNewBlockStage = 6;
constexpr size_t kPacketBytes = 256 * kChunkBytes;
constexpr int64_t kMaxUnackedPackets = 64;
// Otherwise one sync would hand the disks a whole block, and the syncs of logs
// would queue behind it.
constexpr int64_t kMaxUnsyncedBytes = 8 << 20;

}  // namespace

Pipeline::Pipeline(DataNodes& nodes, Heartbeats& heartbeats,
                   wire::LocatedBlock block)
    : nodes_(nodes), heartbeats_(heartbeats), block_(std::move(block)) {
  block_.mutable_block()->set_size(0);
  const MutexLock lock(heartbeats_.mu_);
  heartbeats_.pipelines_.insert(this);
}

Pipeline::~Pipeline() {
  const MutexLock lock(heartbeats_.mu_);
  heartbeats_.pipelines_.erase(this);
}

absl::Status Pipeline::Connect(const std::string& client, int64_t capacity) {
  wire::WriteRequest request;
  *request.mutable_transfer() = TransferOf(block_, client);
  request.mutable_transfer()->mutable_target()->mutable_block()->set_size(
      capacity);
  request.mutable_further_nodes()->Add(block_.nodes().begin() + 1,
                                       block_.nodes().end());
  if (const auto& types = block_.storage_types(); !types.empty()) {
    request.set_storage_type(types[0]);
    request.mutable_further_storage_types()->Add(types.begin() + 1,
                                                 types.end());
  }
  request.set_stage(kNewBlockStage);
  request.set_node_count(block_.nodes_size());
  request.set_min_size(0);
  request.set_max_size(0);
  request.set_new_generation(0);
  request.mutable_checksums()->set_kind(wire::Checksums::CRC32C);
  request.mutable_checksums()->set_chunk_bytes(kChunkBytes);
  const MutexLock lock(mu_);
  return Record(Handshake(request));
}

absl::Status Pipeline::Handshake(const wire::WriteRequest& request) {
  STOA_ASSIGN_OR_RETURN(socket_, nodes_.Connect(block_.nodes(0)));
  socket_->set_patience([this](absl::Duration waited) {
    STOA_RETURN_IF_ERROR(ProbeNodes());
    return WaitUpTo(kBusyDiskPatience)(waited);
  });
  STOA_ASSIGN_OR_RETURN(const wire::TransferReply reply,
                        StartTransfer(*socket_, TransferKind::kWrite, request));
  for (int index = 0; index < block_.nodes_size(); ++index) {
    if (reply.failed_node() == NameOf(block_.nodes(index))) culprit_ = index;
  }
  return RefusalOf(reply);
}

absl::Status Pipeline::Append(absl::string_view bytes) {
  const MutexLock lock(mu_);
  STOA_RETURN_IF_ERROR(status_);
  block_.mutable_block()->set_size(block().size() + bytes.size());
  while (!bytes.empty()) {
    const auto part = bytes.substr(0, kPacketBytes - buffer_.size());
    buffer_.append(part.data(), part.size());
    bytes.remove_prefix(part.size());
    if (buffer_.size() < kPacketBytes) break;
    const bool sync = sent_bytes_ - synced_bytes_ >= kMaxUnsyncedBytes;
    STOA_RETURN_IF_ERROR(
        Record(SendBuffer(sync ? Demand::kSync : Demand::kNone)));
  }
  return absl::OkStatus();
}

absl::Status Pipeline::Flush() { return Settle(Demand::kNone); }
absl::Status Pipeline::Sync() { return Settle(Demand::kSync); }
absl::Status Pipeline::Finish() { return Settle(Demand::kFinish); }

absl::Status Pipeline::Settle(Demand demand) {
  const MutexLock lock(mu_);
  STOA_RETURN_IF_ERROR(status_);
  if (sent_bytes_ < block().size()) {
    STOA_RETURN_IF_ERROR(Record(SendBuffer(Demand::kNone)));
  }
  if (demand != Demand::kNone) {
    STOA_RETURN_IF_ERROR(Record(Send(sent_bytes_, "", demand)));
  }
  while (acked_packets_ < sent_packets_) {
    STOA_RETURN_IF_ERROR(Record(ReadAck()));
  }
  if (demand == Demand::kFinish) socket_.reset();
  return absl::OkStatus();
}

absl::Status Pipeline::SendBuffer(Demand demand) {
  const int64_t offset = sent_bytes_ - sent_bytes_ % kChunkBytes;
  STOA_RETURN_IF_ERROR(Send(offset, buffer_, demand));
  // A partial chunk is sent again as it grows, with its new checksum.
  buffer_.erase(0, buffer_.size() - buffer_.size() % kChunkBytes);
  return absl::OkStatus();
}

absl::Status Pipeline::Send(int64_t offset, absl::string_view data,
                            Demand demand) {
  if (sent_packets_ - acked_packets_ == kMaxUnackedPackets) {
    STOA_RETURN_IF_ERROR(ReadAck());
  }
  wire::PacketHeader header;
  header.set_offset(offset);
  header.set_number(sent_packets_++);
  header.set_last(demand == Demand::kFinish);
  header.set_sync(demand != Demand::kNone);
  idle_ = false;
  sent_bytes_ = offset + data.size();
  if (header.sync()) synced_bytes_ = sent_bytes_;
  return WritePacket(*socket_, std::move(header), data);
}

absl::Status Pipeline::ReadAck() {
  wire::PacketAck ack;
  STOA_RETURN_IF_ERROR(ReadSized(*socket_, ack));
  if (ack.errors_size() > block_.nodes_size()) return GarbledError();
  // A node fails with any that comes after it.
  for (int index = ack.errors_size() - 1; index >= 0; --index) {
    if (ack.errors(index) == 0) continue;
    culprit_ = index;
    return absl::UnavailableError(
        absl::StrFormat("a write failed with status %d", ack.errors(index)));
  }
  if (ack.number() != acked_packets_++ ||
      ack.errors_size() != block_.nodes_size()) {
    return GarbledError();
  }
  return absl::OkStatus();
}

absl::Status Pipeline::Record(const absl::Status& status) {
  if (status.ok()) [[likely]] {
    return status;
  }
  socket_.reset();
  status_ = status;
  return status_;
}

absl::Status Pipeline::ProbeNodes() {
  for (int index = 0; index < block_.nodes_size(); ++index) {
    if (absl::Status status = nodes_.Probe(block_.nodes(index)); !status.ok()) {
      culprit_ = index;
      return status;
    }
  }
  return absl::OkStatus();
}

absl::Status Pipeline::Blame() {
  const MutexLock lock(mu_);
  if (status_.ok()) return status_;
  // The first node may have hung up because of another.
  if (!culprit_) ProbeNodes().IgnoreError();
  const wire::DataNode& node = block_.nodes(culprit_.value_or(0));
  nodes_.Avoid(node, status_);
  return WithContext(status_, "DataNode " + NameOf(node));
}

void Pipeline::Beat() {
  if (!mu_.TryLock()) return;
  while (socket_ != nullptr && socket_->HasInput()) {
    Record(ReadAck()).IgnoreError();
  }
  // With nothing in flight, the send cannot block.
  if (std::exchange(idle_, true) && socket_ != nullptr &&
      acked_packets_ == sent_packets_) {
    Record(Send(sent_bytes_, "", Demand::kNone)).IgnoreError();
  }
  mu_.Unlock();
}

Heartbeats::Heartbeats()
    : task_("hdfs-beats", absl::Seconds(1), [this] {
        const MutexLock lock(mu_);
        for (Pipeline* pipeline : pipelines_) pipeline->Beat();
      }) {}

}  // namespace stoa::hdfs
