#!/bin/bash
# Usage: tests/cluster/script_test.sh PROGRAM_FOLDER
# Brings up the cluster of scripts/cluster.sh, and runs both services and loadgen on it. Then takes
# it down and up again, and looks whether their data is still there.
set -euo pipefail
shopt -s inherit_errexit
source "$(dirname "$0")/../../scripts/common.sh"
hide_stoa_variables

bin=$(realpath "$1")
work=$(mktemp -d)
fields=(--campaign-field campaign --time-field time --type-field type)

cluster() { "$STOA_ROOT/scripts/cluster.sh" "$1" --state "$work/cluster" --programs "$bin"; }

clean_up() {
  local status=$?
  cluster down
  ((status == 0)) || tail -n 20 "$work"/cluster/{master,regionserver}*.log >&2
  rm -rf "$work"
}
trap clean_up EXIT

# Sets $db and $brokers from what `up` prints.
up() {
  local printed
  printed=$(cluster up)
  echo "$printed"
  db=$(sed -n 's/^--db //p' <<<"$printed")
  brokers=$(sed -n 's/^--brokers //p' <<<"$printed")
}

# expect_counts IMPRESSIONS CLICKS
expect_counts() {
  local counted
  counted=$("$bin/adaggregator" report --db "$db" --format csv | awk -F, '
    NR > 1 { impressions += $3; clicks += $4 }
    END { print impressions + 0, clicks + 0 }')
  [[ $counted == "$*" ]] || fail "the report has $counted impressions and clicks, not $*"
}

expect_files() {
  rm -rf "$work/copy"
  "$bin/fsstore" get --db "$db" /files "$work/copy"
  diff -r "$work/files" "$work/copy"
}

step "Starting"
up

step "adaggregator"
printf '%s\n' campaign,time,type spring,2019-11-24T00:{10,20}:00Z,impression \
  spring,2019-11-24T00:30:00Z,click >"$work/events.csv"
"$bin/adaggregator" import --db "$db" "${fields[@]}" "$work/events.csv"
expect_counts 2 1
sent=$("$bin/loadgen" run ad-events --brokers "$brokers" --topic ads --events 20000)
[[ $sent =~ impression=([0-9]+)\ click=([0-9]+) ]] || fail "the producer said: $sent"
counts=($((BASH_REMATCH[1] + 2)) $((BASH_REMATCH[2] + 1)))
"$bin/adaggregator" consume --db "$db" --brokers "$brokers" --topic ads --until-caught-up \
  "${fields[@]}"
expect_counts "${counts[@]}"

step "fsstore"
cp -r "$STOA_ROOT/db/include/stoa" "$work/files"
seq 1000000 >"$work/files/large"
"$bin/fsstore" put --db "$db" "$work/files" /files
diff <("$bin/fsstore" ls --db "$db" /files | sort) <(find "$work/files" -type f -printf '%f\n' | sort)
expect_files

step "loadgen"
for workload in ycsb-a increment-spread short-scan; do
  "$bin/loadgen" run "$workload" --db "$db" --records 5000 --warm-up 0 --seconds 1
done
"$bin/stoa" check --db "$db"

step "Down and up again"
cluster down
! cluster status || fail "status succeeds for a cluster that is down"
up
"$bin/stoa" check --db "$db"
expect_counts "${counts[@]}"
expect_files
