#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "db/fs/hdfs/socket.h"

namespace stoa::hdfs {

// Each chunk of this size in a block that Stoa writes has a checksum.
inline constexpr int64_t kChunkBytes = 512;

struct Config {
  std::string authority;  // What messages call the cluster.
  std::vector<Address> name_nodes;
  std::string root;  // Starts with '/'; "" is the top folder.
  std::string user;
  // By default, what the NameNode recommends.
  std::optional<int64_t> replicas;
  std::optional<int64_t> block_bytes;
  bool use_data_node_host_names = false;

  // How long to look for an active NameNode at the start, and later on.
  absl::Duration connect_patience = absl::Seconds(10);
  absl::Duration name_node_patience = absl::Minutes(2);
  // How long to try when no DataNode can serve or take a block.
  absl::Duration block_patience = absl::Seconds(15);
};

// From an hdfs:// URL and, unless `conf_folder` is empty, the core-site.xml and
// hdfs-site.xml in it.
absl::StatusOr<Config> LoadConfig(absl::string_view url,
                                  const std::string& conf_folder);

absl::Status KerberosError(absl::string_view evidence);

}  // namespace stoa::hdfs
