# shellcheck shell=bash disable=SC2154  # Part of peers.sh; servers.sh sets $dir and $quick_start.
# HBase on a local folder: ZooKeeper, a master and one region server. See also conf/hbase-site.xml.

start_hbase() { # PORT TUNED HEAP
  local port=$1 tuned=$2 heap=$3 path
  path=$(class_path hbase)
  local settings=("-Dhbase.rootdir=file://$dir/hbase" "-Dhbase.tmp.dir=$dir/hbase-tmp"
    "-Dhbase.zookeeper.property.clientPort=$port")
  local server_jvm=("-Xmx${heap:-512m}" "${quick_start[@]}")
  if $tuned; then
    server_jvm=("-Xms${heap:-6g}" "-Xmx${heap:-6g}" -XX:+UseParallelGC)
    settings+=(-Dhbase.regionserver.handler.count=16)
    # Lets a driver have old logs and files deleted at once.
    settings+=(-Dhbase.master.logcleaner.ttl=0 -Dhbase.master.hfilecleaner.ttl=0)
  fi

  # HBase keeps nothing lasting here, and would wait for the sessions of an earlier run to expire.
  rm -rf "$dir/zookeeper-data"
  launch_zookeeper "clientPort=$port"
  start_server master -Xmx512m "${quick_start[@]}" -cp "$path" \
    org.apache.hadoop.hbase.master.HMaster "${settings[@]}" start
  start_server regionserver "${server_jvm[@]}" -cp "$path" \
    org.apache.hadoop.hbase.regionserver.HRegionServer "${settings[@]}" start
  await_log master 'Master has completed initialization'
  echo "ready zookeeper=127.0.0.1:$port"
}
