#pragma once

#include <cstdint>

#include "absl/time/time.h"

namespace stoa {

// Sizes and periods that suit every deployment. Tests shrink them.
struct Tuning {
  int index_block_bytes = 128 << 10;
  int bloom_block_bytes = 128 << 10;
  int64_t wal_file_bytes = 64 << 20;
  // Regions that hold back more log files than this are flushed.
  int max_wal_files = 16;
  // So are regions whose oldest unflushed write is this old.
  absl::Duration max_memstore_age = absl::Hours(1);

  // A minor compaction takes this many files of one family.
  int min_compaction_files = 4;
  int max_compaction_files = 12;
  // Files below this size count as being of this size.
  int64_t small_file_bytes = 4 << 20;
  // With this many files, a store goes first and unthrottled, and its writers
  // begin to be slowed. At twice as many they wait.
  int blocking_files = 24;
  int64_t compaction_bytes_per_second = 100 << 20;
  absl::Duration major_compaction_period = absl::Hours(7 * 24);
  // MOB files below this size are merged.
  int64_t small_mob_file_bytes = 32 << 20;

  // How long a page of a scan may take, and a scanner wait for the next call.
  absl::Duration scan_heartbeat = absl::Milliseconds(500);
  absl::Duration scanner_lease = absl::Seconds(60);
  // The cap on ScanRequest::page_bytes.
  int64_t max_page_bytes = 4 << 20;

  // Disk space that is kept for meta, so that a full disk can be freed.
  int64_t reserve_bytes = 4 << 20;

  // How often a server looks for work that nothing has prompted.
  absl::Duration maintenance_period = absl::Seconds(1);
};

}  // namespace stoa
