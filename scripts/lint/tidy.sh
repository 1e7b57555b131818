#!/bin/bash
# Runs clang-tidy on the given .cc files, on all cores. Paths are relative to the project's root.
#
# A pass is remembered under a hash of the linter, its settings, the file's flags, and the text of
# the file and of the project's headers that it includes. The hash leaves out where the checkout
# is, so all of a user's checkouts share the passes.
set -euo pipefail
source "$(dirname "$0")/../common.sh"
cd "$STOA_ROOT"

# The compiler's flags for a file, as shell words. One that no target compiles yet gets those of
# the tests' support library.
flags_of() {
  jq -r --arg file "$STOA_ROOT/$1" --arg support "$STOA_ROOT/tests/support/fake_admin.cc" '
    first((.[] | select(.file == $file)), (.[] | select(.file == $support)))
    | .command | sub("^\\S+ "; "") | sub(" -o .*"; "")' build/compile_commands.json
}

tidy_file() {
  local file=$1 flags inputs key findings
  eval "flags=($(flags_of "$file") -Wno-unknown-warning-option)"
  if [[ $file == tests/* ]]; then flags+=(-w); else flags+=(-Wthread-safety); fi

  inputs=$(clang++-16 "${flags[@]}" -w -MM -MT '' "$file") || return 1
  key=$({
    echo "$linter $file ${flags[*]//"$STOA_ROOT"/}"
    sed 's/^://; s/\\$//' <<<"$inputs" | xargs cat
  } | sha256sum | cut -d' ' -f1)
  [[ ! -e $passes/$key ]] || return 0

  if ! findings=$(clang-tidy-16 --quiet "$file" -- "${flags[@]}" 2>&1); then
    grep -v ' generated\.$' <<<"$findings"
    return 1
  fi
  touch "$passes/$key"
}

cmake --preset release --log-level=WARNING >/dev/null
ninja -C build -t targets all | sed -n 's/\(\.pb\.h\): CUSTOM_COMMAND$/\1/p' |
  xargs --no-run-if-empty ninja -C build --quiet

passes=${XDG_CACHE_HOME:-$HOME/.cache}/stoa/clang-tidy
linter=$(clang-tidy-16 --version | grep version | cat - .clang-tidy | sha256sum)
mkdir -p "$passes"
export STOA_ROOT passes linter
export -f flags_of tidy_file
printf '%s\0' "$@" | xargs -0 -n 1 -P "$(nproc)" bash -o pipefail -c 'tidy_file "$@"' tidy
