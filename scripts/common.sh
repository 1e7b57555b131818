# What the scripts share. Source it.
# shellcheck shell=bash

STOA_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

step() { printf '\n== %s\n' "$*"; }

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# The programs take STOA_ variables for their settings. This keeps those of the tests, and the
# user's own, from the programs that the script starts.
hide_stoa_variables() { export -n "${!STOA_@}"; }

# Prints the comment at the top of the running script.
usage() { sed -n '2,/^[^#]/s/^# \?//p' "$STOA_ROOT/scripts/${0##*/}"; }

# install_packages GROUP...: installs what is missing of those groups of packages.txt.
install_packages() {
  local package missing=() as_root=()
  while read -r package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done < <(awk -v groups=" $* " '
    /^\[/ { wanted = index(groups, " " substr($0, 2, length($0) - 2) " "); next }
    wanted && /^[^#]/' "$STOA_ROOT/scripts/packages.txt")
  ((${#missing[@]})) || return 0

  ((EUID == 0)) || as_root=(sudo)
  echo "Installing with ${as_root[*]/%/ }apt-get: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# build PRESET [TARGET...]: builds a configured preset; with no target, all of it.
build() {
  cmake --build --preset "$1" --parallel "$(nproc)" -- "${@:2}"
}
