#!/bin/bash
# Usage: scripts/cluster.sh up | down | status [--state FOLDER] [--programs FOLDER]
# A whole cluster on loopback: ZooKeeper, HDFS with three DataNodes, Kafka, two masters and three
# region servers.
#
#   up       installs and builds what is missing, starts in the background each process that is
#            not running, and prints the addresses
#   down     stops the processes that up started, and keeps their data
#   status   lists the processes, and fails unless all of them run
#
#   --state FOLDER      where the data, the logs and the process ids are (default: build/cluster)
#   --programs FOLDER   use the programs in FOLDER instead of building them
set -euo pipefail
shopt -s inherit_errexit
source "$(dirname "$0")/common.sh"
hide_stoa_variables

peers=$STOA_ROOT/scripts/peers/peers.sh
layout='Stoa cluster folder, version 1'
storage=(zookeeper0 namenode0 datanode{0,1,2})
masters=(master{0,1})
region_servers=(regionserver{0,1,2})
everything=("${storage[@]}" kafka "${masters[@]}" "${region_servers[@]}")

# identity PID: what tells a live process from any other that has had or will get its id.
identity() {
  local stat fields
  { stat=$(<"/proc/$1/stat"); } 2>/dev/null || return 1
  read -ra fields <<<"${stat##*) }"
  local run_state=${fields[0]} start_time=${fields[19]}
  [[ $run_state != Z ]] && echo "$1 $start_time $(</proc/sys/kernel/random/boot_id)"
}

# pid_of NAME: fails unless the process that `start` recorded still runs.
pid_of() {
  [[ -s $state/$1.id ]] || return 1
  local recorded
  recorded=$(<"$state/$1.id")
  [[ $(identity "${recorded%% *}") == "$recorded" ]] && echo "${recorded%% *}"
}

is_running() { pid_of "$1" >/dev/null; }

# start NAME COMMAND...: does nothing if that process runs.
start() {
  ! is_running "$1" || return 0
  echo "Starting $1" >&2
  [[ ! -f $state/$1.log ]] || mv "$state/$1.log" "$state/$1.previous.log"
  : >"$state/$1.log"
  setsid "${@:2}" </dev/null >>"$state/$1.log" 2>&1 9>&- &
  identity $! >"$state/$1.id" || true
}

# address NAME: the first address in that process's ready line.
address() { grep -s -m 1 -oP '^ready \w+=\K\S+' "$state/$1.log"; }

# await NAME COMMAND...: repeats the command until it succeeds, while that process runs.
await() {
  local deadline=$((SECONDS + 600))
  until "${@:2}" >/dev/null; do
    is_running "$1" || give_up "$1" "has ended"
    ((SECONDS < deadline)) || give_up "$1" "is not ready after 10 minutes"
    sleep 0.2
  done
}

give_up() {
  tail -n 20 "$state/$1.log" >&2
  fail "$1 $2; see $state/$1.log. The others still run: repeat 'up', or stop them with 'down'."
}

await_ready() {
  local name
  for name; do await "$name" address "$name"; done
}

hdfs_takes_writes() { [[ $("$peers" role "$state/peers/namenode0") == active ]]; }

stop() {
  local pid deadline=$((SECONDS + 300))
  if pid=$(pid_of "$1"); then
    echo "Stopping $1" >&2
    kill -TERM "$pid" 2>/dev/null || true
    kill -CONT "$pid" 2>/dev/null || true # In case it was paused.
    while is_running "$1"; do
      if ((SECONDS >= deadline)); then
        echo "Killing $1, which has not stopped in 5 minutes" >&2
        kill -KILL "$pid" 2>/dev/null || true
        deadline=$((SECONDS + 300))
      fi
      sleep 0.1
    done
  fi
  rm -f "$state/$1.id"
}

holds_a_cluster() {
  [[ -f $state/layout ]] || return 1
  [[ $(<"$state/layout") == "$layout" ]] || fail "another version of this script made $state"
}

# Lets one `up` or `down` work at a time.
lock_state() {
  exec 9<"$state/layout"
  flock --nonblock 9 || {
    echo "Waiting for another cluster.sh that works in $state" >&2
    flock 9
  }
}

# set_up PEER OPTION...: prints the address that the peer has for as long as its data lasts.
set_up() { "$peers" set-up "$1" "$state/peers" "${@:2}" | cut -d= -f2; }

print_processes() {
  local name pid
  for name in "${everything[@]}"; do
    if pid=$(pid_of "$name"); then
      printf '%-14s pid %-8s %s\n' "$name" "$pid" "$(address "$name" || echo starting)"
    else
      printf '%-14s stopped\n' "$name"
    fi
  done
}

up() {
  local name zookeeper hdfs kafka
  holds_a_cluster || [[ -z $(ls -A "$state" 2>/dev/null) ]] ||
    fail "$state holds something other than a cluster; give --state a new or empty folder"
  install_packages peers
  if [[ -z $programs ]]; then
    "$STOA_ROOT/scripts/build.sh" >&2
    programs=$STOA_ROOT/build/bin
  fi
  [[ -x $programs/stoa ]] || fail "there is no program stoa in $programs"
  "$peers" install
  mkdir -p "$state"
  holds_a_cluster || echo "$layout" >"$state/layout"
  lock_state

  zookeeper=$(set_up zookeeper)
  hdfs=$(set_up hdfs --datanodes 3)
  for name in "${storage[@]}"; do
    start "$name" "$peers" keep "${name%[0-9]}" "$state/peers/$name"
  done
  kafka=$(address kafka || echo any:0) # It keeps the port of its last run.
  start kafka "$peers" keep kafka "$state/peers/kafka" --port "${kafka#*:}"
  await_ready "${storage[@]}"
  await namenode0 hdfs_takes_writes

  local options=(--zookeeper "$zookeeper/stoa" --root "$hdfs/stoa"
    --hadoop-conf "$state/peers/conf" --port 0)
  for name in "${masters[@]}"; do
    start "$name" "$programs/stoa" master "${options[@]}"
  done
  for name in "${region_servers[@]}"; do
    start "$name" "$programs/stoa" regionserver "${options[@]}" --memory 512MB
  done
  await_ready "${everything[@]}"
  status
}

# Region servers go first, one at a time: they need everything else to close their regions.
down() {
  local i
  if holds_a_cluster; then
    lock_state
    for ((i = ${#everything[@]} - 1; i >= 0; i--)); do stop "${everything[i]}"; done
    echo "The cluster is down. Its data stays in $state."
  else
    echo "There is no cluster in $state."
  fi
}

status() {
  local name
  holds_a_cluster || fail "there is no cluster in $state"
  if address zookeeper0 >/dev/null && address kafka >/dev/null; then
    printf -- '--db zk://%s/stoa\n--brokers %s\n\n' "$(address zookeeper0)" "$(address kafka)"
  fi
  print_processes
  printf '\nThe logs are in %s.\n' "$state"
  for name in "${everything[@]}"; do
    is_running "$name" || fail "$name is not running"
  done
}

command='' state=$STOA_ROOT/build/cluster programs=''
while (($#)); do
  case $1 in
    up | down | status)
      [[ -z $command ]] || fail "give one of up, down and status"
      command=$1
      ;;
    --state | --programs)
      [[ -n ${2:-} ]] || fail "$1 needs a folder"
      printf -v "${1#--}" %s "$(realpath -m -- "$2")"
      shift
      ;;
    --help) usage && exit ;;
    *) fail "there is no command or option '$1'; see --help" ;;
  esac
  shift
done
[[ -n $command ]] || { usage >&2 && exit 2; }
"$command"
