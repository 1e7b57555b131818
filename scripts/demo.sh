#!/bin/bash
# Usage: scripts/demo.sh [--programs FOLDER]
# Builds Stoa, starts it, counts ad events from Kafka, and stores some files. Needs no JVM.
# The data stays in a new temporary folder, for the commands that the demo suggests at its end.
#
#   --programs FOLDER   use the programs in FOLDER instead of building them
set -euo pipefail
source "$(dirname "$0")/common.sh"
hide_stoa_variables

if [[ $# == 2 && $1 == --programs ]]; then
  bin=$(realpath "$2")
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

# start NAME PROGRAM ARGUMENT...
start() {
  echo "\$ ${*:2} &"
  : >"$work/$1.log"
  "$bin/$2" "${@:3}" >>"$work/$1.log" 2>&1 &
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
  kill -KILL "${running[@]}" 2>/dev/null || true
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
  counted=$("$bin/adaggregator" report --db "$db" --format csv 2>/dev/null | awk -F, '
    NR > 1 { impressions += $3; clicks += $4 }
    END { printf "impression=%d click=%d", impressions, clicks }')
  [[ $sent == *" $counted "* ]]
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
start consumer adaggregator consume --db "$db" --brokers "$brokers" --topic ads \
  --campaign-field campaign --time-field time --type-field type
sent=$(line producer sent)
echo "producer: $sent"
await consumer "count what was sent" report_adds_up
stop consumer
stop producer
sed 's/^/consumer: /' "$work/consumer.log"

step "Reporting by campaign and hour"
run adaggregator report --db "$db"
report_adds_up || fail "the report differs from what the producer $sent"
echo "The report adds up to what was sent."

step "Storing files"
run fsstore mkdir --db "$db" /stoa
run fsstore put --db "$db" "$STOA_ROOT/LICENSE" /stoa
run fsstore put --db "$db" "$STOA_ROOT/db/include/stoa" /stoa/api
run fsstore ls --db "$db" -l /stoa
run fsstore get --db "$db" /stoa/api "$work/api"
diff -r "$STOA_ROOT/db/include/stoa" "$work/api"
echo "The files came back byte for byte."

stop server
rm -r "$work/api" "$work"/*.log
trap - EXIT

step "What to try next"
echo "The server has stopped. Each program can also open its data folder directly:"
suggest adaggregator report --db "$work/data" --campaign campaign-1 --format csv
suggest fsstore ls --db "$work/data" -l /stoa/api
suggest fsstore cat --db "$work/data" /stoa/api/table.h
echo "Look at the tables (try: list), or put load on the database:"
suggest stoa shell --db "$work/data"
suggest loadgen run increment-spread --db "$work/data" --warm-up 0 --seconds 2
echo "When you are done:"
printf '  rm -r %q\n' "$work"
