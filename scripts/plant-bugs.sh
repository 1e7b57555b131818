#!/bin/bash
# Usage: scripts/plant-bugs.sh [BUG...]
# Shows that the model test catches bugs. For each, it links the test with a broken copy of one
# source file, and fails unless one of STOA_SEEDS seeds (default 500) does. With no BUG, plants all.
set -euo pipefail
source "$(dirname "$0")/common.sh"

# Each bug is four words: its name, the file, the text there, and what replaces it.
bugs=(
  no-log-sync db/engine/wal/group_commit.cc
  'return writer_->Sync();' 'return absl::OkStatus();'

  minor-drops-markers db/engine/compaction/rewrite.cc
  '{takes_all_files, later_version_deletes}' '{memstore == nullptr, later_version_deletes}'

  no-floor-marker db/engine/write/edit_resolver.cc
  'if (versions.oldest == 0) return;' 'return;'

  no-folder-sync db/engine/new_files.cc
  'context_.fs.SyncFolder(RegionFolder(identity_.id))' 'absl::OkStatus()'

  # A compaction has replaced the store file, but a scan is still reading it.
  mob-collected-early db/master/file_collector.cc
  '  AddFiles(manifest.retired);' 'for (auto& file : manifest.retired) files_.insert(file.name);'

  split-clips-nothing db/engine/manifest_cut.cc
  'entry.clipped |= rows != entry.rows;' ''

  merge-lowers-sequence db/engine/manifest_cut.cc
  'std::max(low.flushed, high.flushed)' 'low.flushed'

  merge-lowers-stamp db/engine/manifest_cut.cc
  'std::max(low.last_stamp, high.last_stamp)' 'low.last_stamp'
)

# Runs in the build folder. The linker prefers an object file to its twin in a library.
build_with_bug() {
  local file=$STOA_ROOT/$1 source compile link
  source=$(<"$file")
  [[ $source == *"$2"* ]] || fail "$1 no longer contains '$2'; update this script"
  printf '%s\n' "${source/"$2"/"$3"}" >planted.cc
  compile=$(ninja -t commands simulation_test | grep -F -- "-c $file")
  link=$(ninja -t commands -s tests/simulation_test)
  sh -c "${compile%% -MD *} -w -c planted.cc -o planted.o"
  sh -c "${link/ -o tests\/simulation_test / planted.o -o planted_test }"
}

[[ ${1:-} == --help ]] && usage && exit
for name in "$@"; do
  [[ " ${bugs[*]} " == *" $name db/"* ]] || fail "there is no bug '$name'; they are listed in $0"
done

cd "$STOA_ROOT"
cmake --preset release --log-level=WARNING >/dev/null
build release simulation_test
cd build
for ((i = 0; i < ${#bugs[@]}; i += 4)); do
  name=${bugs[i]}
  [[ $# == 0 || " $* " == *" $name "* ]] || continue
  build_with_bug "${bugs[@]:i+1:3}"
  log=planted-$name.log
  if STOA_SEEDS=${STOA_SEEDS:-500} ./planted_test --gtest_fail_fast >"$log" 2>&1; then
    fail "no seed caught $name"
  fi
  seed=$(grep -o -m1 'STOA_FIRST_SEED=[0-9]*' "$log") || fail "$name crashed the test; see build/$log"
  echo "$name: caught by seed ${seed#*=}; see build/$log"
done
