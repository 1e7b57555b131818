#include "db/fs/hdfs/block_reader.h"

#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "db/fs/hdfs/transfer.h"
#include "stoa/log.h"

namespace stoa::hdfs {
namespace {

constexpr uint32_t kChecksumsMatched = 6;
// As a size to read: all that the DataNode has acknowledged.
constexpr int64_t kWholeReplica = -1;

// Reads the packets of one replica, up to and with the last.
using Receiver =
    absl::FunctionRef<absl::Status(Socket&, const wire::Checksums&)>;

// One try to read a range from one DataNode.
class ReplicaRead {
 public:
  ReplicaRead(DataNodes& nodes, const wire::DataNode& node,
              const wire::ReadRequest& request, Receiver receive)
      : nodes_(nodes), node_(node), request_(request), receive_(receive) {}

  absl::Status Run() {
    if (std::unique_ptr<Socket> idle = nodes_.TakeIdle(node_)) {
      absl::Status status = RunOn(std::move(idle));
      // Otherwise the connection may just have been closed for being idle.
      if (answered_ || silent_) return Judge(std::move(status));
    }
    auto socket = nodes_.Connect(node_);
    return Judge(socket.ok() ? RunOn(*std::move(socket)) : socket.status());
  }

 private:
  // A node that refuses or garbles one block may well serve the others.
  absl::Status Judge(absl::Status status) {
    if (!status.ok() && (!answered_ || silent_)) nodes_.Avoid(node_, status);
    return status;
  }

  absl::Status RunOn(std::unique_ptr<Socket> socket) {
    socket->set_patience([this](absl::Duration waited) {
      absl::Status status = nodes_.Probe(node_);
      if (status.ok()) status = WaitUpTo(kBusyDiskPatience)(waited);
      silent_ = !status.ok();
      return status;
    });
    STOA_ASSIGN_OR_RETURN(
        const wire::TransferReply reply,
        StartTransfer(*socket, TransferKind::kRead, request_));
    answered_ = true;
    STOA_RETURN_IF_ERROR(RefusalOf(reply));
    STOA_RETURN_IF_ERROR(receive_(*socket, reply.reading().checksums()));
    wire::TransferReply receipt;
    receipt.set_error(kChecksumsMatched);
    if (WriteSized(*socket, receipt).ok()) nodes_.PutIdle(std::move(socket));
    return absl::OkStatus();
  }

  DataNodes& nodes_;
  const wire::DataNode& node_;
  const wire::ReadRequest& request_;
  const Receiver receive_;
  bool answered_ = false;
  bool silent_ = false;
};

// The NameNode then has them replaced with copies of a sound one.
void ReportDamage(NameNode& name_node, const wire::LocatedBlock& block,
                  const std::vector<int>& damaged) {
  wire::DamageReport report;
  wire::LocatedBlock& bad = *report.add_blocks();
  *bad.mutable_block() = block.block();
  bad.set_offset(block.offset());
  bad.set_corrupt(false);
  bad.set_token(block.token());
  for (const int index : damaged) {
    Log(LogLevel::kWarning, "DataNode %s has a damaged replica of blk_%d",
        NameOf(block.nodes(index)), block.block().id());
    *bad.add_nodes() = block.nodes(index);
    if (index < block.storage_ids_size()) {
      bad.add_storage_ids(block.storage_ids(index));
    }
  }
  // If this fails, the next reader or the DataNode's own scan reports it.
  name_node.Call("reportBadBlocks", report, kNoPatience).IgnoreError();
}

absl::Status ReadBestReplica(Cluster& cluster, const wire::LocatedBlock& block,
                             int64_t offset, int64_t size, Receiver receive) {
  wire::ReadRequest request;
  *request.mutable_transfer() = TransferOf(block, cluster.name_node.client());
  request.set_offset(offset);
  request.set_size(size);
  std::vector<int> damaged;
  std::vector<std::string> failures;
  for (const int index : cluster.data_nodes.BestFirst(block)) {
    const wire::DataNode& node = block.nodes(index);
    absl::Status status =
        ReplicaRead(cluster.data_nodes, node, request, receive).Run();
    if (status.ok()) {
      // Only now is it sure that the fault is not this host's own.
      if (!damaged.empty()) ReportDamage(cluster.name_node, block, damaged);
      return status;
    }
    if (absl::IsDataLoss(status)) damaged.push_back(index);
    failures.push_back(absl::StrCat(NameOf(node), ": ", status.message()));
  }
  const bool all_damaged =
      !damaged.empty() && damaged.size() == failures.size();
  return {
      all_damaged ? absl::StatusCode::kDataLoss
                  : absl::StatusCode::kUnavailable,
      absl::StrFormat("no DataNode can serve blk_%d (%s)", block.block().id(),
                      failures.empty() ? "none is known to have it"
                                       : absl::StrJoin(failures, "; "))};
}

}  // namespace

absl::Status ReadBlock(Cluster& cluster, const wire::LocatedBlock& block,
                       int64_t offset, absl::Span<char> out) {
  // The packets hold whole chunks, so they start early and end late.
  const auto receive = [&](Socket& socket,
                           const wire::Checksums& checksums) -> absl::Status {
    for (int64_t done = 0;;) {
      STOA_ASSIGN_OR_RETURN(const Packet packet, ReadPacket(socket, checksums));
      if (done == std::ssize(out)) {
        return packet.last ? absl::OkStatus() : GarbledError();
      }
      if (packet.last)
        return absl::UnavailableError("the replica is too short");
      const int64_t skip = offset + done - packet.offset;
      if (skip < 0 || skip >= std::ssize(packet.data)) return GarbledError();
      done += packet.data.copy(out.data() + done, out.size() - done, skip);
    }
  };
  return ReadBestReplica(cluster, block, offset, out.size(), receive);
}

// DataNodes have a call for this, but with block tokens it needs SASL.
absl::StatusOr<int64_t> MeasureBlock(Cluster& cluster,
                                     const wire::LocatedBlock& block) {
  int64_t size = 0;
  const auto receive = [&](Socket& socket,
                           const wire::Checksums& checksums) -> absl::Status {
    for (size = 0;;) {
      STOA_ASSIGN_OR_RETURN(const Packet packet, ReadPacket(socket, checksums));
      if (packet.last) return absl::OkStatus();
      size += packet.data.size();
    }
  };
  const absl::Status status =
      ReadBestReplica(cluster, block, 0, kWholeReplica, receive);
  // If a node lacks it, nothing has passed through all of them.
  if (block.block().size() == 0 &&
      absl::StrContains(status.message(), "ReplicaNotFoundException")) {
    return 0;
  }
  STOA_RETURN_IF_ERROR(status);
  return size;
}

}  // namespace stoa::hdfs
