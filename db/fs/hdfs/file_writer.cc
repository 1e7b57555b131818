#include "db/fs/hdfs/file_writer.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "db/base/clock.h"
#include "db/base/retries.h"
#include "db/fs/file_errors.h"

namespace stoa::hdfs {
namespace {

constexpr uint32_t kCreateNew = 0x01;
// Even in an erasure-coded folder, whose files cannot be synced.
constexpr uint32_t kReplicate = 0x80;
// After this a destructor leaves the closing to the background.
constexpr absl::Duration kDestructorPatience = absl::Seconds(2);
// Longer than a DataNode that is back stays avoided.
constexpr absl::Duration kFirstThinLogLife = absl::Seconds(15);
constexpr int kMostDoublings = 8;

bool IsLeaseLost(const absl::Status& status) {
  return IsException(status,
                     {"LeaseExpiredException", "FileNotFoundException"});
}

class FileWriter final : public WritableFile {
 public:
  FileWriter(std::shared_ptr<Cluster> cluster, const std::string& path,
             uint64_t file_id, FileUse use)
      : cluster_(std::move(cluster)),
        path_(path),
        name_(cluster_->Url(path)),
        file_id_(file_id),
        is_log_(use == FileUse::kLog) {
    cluster_->leases.Opened();
  }

  ~FileWriter() override {
    if (status_.ok() && !closed_) {
      Record(Close(kDestructorPatience), "close").IgnoreError();
    }
  }

  const std::string& name() const override { return name_; }

  absl::Status Append(absl::string_view bytes) override {
    STOA_RETURN_IF_ERROR(status_);
    if (closed_) {
      return cluster_->Explain(
          absl::FailedPreconditionError("its sync has completed it"), "write",
          path_);
    }
    if (thin_log_end_ && Uptime() >= *thin_log_end_) return EndThinLog();
    return Record(Write(bytes), "write");
  }

  absl::Status Sync() override {
    if (!status_.ok() || closed_) return status_;
    if (!is_log_) return Record(Close(config().name_node_patience), "sync");
    // Finished blocks have been synced.
    return pipeline_ ? Record(pipeline_->Sync(), "sync") : absl::OkStatus();
  }

 private:
  const Config& config() const { return cluster_->config; }
  NameNode& name_node() const { return cluster_->name_node; }

  template <typename Request>
  Request AboutThisFile() const {
    Request request;
    request.set_path(path_);
    request.set_client(name_node().client());
    request.set_file_id(file_id_);
    return request;
  }

  absl::Status Write(absl::string_view bytes) {
    while (!bytes.empty()) {
      const bool starts_block = !pipeline_;
      if (starts_block) STOA_RETURN_IF_ERROR(StartBlock());
      const int64_t room = *config().block_bytes - pipeline_->block().size();
      const absl::string_view part = bytes.substr(0, room);
      bytes.remove_prefix(part.size());
      STOA_RETURN_IF_ERROR(pipeline_->Append(part));
      if (is_log_) STOA_RETURN_IF_ERROR(pipeline_->Flush());
      // A fence that came before the replicas existed has dropped the block,
      // and cannot stop its pipeline. And a NameNode that has restarted would
      // drop a block that it took for empty.
      if (is_log_ && starts_block) {
        STOA_RETURN_IF_ERROR(
            CheckLease(pipeline_->block().size(), config().name_node_patience));
      }
      if (std::ssize(part) == room) STOA_RETURN_IF_ERROR(FinishBlock());
    }
    return absl::OkStatus();
  }

  // Tells the NameNode the last block's size too, if it is positive.
  absl::Status CheckLease(int64_t last_block_size, absl::Duration patience) {
    auto request = AboutThisFile<wire::RecordSizeRequest>();
    request.set_last_block_size(last_block_size);
    return name_node().Call("fsync", request, patience).status();
  }

  // Nothing has been written to a new block, so another can take its place.
  absl::Status StartBlock() {
    std::optional<Retries> retries;
    for (;;) {
      STOA_ASSIGN_OR_RETURN(wire::LocatedBlock block, AddBlock());
      const bool thin = block.nodes_size() < *config().replicas;
      pipeline_.emplace(cluster_->data_nodes, cluster_->heartbeats,
                        std::move(block));
      absl::Status status =
          pipeline_->Connect(name_node().client(), *config().block_bytes);
      if (status.ok()) {
        if (is_log_) NoteLogBlock(thin);
        return status;
      }
      status = pipeline_->Blame();
      auto request = AboutThisFile<wire::DropBlockRequest>();
      *request.mutable_block() = pipeline_->block();
      pipeline_.reset();
      STOA_RETURN_IF_ERROR(name_node().Call("abandonBlock", request).status());
      if (!retries) retries.emplace(config().block_patience);
      if (!retries->Pause()) return status;
    }
  }

  // HDFS is sure to add replicas only to a closed file, and a log can take
  // hours to fill one. So one that has too few ends early. The time doubles
  // with each such log, because the cluster may have no more DataNodes.
  void NoteLogBlock(bool thin) {
    if (!thin) {
      cluster_->thin_logs = 0;
    } else if (!thin_log_end_) {
      const int doublings = std::min<int>(cluster_->thin_logs, kMostDoublings);
      thin_log_end_ = Uptime() + kFirstThinLogLife * (1 << doublings);
    }
  }

