#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "apps/subprocess.h"
#include "tests/peers/peer_server.h"
#include "tests/support/temp_folder.h"

namespace stoa::test {

struct HdfsOptions {
  int datanodes = 3;
  bool standby_namenode = false;
  std::map<std::string, std::string> settings;  // More for hdfs-site.xml.
};

// HDFS on loopback, each server its own process. Heartbeats come every second
// and blocks may be of any size. A lost DataNode stays in the NameNode's
// answers for minutes, as it does in production. Calls that start a server
// return once the active NameNode takes writes and has the block report of
// every DataNode that is awake, so those must hold a replica of each block. For
// one thread at a time. A call that fails ends the test.
class RealHdfs {
 public:
  enum class OldActive : uint8_t { kKilled, kDemoted };

  explicit RealHdfs(const HdfsOptions& options = {});

  // "hdfs://127.0.0.1:PORT", or with a standby "hdfs://NAMESERVICE".
  const std::string& url() const { return url_; }
  // Holds core-site.xml and hdfs-site.xml.
  std::string conf_folder() const { return folder_ / "conf"; }

  // DataNode 0 is on 127.0.0.1, and so local to a client that binds no address;
  // 1 is on 127.0.0.2, and so on. The NameNode knows them by these addresses.
  static std::string DataNodeHost(int datanode);
  // Its replicas are the blk_* files somewhere below this folder.
  std::string DataNodeFolder(int datanode) const;
  void KillDataNode(int datanode);
  void StartDataNode(int datanode);  // With its old ports and replicas.
  void PauseDataNode(int datanode);
  void ResumeDataNode(int datanode);

  // Kills the active NameNode, starts it on the same port and makes it active.
  void RestartNameNode();
  // Makes the standby active, after starting it if an earlier call killed it.
  void FailOver(OldActive old_active = OldActive::kKilled);

  // Hadoop's own `hdfs dfs ARGUMENT...`, such as {"-cat", "/file"}.
  apps::Finished FsShell(std::vector<std::string> arguments) const;
  // `hdfs TOOL ARGUMENT...`, for dfsadmin, haadmin or fsck.
  apps::Finished RunTool(const std::string& tool,
                         std::vector<std::string> arguments) const;

 private:
  void StartNameNode(int namenode);
  void Transition(std::vector<std::string> command, int namenode) const;
  void Activate(int namenode);
  void AwaitBlockReports(int namenode);

  TempFolder folder_;
  std::string url_;
  std::deque<PeerServer> namenodes_;
  std::deque<PeerServer> datanodes_;
  int active_ = 0;
};

}  // namespace stoa::test
