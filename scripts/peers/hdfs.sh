# shellcheck shell=bash disable=SC2154  # Part of peers.sh; servers.sh sets $dir and $quick_start.
# HDFS: one NameNode or an HA pair, and DataNodes. Each server has a folder beside conf/, which
# they share with clients. DataNode N has the address 127.0.0.N+1, as if on a machine of its own.

hdfs_package=org.apache.hadoop.hdfs

print_site() { # NAME=VALUE...
  local setting value
  printf '%s\n' '<?xml version="1.0" encoding="UTF-8"?>' '<configuration>'
  for setting; do
    value=$(sed 's/&/\&amp;/g; s/</\&lt;/g' <<<"${setting#*=}")
    printf '  <property>\n    <name>%s</name>\n    <value>%s</value>\n  </property>\n' \
      "${setting%%=*}" "$value"
  done
  echo '</configuration>'
}

# Sets $hadoop to the JVM's arguments. Names resolve from a file, never through DNS.
use_hdfs() { # HDFS_DIR [CLASS_FOLDER]
  [[ -f $1/conf/hdfs-site.xml ]] || fail "no HDFS is set up in $1; see 'peers.sh set-up'"
  local path
  path=$(class_path hbase)
  printf '127.0.0.1 localhost %s\n' "$HOSTNAME" >"$1/hosts.$$"
  mv "$1/hosts.$$" "$1/hosts"
  hadoop=(-Xmx384m "${quick_start[@]}" "-Djdk.net.hosts.file=$1/hosts"
    -cp "$1/conf:$1/resources:$path${2:+:$2}")
}

set_up_hdfs() { # DATANODES STANDBY
  local i ports url namenodes=1
  ! $2 || namenodes=2
  mapfile -t ports < <(free_ports $((2 * namenodes + 2 * $1)))
  local settings=(
    "dfs.replication=$(($1 < 3 ? $1 : 3))"
    dfs.heartbeat.interval=1s
    # A fence waits this long for a frozen DataNode. The default is a minute.
    dfs.client.socket-timeout=8000
    dfs.namenode.redundancy.interval.seconds=1s
    dfs.namenode.safemode.extension=0
    dfs.namenode.fs-limits.min-block-size=0
    dfs.namenode.datanode.registration.ip-hostname-check=false
    # On a busy machine one DataNode would often count as overloaded, and be passed over.
    dfs.namenode.redundancy.considerLoad=false)
  if $2; then
    url=hdfs://peers
    settings+=(dfs.nameservices=peers 'dfs.ha.namenodes.peers=nn0,nn1'
      "dfs.client.failover.proxy.provider.peers=$hdfs_package.server.namenode.ha.ConfiguredFailoverProxyProvider"
      "dfs.namenode.shared.edits.dir=$dir/shared-edits" dfs.ha.tail-edits.period=1s)
    for i in 0 1; do
      settings+=("dfs.namenode.rpc-address.peers.nn$i=127.0.0.1:${ports[2 * i]}"
        "dfs.namenode.http-address.peers.nn$i=127.0.0.1:${ports[2 * i + 1]}")
    done
  else
    url=hdfs://127.0.0.1:${ports[0]}
    settings+=("dfs.namenode.rpc-address=127.0.0.1:${ports[0]}"
      "dfs.namenode.http-address=127.0.0.1:${ports[1]}")
  fi
  # The servers insist on web pages, which the jars lack.
  mkdir -p "$dir"/conf "$dir"/resources/webapps/{hdfs,datanode,static}
  print_site "fs.defaultFS=$url" >"$dir/conf/core-site.xml"
  print_site "${settings[@]}" >"$dir/conf/hdfs-site.xml"

  for ((i = 0; i < namenodes; i++)); do
    mkdir -p "$dir/namenode$i"
    echo "nn$i ${ports[2 * i]} ${ports[2 * i + 1]}" >"$dir/namenode$i/namenode.ports"
  done
  for ((i = 0; i < $1; i++)); do
    mkdir -p "$dir/datanode$i"
    echo "127.0.0.$((i + 1)) ${ports[*]:2*(namenodes + i):2}" >"$dir/datanode$i/datanode.ports"
  done
  use_hdfs "$dir"
  run_to_end format "${hadoop[@]}" $hdfs_package.server.namenode.NameNode \
    "-Ddfs.namenode.name.dir=$dir/namenode0/data" -Ddfs.ha.namenode.id=nn0 -format -force
  ! $2 || cp -r "$dir/namenode0/data" "$dir/namenode1"
  echo "ready hdfs=$url"
}

# Prints active, standby or safe-mode. Fails unless the server is serving.
namenode_role() {
  local http state
  read -r _ _ http <"$dir/namenode.ports"
  state=$(ask "$http" $'GET /jmx?qry=Hadoop:service=NameNode,name=FSNamesystem* HTTP/1.0\r\n\r\n')
  [[ $state == *'"FSState"'* ]] || return 1
  case $state in
    *'"tag.HAState" : "standby"'*) echo standby ;;
    *'"FSState" : "safeMode"'*) echo safe-mode ;;
    *'"tag.HAState" : "active"'*) echo active ;;
    *) return 1 ;;
  esac
}

start_namenode() {
  local id port
  require_set_up namenode.ports
  read -r id port _ <"$dir/namenode.ports"
  use_hdfs "${dir%/*}"
  start_server namenode "${hadoop[@]}" $hdfs_package.server.namenode.NameNode \
    "-Ddfs.namenode.name.dir=$dir/data" "-Ddfs.ha.namenode.id=$id"
  await_log namenode 'NameNode RPC up at'
  await namenode namenode_role
  echo "ready namenode=127.0.0.1:$port"
}

start_datanode() {
  local host port ipc_port classes
  require_set_up datanode.ports
  read -r host port ipc_port <"$dir/datanode.ports"
  classes=$(compiled "$here/BindingSocketFactory.java")
  use_hdfs "${dir%/*}" "$classes"
  # A DataNode that has lost its NameNode tries again five times a second.
  start_server datanode "${hadoop[@]}" "-Dpeers.address=$host" $hdfs_package.server.datanode.DataNode \
    "-Ddfs.datanode.data.dir=$dir/data" "-Ddfs.datanode.hostname=$host" \
    "-Ddfs.datanode.address=$host:$port" "-Ddfs.datanode.ipc.address=$host:$ipc_port" \
    "-Ddfs.datanode.http.address=$host:0" -Dipc.client.connect.retry.interval=200 \
    -Dhadoop.rpc.socket.factory.class.default=BindingSocketFactory
  await_log datanode 'Successfully sent block report'
  echo "ready datanode=$host:$port"
}

run_hdfs_tool() { # HDFS_DIR TOOL ARGUMENT...
  local class
  case ${2:-} in
    dfs) class=org.apache.hadoop.fs.FsShell ;;
    dfsadmin) class=$hdfs_package.tools.DFSAdmin ;;
    haadmin) class=$hdfs_package.tools.DFSHAAdmin ;;
    fsck) class=$hdfs_package.tools.DFSck ;;
    *) fail "hdfs needs a folder and one of dfs, dfsadmin, haadmin and fsck; see --help" ;;
  esac
  use_hdfs "$1"
  exec java -Dpeers.log=ERROR "${java_options[@]}" "${hadoop[@]}" "$class" "${@:3}"
}
