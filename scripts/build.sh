#!/bin/bash
# Usage: scripts/build.sh
# Installs the Debian packages that are missing and builds the programs into build/bin.
set -euo pipefail
source "$(dirname "$0")/common.sh"
cd "$STOA_ROOT"

if (($#)); then
  usage
  [[ $1 == --help ]]
  exit
fi

install_packages build
# A build folder that is set up already keeps its settings, and so its tests.
[[ -f build/build.ninja ]] || cmake --preset release -DSTOA_BUILD_TESTS=OFF
build release programs
echo "The programs are in $STOA_ROOT/build/bin."
