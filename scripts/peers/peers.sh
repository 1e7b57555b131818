#!/usr/bin/env bash
# Runs the real systems that Stoa is tested and compared against.
set -euo pipefail
shopt -s inherit_errexit

usage() {
  cat <<'END'
Usage:
  peers.sh run kafka DIR [--port N]
  peers.sh run hbase DIR [--port N] [--tuned] [--heap SIZE]
      Runs a peer in the foreground, on loopback, with its data and logs in DIR.
      Prints "ready kafka=HOST:PORT" or "ready zookeeper=HOST:PORT" once it serves.
      A signal kills all its processes, and so does the end of the thread that started it.
        --port N     the port in that line (default: a free one)
        --tuned      set up HBase for speed instead of a quick start
        --heap SIZE  the region server's heap (default: 512m, or 6g if tuned)
  peers.sh set-up zookeeper DIR [--servers N]
  peers.sh set-up hdfs DIR [--datanodes N] [--standby]
      Picks free ports and makes a folder for each server: DIR/zookeeper0, DIR/namenode0,
      DIR/datanode0 and so on. Prints "ready zookeeper=QUORUM" or "ready hdfs=URL". On a folder
      that is set up, only prints that line again. Hadoop's settings are in DIR/conf.
        --standby    two NameNodes, which both start on standby; see haadmin below
  peers.sh run zookeeper|namenode|datanode SERVER_DIR
      Runs one of those servers, as above. The id of its JVM is in SERVER_DIR/*.pid.
  peers.sh keep PEER DIR [OPTION...]
      As run, but the peer outlives the process that started it.
  peers.sh role SERVER_DIR
      Prints leader, follower or standalone for ZooKeeper, and active, standby or safe-mode
      for a NameNode. Fails while that server does not serve.
  peers.sh hdfs DIR dfs|dfsadmin|haadmin|fsck [ARGUMENT...]
      Runs that tool of Hadoop's against the HDFS in DIR.
  peers.sh java [JVM_OPTION...] FILE.java [ARGUMENT...]
      Compiles a program against HBase's jars and Kafka's client, if it has changed, and runs it.
  peers.sh classpath hbase|kafka|java FILE.java...
      Prints a peer's class path, or the one that those programs need.
  peers.sh install
      Fetches all jars now instead of on first use.

Jars and classes are kept in ${XDG_CACHE_HOME:-~/.cache}/stoa/peers.
END
}

fail() {
  echo "peers.sh: $*" >&2
  exit 1
}

here=$(dirname "$(realpath "$0")")
# shellcheck source=scripts/peers/jvm.sh
source "$here/jvm.sh"
# shellcheck source=scripts/peers/servers.sh
source "$here/servers.sh"
# shellcheck source=scripts/peers/hbase.sh
source "$here/hbase.sh"
# shellcheck source=scripts/peers/kafka.sh
source "$here/kafka.sh"
# shellcheck source=scripts/peers/zookeeper.sh
source "$here/zookeeper.sh"
# shellcheck source=scripts/peers/hdfs.sh
source "$here/hdfs.sh"

set_up_peer() {
  (($# >= 2)) || fail "set-up needs a peer and a folder; see --help"
  local peer=$1 folder=$2 count=1 standby=false
  shift 2
  [[ $peer == zookeeper || $peer == hdfs ]] || fail "cannot set up '$peer'; there are zookeeper and hdfs"
  while (($#)); do
    case $peer:$1 in
      zookeeper:--servers | hdfs:--datanodes) count=${2:?$1 needs a number} && shift ;;
      hdfs:--standby) standby=true ;;
      *) fail "$peer has no option '$1'; see --help" ;;
    esac
    shift
  done
  [[ $count =~ ^[1-9]$ ]] || fail "'$count' is not a number from 1 to 9"
  claim_folder "$folder"
  if [[ ! -f $dir/$peer.addresses ]]; then
    "set_up_$peer" "$count" "$standby" >"$dir/$peer.partial"
    mv "$dir/$peer.partial" "$dir/$peer.addresses"
  fi
  cat "$dir/$peer.addresses"
}

run_peer() {
  (($# >= 2)) || fail "run needs a peer and a folder; see --help"
  local peer=$1 folder=$2 port=0 tuned=false heap=
  shift 2
  [[ $peer =~ ^(hbase|kafka|zookeeper|namenode|datanode)$ ]] || fail "unknown peer '$peer'; see --help"
  while (($#)); do
    case $peer:$1 in
      hbase:--port | kafka:--port) port=${2:?--port needs a number} && shift ;;
      hbase:--heap) heap=${2:?--heap needs a size, such as 2g} && shift ;;
      hbase:--tuned) tuned=true ;;
      *) fail "$peer has no option '$1'; see --help" ;;
    esac
    shift
  done
  [[ $port =~ ^(0|[1-9][0-9]{0,4})$ ]] || fail "'$port' is not a port"
  ((port != 0)) || port=$(free_ports 1)
  ! is_listening "$port" || fail "port $port is in use"
  claim_folder "$folder"
  "start_$peer" "$port" "$tuned" "$heap"
  watch_servers
}

print_role() { # SERVER_DIR
  dir=$1
  if [[ -f $dir/namenode.ports ]]; then
    namenode_role
  else
    require_set_up ports.cfg
    zookeeper_role
  fi
}

case ${1:-} in
  run)
    # Starts again under a parent-death signal, which also works on a stopped process.
    [[ -v PEERS_PARENT ]] || PEERS_PARENT=$PPID exec setpriv --pdeathsig KILL "$0" "$@"
    ((PEERS_PARENT == PPID)) || fail "the parent process has ended"
    run_peer "${@:2}"
    ;;
  keep) run_peer "${@:2}" ;;
  set-up) set_up_peer "${@:2}" ;;
  role) print_role "${2:?role needs a folder}" ;;
  hdfs) run_hdfs_tool "${@:2}" ;;
  java) run_program "${@:2}" ;;
  classpath) if [[ ${2:-} == java && -v 3 ]]; then program_class_path "${@:3}"; else class_path "${2:-}"; fi ;;
  install) for peer in hbase kafka; do class_path "$peer" >/dev/null; done ;;
  -h | --help) usage ;;
  *) usage >&2 && exit 2 ;;
esac
