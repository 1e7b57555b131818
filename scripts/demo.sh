#!/bin/bash
# Usage: scripts/demo.sh [--programs FOLDER | --stop FOLDER]
# Builds Stoa, starts it, counts ad events from Kafka, and stores some files. Needs no JVM.
# It then leaves the services running on loopback for an hour, with their data in a new temporary
# folder, and prints their addresses and a login.
#
#   --programs FOLDER   use the programs in FOLDER instead of building them
#   --stop FOLDER       stop the demo that has this folder, and delete the folder
set -euo pipefail
source "$(dirname "$0")/common.sh"
hide_stoa_variables

# What stays running, in the order in which it stops.
services=(dashboard files stream server)

# Whether process ID still is the program NAME: ids are used again.
is_running() { [[ /proc/$2/fd/1 -ef $work/$1.log ]]; }

stop_demo() {
  local name pid deadline=$((SECONDS + 60))
  [[ -f $work/${services[0]}.pid ]] || fail "$work is not the folder of a demo"
  for name in "${services[@]}"; do
    pid=$(<"$work/$name.pid")
    if is_running "$name" "$pid"; then kill "$pid"; fi
    while is_running "$name" "$pid"; do
      ((SECONDS < deadline)) || fail "the $name, process $pid, does not stop"
      sleep 0.1
    done
  done
  rm -r "$work"
}

