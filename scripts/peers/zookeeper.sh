# shellcheck shell=bash disable=SC2154  # Part of peers.sh; servers.sh sets $dir and $quick_start.
# ZooKeeper, alone or as an ensemble. Each server has a folder with its zoo.cfg and its data.

set_up_zookeeper() { # SERVERS
  local i ports members=() quorum=()
  mapfile -t ports < <(free_ports $((3 * $1)))
  for ((i = 0; i < $1; i++)); do
    quorum+=("127.0.0.1:${ports[3 * i]}")
    (($1 == 1)) || members+=("server.$i=127.0.0.1:${ports[3 * i + 1]}:${ports[3 * i + 2]}")
  done
  for ((i = 0; i < $1; i++)); do
    mkdir -p "$dir/zookeeper$i"
    printf '%s\n' "$i" >"$dir/zookeeper$i/myid"
    printf '%s\n' "clientPort=${ports[3 * i]}" "${members[@]}" >"$dir/zookeeper$i/ports.cfg"
  done
  (IFS=, && echo "ready zookeeper=${quorum[*]}")
}

launch_zookeeper() { # PORT_SETTINGS
  local path
  path=$(class_path hbase)
  cat >"$dir/zoo.cfg" <<END
$1
dataDir=./zookeeper-data
clientPortAddress=127.0.0.1
tickTime=500
initLimit=40
syncLimit=6
maxSessionTimeout=3600000
maxClientCnxns=0
admin.enableServer=false
# The log grows 1 MB at a time, not 64.
preAllocSize=1024
END
  start_server zookeeper -Xmx128m "${quick_start[@]}" -Dzookeeper.jmx.log4j.disable=true -cp "$path" \
    org.apache.zookeeper.server.quorum.QuorumPeerMain "$dir/zoo.cfg"
}

zookeeper_port() { sed -n 's/^clientPort=//p' "$dir/ports.cfg"; }

# Prints leader, follower or standalone. Fails unless the server is serving.
zookeeper_role() {
  ask "$(zookeeper_port)" srvr | grep -oP '^Mode: \K\w+'
}

start_zookeeper() {
  require_set_up ports.cfg
  mkdir -p "$dir/zookeeper-data"
  cp "$dir/myid" "$dir/zookeeper-data"
  launch_zookeeper "$(<"$dir/ports.cfg")"
  await zookeeper zookeeper_role
  echo "ready zookeeper=127.0.0.1:$(zookeeper_port)"
}
