#include "db/console/cluster_commands.h"

#include <memory>
#include <string>

#include "absl/strings/match.h"
#include "apps/shutdown.h"
#include "db/console/server_options.h"
#include "db/node/address.h"
#include "db/node/cluster_node.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::console {
namespace {

constexpr absl::Duration kTendPeriod = absl::Milliseconds(50);

struct NodeFlags {
  std::string zookeeper;
  double session_seconds = 6;
  std::string root;
  std::string hadoop_conf;
  PortOptions ports;
  std::string advertise;
  MemoryOption memory;
};

using Starter = decltype(&ClusterNode::StartMaster);

absl::Status Run(Starter start, const NodeFlags& flags) {
  apps::CatchStopSignals();
  STOA_ASSIGN_OR_RETURN(const int64_t memory_bytes, flags.memory.Bytes());
  STOA_ASSIGN_OR_RETURN(const auth::Protection protection,
                        flags.ports.Protection());
  STOA_ASSIGN_OR_RETURN(const rpc::Endpoint bind, flags.ports.Endpoint());
  const bool has_scheme =
      absl::StartsWithIgnoreCase(flags.zookeeper, kClusterScheme);
  STOA_ASSIGN_OR_RETURN(
      const std::unique_ptr<ClusterNode> node,
      start({.zookeeper =
                 flags.zookeeper.substr(has_scheme ? kClusterScheme.size() : 0),
             .session_timeout = absl::Seconds(flags.session_seconds),
             .root = flags.root,
             .hadoop_conf_folder = flags.hadoop_conf,
             .bind = bind,
             .protection = protection,
             .advertise = flags.advertise,
             .memory_bytes = memory_bytes}));
  const auto http = flags.ports.Announce(
      node->endpoint(),
      {node->database(), [&node] { return node->CheckReady(); },
       [&node] { return node->logins_are_on(); }});
  absl::Status status = http.status();
  while (status.ok() && !apps::WaitForStop(kTendPeriod)) node->Tend();
  Log(LogLevel::kInfo, "stopping");
  status.Update(node->Stop());
  return status;
}

NodeFlags& AddNodeOptions(apps::Command& command, int port, Starter start) {
  auto& flags = command.Own<NodeFlags>();
  command
      .Option("--zookeeper", flags.zookeeper,
              "Such as h1:2181,h2:2181/stoa; the same for the whole cluster")
      .ValueName("QUORUM[/ZNODE]")
      .Required();
  command
      .Option("--root", flags.root,
              "hdfs://NAMENODE/PATH, or a folder if all servers share a host")
      .ValueName("URL")
      .Required();
  command
      .Option("--hadoop-conf", flags.hadoop_conf,
              "The folder with core-site.xml and hdfs-site.xml")
      .ValueName("DIR");
  flags.ports.port = port;
  flags.ports.AddTo(command);
  command
      .Option("--advertise", flags.advertise,
              "How clients and the other servers reach this one (default: "
              "where it listens)")
      .ValueName("HOST[:PORT]");
  command
      .Option("--session-timeout", flags.session_seconds,
              "How long it may be silent before it is replaced")
      .ValueName("SECONDS")
      .Range(1, 600);
  command.OnRun([start, &flags] { return Run(start, flags); });
  return flags;
}

}  // namespace

void AddClusterCommands(apps::Command& program) {
  apps::Command master = program.AddCommand(
      "master", "Runs a master of a cluster, active or standing by");
  AddNodeOptions(master, 7860, ClusterNode::StartMaster);
  apps::Command server =
      program.AddCommand("regionserver", "Runs a region server of a cluster");
  AddNodeOptions(server, 7862, ClusterNode::StartRegionServer)
      .memory.AddTo(server);
}

}  // namespace stoa::console