if [[ $# == 2 && $1 == --programs ]]; then
  bin=$(realpath "$2")
elif [[ $# == 2 && $1 == --stop ]]; then
  work=$2
  stop_demo
  exit
elif (($# == 0)); then
  "$STOA_ROOT/scripts/build.sh"
  bin=$STOA_ROOT/build/bin
else
  usage
  [[ $1 == --help ]]
  exit
fi

work=$(mktemp -d -t stoa-demo.XXXXXX)
declare -A running # The ids of the background programs, by name.

# start NAME PROGRAM ARGUMENT...: each has a process group of its own, and ends after an hour. The
# database outlasts its clients.
start() {
  local minutes=60
  [[ $1 != server ]] || minutes=65
  echo "\$ ${*:2} &"
  : >"$work/$1.log"
  setsid timeout --foreground --kill-after 1m "${minutes}m" "$bin/$2" "${@:3}" >>"$work/$1.log" 2>&1 &
  running[$1]=$!
}

# await NAME WHAT COMMAND...: repeats the command until it succeeds, while that program runs.
await() {
  local deadline=$((SECONDS + 120))
  until "${@:3}"; do
    kill -0 "${running[$1]}" 2>/dev/null || fail "the $1 ended early: $(<"$work/$1.log")"
    ((SECONDS < deadline)) || fail "the $1 did not $2 in time: $(<"$work/$1.log")"
    sleep 0.2
  done
}

# line NAME WORD: the line of that program's output that starts with WORD, once it is there.
line() { await "$1" "print '$2'" grep "^$2 " "$work/$1.log"; }

# address NAME KEY: an address in that program's ready line.
address() { line "$1" ready | grep -oP " $2=\K\S+"; }

stop() {
  local pid=${running[$1]}
  unset "running[$1]"
  kill "$pid" 2>/dev/null || true
  wait "$pid" || fail "the $1 failed: $(<"$work/$1.log")"
}

# After a failure or an interruption, nothing is left.
abandon() {
  trap '' INT TERM
  kill -KILL -- "${running[@]}" "${running[@]/#/-}" 2>/dev/null || true
  wait 2>/dev/null
  rm -rf "$work"
}
trap abandon EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

run() {
  echo "\$ $*"
  "$bin/$1" "${@:2}"
}

# suggest PROGRAM ARGUMENT...
suggest() {
  printf '  %q' "$bin/$1"
  printf ' %q' "${@:2}"
  echo
}

# Whether the report has as many impressions and clicks as the producer's line in $sent.
report_adds_up() {
  local counted
  counted=$("$bin/adaggregator" report --db "$db" --table trial --format csv 2>/dev/null | awk -F, '
    NR > 1 { impressions += $3; clicks += $4 }
    END { printf "impression=%d click=%d", impressions, clicks }')
  [[ $sent == *" $counted "* ]]
}

# Made-up events of the last week, busiest in the afternoon of UTC. Two are malformed.
last_week() {
  awk -v now="$(date +%s)" 'BEGIN {
    print "campaign,type,time"
    for (time = now - 7 * 86400; time < now; time++) {
      if (rand() > 0.55 - 0.35 * cos((time % 86400 - 10800) / 13751)) continue
      campaign = 1 + int(12 * rand() ^ 2)
      printf "campaign-%d,impression,%d\n", campaign, time
      if (rand() < 0.02 + campaign % 4 / 100) printf "campaign-%d,click,%d\n", campaign, time
    }
    print "campaign-3,click,yesterday"
    print ",impression," now
  }'
}

step "Starting the database"
start server stoa start --data "$work/data" --port 0
db=stoa://$(address server grpc)
echo "It serves $db."

step "Counting ad events as they pass through Kafka"
# The built-in broker keeps only 5 MiB a partition, so the events are few and paced.
start producer loadgen run ad-events --mock-broker --topic ads \
  --events 60000 --rate 20000 --campaigns 3 --hours 3
brokers=$(address producer kafka)
start consumer adaggregator consume --db "$db" --table trial --brokers "$brokers" --topic ads \
  --campaign-field campaign --time-field time --type-field type
sent=$(line producer sent)
echo "producer: $sent"
await consumer "count what was sent" report_adds_up
stop consumer
stop producer
sed 's/^/consumer: /' "$work/consumer.log"

step "Reporting by campaign and hour"
run adaggregator report --db "$db" --table trial
report_adds_up || fail "the report differs from what the producer $sent"
echo "The report adds up to what was sent."

step "Storing files"
password=$(head -c 12 /dev/urandom | base64 | tr +/ xy)
run fsstore user add demo --db "$db" <<<"$password"
run fsstore put --db "$db" "$STOA_ROOT/LICENSE" /home/demo
run fsstore put --db "$db" "$STOA_ROOT/docs" /home/demo/manual
run fsstore ls --db "$db" -l /home/demo
run fsstore get --db "$db" /home/demo/manual "$work/manual"
diff -r "$STOA_ROOT/docs" "$work/manual"
echo "The files came back byte for byte."
start files fsstore serve --db "$db" --port 0
files=$(address files http)

step "Starting the dashboard, on a week of history and a live stream"
last_week | run adaggregator import --db "$db" - 2>&1
start stream loadgen run ad-events --mock-broker --topic live --rate 2 --campaigns 12 --hours 0
brokers=$(address stream kafka)
start dashboard adaggregator consume --db "$db" --brokers "$brokers" --topic live --http-port 0
dashboard=$(address dashboard http)

rm -r "$work/manual"
for name in "${services[@]}"; do
  echo "${running[$name]}" >"$work/$name.pid"
done
trap - EXIT

step "What to try next"
echo "These run for an hour:"
echo "- The ad dashboard: http://$dashboard/"
echo "- The file store:   http://$files/ (WebDAV at /dav/), user demo, password $password"
echo "The commands work beside them, and on the same folder afterwards:"
suggest adaggregator report --db "$work/data" --campaign campaign-1 --by day --time-zone Europe/Berlin
suggest adaggregator report --db "$work/data" --top 3 --format csv
suggest fsstore ls --db "$work/data" -l /home/demo/manual
suggest fsstore cat --db "$work/data" /home/demo/manual/limits.md
echo "Look at the tables (try: list), or put load on the database:"
suggest stoa shell --db "$work/data"
suggest loadgen run increment-spread --db "$work/data" --warm-up 0 --seconds 2
echo "To stop the demo and delete its data:"
printf '  %q --stop %q\n' "$STOA_ROOT/scripts/demo.sh" "$work"
