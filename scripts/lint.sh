#!/bin/bash
# Usage: scripts/lint.sh [FILE...]
# Checks the given files, or all of the project's, and reports every finding.
#
#   .h .cc      clang-format, the layers, types of one name, clang-tidy with Clang's warnings
#   .proto      clang-format
#   .java       clang-format, javac -Xlint
#   .sh         shellcheck, shfmt
#   .py         black, flake8, mypy
#   .js         clang-format, eslint
#   .css        syntax, properties and values, by css-tree
#
# clang-tidy sees a header through the .cc files that include it.
set -euo pipefail
source "$(dirname "$0")/common.sh"

if [[ ${1-} == --help ]]; then
  usage
  exit
fi

install_packages build test

files=()
for file in "$@"; do
  [[ -f $file ]] || fail "$file is not a file"
  files+=("$(realpath --relative-to="$STOA_ROOT" "$file")")
done
cd "$STOA_ROOT"
if (($# == 0)); then
  mapfile -t files < <(git ls-files --cached --others --exclude-standard |
    grep -vxFf <(git ls-files --deleted))
  ((${#files[@]})) || fail "git lists no files in $STOA_ROOT"
fi

failed=()

# check NAME PATTERN COMMAND...: runs the command on the files that match, if any do.
check() {
  local matches
  mapfile -t matches < <(printf '%s\n' "${files[@]}" | grep -E "$2")
  ((${#matches[@]})) || return 0
  echo "$1: ${#matches[@]} files"
  "${@:3}" "${matches[@]}" || failed+=("$1")
}

# The jars' own faults, such as annotations that they do not ship, are no findings.
lint_java() {
  local class_path
  install_packages peers
  class_path=$(scripts/peers/peers.sh classpath java "$@") || return 1
  javac -Xlint:all,-classfile,-path -Werror -proc:none -encoding UTF-8 \
    -cp "$class_path" -d build/java-lint "$@"
}

lint_python_types() {
  local stubs=build/python-lint/stubs
  mkdir -p "$stubs"
  protoc -I db/rpc/proto --mypy_out="quiet:$stubs" --mypy_grpc_out="quiet:$stubs" \
    db/rpc/proto/stoa/v1/*.proto || return 1
  MYPYPATH=$stubs /usr/bin/mypy --config-file scripts/lint/python.cfg --no-error-summary "$@"
}

# Debian's modules, which a Node.js from elsewhere would not find.
export NODE_PATH=/usr/share/nodejs

shell_scripts='\.sh$|^\.ci/run$'
check clang-format '\.(h|cc|proto|java|js)$' clang-format-16 --dry-run --Werror
check layers '\.(h|cc)$' awk -f scripts/lint/layers.awk db/CMakeLists.txt
check twins '\.(h|cc)$' awk -f scripts/lint/twins.awk
check shellcheck "$shell_scripts" shellcheck --external-sources --source-path=SCRIPTDIR:scripts
check shfmt "$shell_scripts" shfmt --diff --indent 2 --case-indent
check black '\.py$' /usr/bin/black --check --diff --quiet
check flake8 '\.py$' /usr/bin/flake8 --config scripts/lint/python.cfg
check mypy '\.py$' lint_python_types
check eslint '\.js$' /usr/bin/eslint --no-eslintrc --config scripts/lint/eslint.json --format unix
check css '\.css$' node scripts/lint/css.js
check javac '\.java$' lint_java
check clang-tidy '\.cc$' scripts/lint/tidy.sh

((${#failed[@]} == 0)) || fail "findings from ${failed[*]}"
echo "No findings."
