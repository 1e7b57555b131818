#include "db/fs/hdfs/file_reader.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "absl/strings/match.h"
#include "db/base/mutex.h"
#include "db/base/retries.h"
#include "db/fs/file_errors.h"
#include "db/fs/hdfs/block_reader.h"

namespace stoa::hdfs {
namespace {

// The blocks include an unfinished last one, whose size is stale.
absl::StatusOr<wire::Layout> FetchLayout(Cluster& cluster,
                                         const std::string& path) {
  wire::LayoutRequest request;
  request.set_path(path);
  request.set_offset(0);
  request.set_size(INT64_MAX);
  auto reply =
      cluster.name_node.Call<wire::LayoutReply>("getBlockLocations", request);
  if (absl::StartsWith(reply.status().message(), "Path is not a file")) {
    return absl::UnavailableError("Is a directory");
  }
  STOA_RETURN_IF_ERROR(reply.status());
  if (!reply->has_layout()) return absl::NotFoundError("No such file");
  wire::Layout& layout = *reply->mutable_layout();
  if (layout.has_encryption()) return UnsupportedError("encryption zones");
  if (layout.has_erasure_coding()) {
    return UnsupportedError("erasure-coded files");
  }
  auto& blocks = *layout.mutable_blocks();
  if (layout.has_last_block() &&
      (blocks.empty() ||
       blocks.rbegin()->block().id() != layout.last_block().block().id())) {
    *blocks.Add() = layout.last_block();
  }
  layout.clear_last_block();
  return std::move(layout);
}

// Gives an unfinished last block its present size, and makes the layout's size
// the sum of its blocks'.
absl::Status Measure(Cluster& cluster, wire::Layout& layout) {
  if (!layout.blocks().empty() && !layout.last_block_finished()) {
    wire::LocatedBlock& last = *layout.mutable_blocks()->rbegin();
    STOA_ASSIGN_OR_RETURN(const int64_t size, MeasureBlock(cluster, last));
    last.mutable_block()->set_size(size);
  }
  int64_t size = 0;
  for (const wire::LocatedBlock& block : layout.blocks()) {
    if (block.offset() != size || block.block().size() < 0 ||
        __builtin_add_overflow(size, block.block().size(), &size)) {
      return GarbledError();
    }
  }
  if (size < layout.size()) return GarbledError();
  layout.set_size(size);
  return absl::OkStatus();
}

class FileReader final : public ReadableFile {
 public:
  FileReader(std::shared_ptr<Cluster> cluster, const std::string& path,
             wire::Layout layout)
      : cluster_(std::move(cluster)),
        path_(path),
        name_(cluster_->Url(path)),
        size_(layout.size()) {
    Adopt(std::move(layout));
  }

  const std::string& name() const override { return name_; }
  int64_t size() const override { return size_; }
  int64_t local_bytes() const override { return local_bytes_; }

  absl::Status ReadAt(int64_t offset, absl::Span<char> out) const override {
    if (offset < 0 || offset > size_ - std::ssize(out)) {
      return ReadPastEndError(name_, offset, out.size());
    }
    while (!out.empty()) {
      const absl::StatusOr<size_t> count = ReadSome(offset, out);
      if (!count.ok()) return cluster_->Explain(count.status(), "read", path_);
      out.remove_prefix(*count);
      offset += *count;
    }
    return absl::OkStatus();
  }

 private:
  // Up to the end of the block. Replicas move and tokens expire, so a failure
  // is followed by asking the NameNode again.
  absl::StatusOr<size_t> ReadSome(int64_t offset, absl::Span<char> out) const {
    Retries retries(cluster_->config.block_patience, absl::Seconds(1));
    for (bool fresh = false;; fresh = true) {
      const std::shared_ptr<const wire::Layout> layout = Current();
      const wire::LocatedBlock& block = *std::prev(std::upper_bound(
          layout->blocks().begin(), layout->blocks().end(), offset,
          [](int64_t at, const auto& other) { return at < other.offset(); }));
      const int64_t start = offset - block.offset();
      out = out.subspan(0, block.block().size() - start);
      const absl::Status status = ReadBlock(*cluster_, block, start, out);
      if (status.ok()) return out.size();
      if (fresh && (absl::IsDataLoss(status) || !retries.Pause())) {
        return status;
      }
      STOA_RETURN_IF_ERROR(Relocate(*layout));
    }
  }

  // The file keeps the blocks and sizes that it had when it was opened.
  absl::Status Relocate(const wire::Layout& old) const {
    STOA_ASSIGN_OR_RETURN(const wire::Layout fresh,
                          FetchLayout(*cluster_, path_));
    wire::Layout layout;
    for (const wire::LocatedBlock& block : old.blocks()) {
      if (block.block().size() == 0) continue;
      const int index = layout.blocks_size();
      if (index >= fresh.blocks_size() ||
          fresh.blocks(index).block().id() != block.block().id()) {
        return absl::NotFoundError("another file has taken its name");
      }
      wire::LocatedBlock& moved = *layout.add_blocks() = fresh.blocks(index);
      moved.set_offset(block.offset());
      moved.mutable_block()->set_size(block.block().size());
    }
    Adopt(std::move(layout));
    return absl::OkStatus();
  }

  void Adopt(wire::Layout layout) const ABSL_LOCKS_EXCLUDED(mu_) {
    const auto is_local = [&](const wire::DataNode& node) {
      return cluster_->data_nodes.IsLocal(node);
    };
    int64_t local_bytes = 0;
    for (const wire::LocatedBlock& block : layout.blocks()) {
      if (std::any_of(block.nodes().begin(), block.nodes().end(), is_local)) {
        local_bytes += block.block().size();
      }
    }
    const MutexLock lock(mu_);
    layout_ = std::make_shared<wire::Layout>(std::move(layout));
    local_bytes_ = local_bytes;
  }

  std::shared_ptr<const wire::Layout> Current() const ABSL_LOCKS_EXCLUDED(mu_) {
    const MutexLock lock(mu_);
    return layout_;
  }

  const std::shared_ptr<Cluster> cluster_;
  const std::string path_;
  const std::string name_;
  const int64_t size_;
  mutable Mutex mu_;
  mutable std::shared_ptr<const wire::Layout> layout_ ABSL_GUARDED_BY(mu_);
  mutable std::atomic<int64_t> local_bytes_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<ReadableFile>> OpenFile(
    std::shared_ptr<Cluster> cluster, const std::string& path) {
  Retries retries(cluster->config.block_patience);
  for (;;) {
    STOA_ASSIGN_OR_RETURN(wire::Layout layout, FetchLayout(*cluster, path));
    const absl::Status status = Measure(*cluster, layout);
    if (status.ok()) {
      return std::make_unique<FileReader>(std::move(cluster), path,
                                          std::move(layout));
    }
    if (absl::IsDataLoss(status) || !retries.Pause()) return status;
  }
}

}  // namespace stoa::hdfs
