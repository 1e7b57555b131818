#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "db/fs/hdfs/cluster.h"

namespace stoa::hdfs {

// Fills `out` from `offset` in the block, out of the best replica that works.
// Reports damaged replicas to the NameNode; DATA_LOSS if all are damaged.
absl::Status ReadBlock(Cluster& cluster, const wire::LocatedBlock& block,
                       int64_t offset, absl::Span<char> out);

// The size of an unfinished block, of which the NameNode's is stale. It covers
// all that its writer has had acknowledged, and costs a read of the block.
absl::StatusOr<int64_t> MeasureBlock(Cluster& cluster,
                                     const wire::LocatedBlock& block);

}  // namespace stoa::hdfs