  absl::Status EndThinLog() {
    STOA_RETURN_IF_ERROR(Record(Close(config().name_node_patience), "close"));
    ++cluster_->thin_logs;
    status_ = cluster_->Explain(
        absl::UnavailableError("it was closed, as it has too few replicas"),
        "write", path_);
    return status_;
  }

  // The NameNode puts the first replica on the caller's host, if it can.
  absl::StatusOr<wire::LocatedBlock> AddBlock() {
    auto request = AboutThisFile<wire::AddBlockRequest>();
    if (finished_block_) *request.mutable_previous() = *finished_block_;
    for (wire::DataNode& node : cluster_->data_nodes.Avoided()) {
      *request.add_avoid() = std::move(node);
    }
    std::optional<Retries> retries;
    for (;;) {
      auto reply = name_node().Call<wire::AddBlockReply>("addBlock", request);
      if (reply.ok()) {
        if (reply->block().nodes().empty()) return GarbledError();
        return std::move(*reply->mutable_block());
      }
      // This is how it says that it has found no DataNode. They may be about to
      // register, and one that has failed before is better than none.
      if (!IsException(reply.status(), {"IOException"})) return reply.status();
      request.clear_avoid();
      if (!retries) retries.emplace(config().block_patience);
      if (retries->Pause()) continue;
      // DataNodes that run, and are not excluded, lack only space.
      const absl::string_view message = reply.status().message();
      const bool full = absl::StrContains(message, "datanode(s) running") &&
                        !absl::StrContains(message, "There are 0 datanode");
      return full ? absl::ResourceExhaustedError(absl::StrCat(
                        "no DataNode has room for a block: ", message))
                  : reply.status();
    }
  }

  absl::Status FinishBlock() {
    STOA_RETURN_IF_ERROR(pipeline_->Finish());
    finished_block_ = pipeline_->block();
    pipeline_.reset();
    return absl::OkStatus();
  }

  absl::Status Close(absl::Duration patience) {
    if (pipeline_) STOA_RETURN_IF_ERROR(FinishBlock());
    auto request = AboutThisFile<wire::CloseRequest>();
    if (finished_block_) *request.mutable_last_block() = *finished_block_;
    Retries retries(patience);
    do {
      STOA_ASSIGN_OR_RETURN(
          const wire::YesOrNo closed,
          name_node().Call<wire::YesOrNo>("complete", request, patience));
      closed_ = closed.yes();
    } while (!closed_ && retries.Pause());
    if (!closed_) {
      return absl::UnavailableError(
          "no DataNode has reported its last block to the NameNode");
    }
    cluster_->leases.Closed();
    return absl::OkStatus();
  }

  // Gives the file up after an error.
  absl::Status Record(const absl::Status& status, absl::string_view action) {
    if (status.ok()) [[likely]] {
      return status;
    }
    // A fence breaks the pipeline too, through no fault of its nodes.
    const bool taken = IsLeaseLost(pipeline_ && !IsException(status)
                                       ? CheckLease(-1, kNoPatience)
                                       : status);
    if (taken) {
      cluster_->leases.Closed();
    } else {
      if (pipeline_) status_ = pipeline_->Blame();
      cluster_->leases.Abandoned(file_id_);
    }
    pipeline_.reset();
    status_.Update(status);
    status_ = taken && is_log_ ? FencedError(name_)
                               : cluster_->Explain(status_, action, path_);
    return status_;
  }

  const std::shared_ptr<Cluster> cluster_;
  const std::string path_;
  const std::string name_;
  const uint64_t file_id_;
  const bool is_log_;
  absl::Status status_;
  bool closed_ = false;
  std::optional<wire::Block> finished_block_;  // The latest.
  std::optional<Pipeline> pipeline_;
  std::optional<absl::Duration> thin_log_end_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<WritableFile>> CreateFile(
    std::shared_ptr<Cluster> cluster, const std::string& path, FileUse use) {
  wire::CreateRequest request;
  request.set_path(path);
  request.mutable_mode()->set_bits(0600);
  request.set_client(cluster->name_node.client());
  request.set_flags(kCreateNew | kReplicate);
  request.set_with_parents(false);
  request.set_replicas(*cluster->config.replicas);
  request.set_block_bytes(*cluster->config.block_bytes);
  const auto reply =
      cluster->name_node.Call<wire::EntryReply>("create", request);
  if (IsException(reply.status(), {"UnknownCryptoProtocolVersionException"})) {
    return UnsupportedError("encryption zones");
  }
  if (IsException(reply.status(), {"RecoveryInProgressException"})) {
    return absl::AlreadyExistsError(reply.status().message());
  }
  STOA_RETURN_IF_ERROR(reply.status());
  auto file = std::make_unique<FileWriter>(std::move(cluster), path,
                                           reply->entry().file_id(), use);
  if (reply->entry().has_erasure_coding()) {
    return UnsupportedError("erasure-coded folders on this version of HDFS");
  }
  return file;
}

}  // namespace stoa::hdfs
