#!/bin/bash
# Usage: scripts/test.sh [quick | full | STAGE...]
# Installs the Debian packages that are missing, then runs the stages and stops at a failure.
#
#   quick   build, lint and test (the default)
#   full    those, then cluster, outside, asan, tsan, model, crash, ads, files and fuzz
#
#   build   builds the programs and the tests
#   lint    runs scripts/lint.sh
#   test    runs every suite
#   cluster runs both services and loadgen on the cluster of scripts/cluster.sh
#   outside builds and runs an outside project that fetches Stoa, with GCC and with Clang
#   asan    runs the suites that need no JVM under AddressSanitizer and UBSan
#   tsan    runs those that need no gRPC or Kafka either under ThreadSanitizer
#   model   runs the model test with STOA_SEEDS seeds (default 2000)
#   crash   runs the cluster's crash tests at every STOA_CRASH_STRIDE-th step (default 1)
#   ads     counts STOA_AD_EVENTS events (default 10000000) through kills, pauses and rebalances
#   files   runs fsstore's model test with 200 seeds, and its folder tests with 150,000 entries
#   fuzz    runs each fuzz target for STOA_FUZZ_SECONDS (default 600)
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$STOA_ROOT"

configure_and_build() {
  cmake --preset "$1" --log-level=WARNING
  build "$@"
}

# run_suites FOLDER SECONDS [CTEST_OPTION...]: the time limit is for each suite.
run_suites() {
  ctest --test-dir "$1" --timeout "$2" --parallel "$(nproc)" \
    --output-on-failure --no-tests=error "${@:3}"
}

stage_build() { configure_and_build release; }

stage_lint() { scripts/lint.sh; }

stage_test() {
  install_packages peers
  configure_and_build release
  run_suites build 2400
}

stage_cluster() {
  configure_and_build release programs
  tests/cluster/script_test.sh build/bin
}

stage_outside() {
  install_packages peers
  configure_and_build release outside_test
  STOA_FETCH_CONTENT=1 run_suites build 7200 --tests-regex '^outside$'
}

stage_asan() {
  configure_and_build asan
  run_suites build-asan 3600 --label-exclude jvm
}

# ThreadSanitizer cannot see the locks inside a prebuilt gRPC, and crashes in librdkafka's threads.
stage_tsan() {
  local suites=(api base client engine filters fs model recovery replicas simulation)
  configure_and_build tsan "${suites[@]/%/_test}"
  run_suites build-tsan 3600 --tests-regex "^($(IFS='|' && echo "${suites[*]}"))\$"
}

stage_model() {
  configure_and_build release simulation_test
  STOA_SEEDS=${STOA_SEEDS:-2000} run_suites build 14400 --tests-regex '^simulation$'
}

stage_crash() {
  configure_and_build release recovery_test
  STOA_CRASH_STRIDE=${STOA_CRASH_STRIDE:-1} run_suites build 14400 --tests-regex '^recovery$'
}

stage_ads() {
  install_packages peers
  configure_and_build release adaggregator_kafka_test loadgen
  STOA_AD_EVENTS=${STOA_AD_EVENTS:-10000000} GTEST_FILTER='FaultsTest.*' \
    run_suites build 3600 --tests-regex '^adaggregator_kafka$'
  # Each of these fails if an event is missing.
  build/bin/loadgen compare --only ad-counts --records 20000 --rounds 1 --warm-up 0 --memory 512MB
  build/bin/loadgen run ad-latency --rate 1000 --seconds 2 --warm-up 0
}

stage_files() {
  configure_and_build release fsstore_test fsstore_dav_test
  STOA_SEEDS=200 STOA_FOLDER_ENTRIES=150000 STOA_RCLONE_TREE=/usr/include/c++ \
    run_suites build 7200 --tests-regex '^fsstore(_dav)?$'
}

# The targets run side by side. The corpus grows from run to run, and an input that fails is saved
# beside it.
stage_fuzz() {
  local source name words failed=()
  local -A running
  configure_and_build fuzz fuzzers
  for source in tests/fuzz/*_fuzzer.cc; do
    name=$(basename "$source" .cc)
    mkdir -p "build-fuzz/corpus/$name"
    words=()
    [[ ! -f ${source%.cc}.dict ]] || words=("-dict=${source%.cc}.dict")
    "build-fuzz/tests/$name" "build-fuzz/corpus/$name" -timeout=30 "${words[@]}" \
      -max_total_time="${STOA_FUZZ_SECONDS:-600}" -artifact_prefix="build-fuzz/corpus/$name-" \
      >"build-fuzz/$name.log" 2>&1 &
    running[$name]=$!
  done
  for name in "${!running[@]}"; do
    wait "${running[$name]}" || failed+=("build-fuzz/$name.log")
    echo "$name: $(tail -n 1 "build-fuzz/$name.log")"
  done
  ((${#failed[@]} == 0)) || fail "findings in ${failed[*]}"
}

stages=()
for argument in "${@:-quick}"; do
  case $argument in
    quick) stages+=(build lint test) ;;
    full) stages+=(build lint test cluster outside asan tsan model crash ads files fuzz) ;;
    build | lint | test | cluster | outside | asan | tsan | model | crash | ads | files | fuzz) stages+=("$argument") ;;
    --help) usage && exit ;;
    *) fail "there is no stage '$argument'; see --help" ;;
  esac
done

install_packages build test
for stage in "${stages[@]}"; do
  step "$stage"
  "stage_$stage"
done
