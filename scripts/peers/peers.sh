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
      Picks free ports and makes a folder for each server: DIR/zookeeper0 and so on. Prints
      "ready zookeeper=QUORUM". On a folder that is set up, only prints that line again.
  peers.sh run zookeeper SERVER_DIR
      Runs one of those servers, as above. The id of its JVM is in SERVER_DIR/zookeeper.pid.
  peers.sh role SERVER_DIR
      Prints leader, follower or standalone. Fails while that server does not serve.
  peers.sh java [JVM_OPTION...] FILE.java [ARGUMENT...]
      Compiles a program against HBase's jars, if it has changed, and runs it.
  peers.sh classpath hbase|kafka
      Prints a peer's class path.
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

set_up_peer() {
  (($# >= 2)) || fail "set-up needs a peer and a folder; see --help"
  local peer=$1 folder=$2 count=1
  shift 2
  [[ $peer == zookeeper ]] || fail "cannot set up '$peer'; there is zookeeper"
  while (($#)); do
    case $peer:$1 in
      zookeeper:--servers) count=${2:?$1 needs a number} && shift ;;
      *) fail "$peer has no option '$1'; see --help" ;;
    esac
    shift
  done
  [[ $count =~ ^[1-9]$ ]] || fail "'$count' is not a number from 1 to 9"
  claim_folder "$folder"
  if [[ ! -f $dir/$peer.addresses ]]; then
    "set_up_$peer" "$count" >"$dir/$peer.partial"
    mv "$dir/$peer.partial" "$dir/$peer.addresses"
  fi
  cat "$dir/$peer.addresses"
}

run_peer() {
  (($# >= 2)) || fail "run needs a peer and a folder; see --help"
  local peer=$1 folder=$2 port=0 tuned=false heap=
  shift 2
  [[ $peer =~ ^(hbase|kafka|zookeeper)$ ]] || fail "unknown peer '$peer'; see --help"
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

case ${1:-} in
  run)
    # Starts again under a parent-death signal, which also works on a stopped process.
    [[ -v PEERS_PARENT ]] || PEERS_PARENT=$PPID exec setpriv --pdeathsig KILL "$0" "$@"
    ((PEERS_PARENT == PPID)) || fail "the parent process has ended"
    run_peer "${@:2}"
    ;;
  set-up) set_up_peer "${@:2}" ;;
  role) dir=${2:?role needs a folder} && require_set_up ports.cfg && zookeeper_role ;;
  java) run_program "${@:2}" ;;
  classpath) class_path "${2:-}" ;;
  install) for peer in hbase kafka; do class_path "$peer" >/dev/null; done ;;
  -h | --help) usage ;;
  *) usage >&2 && exit 2 ;;
esac
