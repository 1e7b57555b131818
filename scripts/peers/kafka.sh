# shellcheck shell=bash disable=SC2154  # Part of peers.sh; servers.sh sets $dir and $quick_start.
# Kafka as one process that is both broker and controller.

start_kafka() { # PORT
  local broker=127.0.0.1:$1 controller path
  controller=127.0.0.1:$(free_ports 1)
  path=$(class_path kafka)
  cat >"$dir/kafka.properties" <<END
node.id=1
process.roles=broker,controller
log.dirs=kafka
listeners=PLAINTEXT://$broker,CONTROLLER://$controller
advertised.listeners=PLAINTEXT://$broker
controller.listener.names=CONTROLLER
controller.quorum.voters=1@$controller
num.partitions=4
# Kafka's own topics must fit on one broker.
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
# Groups form at once, and may drop a dead member quickly.
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
# Events with old timestamps stay.
log.retention.ms=-1
END
  local jvm=(-Xmx512m "${quick_start[@]}" -cp "$path")
  if [[ ! -f $dir/kafka/meta.properties ]]; then
    # A cluster id is 16 bytes in base64; this one is random, and never starts with a dash.
    run_to_end format "${jvm[@]}" kafka.tools.StorageTool format \
      --config "$dir/kafka.properties" --cluster-id "$(printf 'stoa%08x%08xAA' $SRANDOM $SRANDOM)"
  fi
  start_server kafka "${jvm[@]}" kafka.Kafka "$dir/kafka.properties"
  await_log kafka 'Kafka Server started'
  echo "ready kafka=$broker"
}
