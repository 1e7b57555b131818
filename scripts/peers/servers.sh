# shellcheck shell=bash disable=SC2154  # Part of peers.sh; jvm.sh sets $java_options.
# Starts the JVMs of one peer, and sees that none of them outlives the script.

declare -A server_names=() # By process id.

# shellcheck disable=SC2034  # For the peers: trades top speed for a quick start.
quick_start=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC)

is_listening() { # PORT
  (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null
}

# Picks from below the kernel's ephemeral range, so that no outgoing connection takes the port
# before its server binds it.
free_ports() { # COUNT
  local port ports=()
  while ((${#ports[@]} < $1)); do
    port=$((10000 + SRANDOM % 22000))
    is_listening "$port" || ports[port]=$port
  done
  printf '%s\n' "${ports[@]}"
}

# Sends a request to a server on this machine and prints its whole answer.
ask() ( # PORT REQUEST
  exec 2>/dev/null 3<>"/dev/tcp/127.0.0.1/$1" && printf '%s' "$2" >&3 && timeout 10 cat <&3
)

# Sets $dir, and holds it for as long as any of this peer's processes lives.
claim_folder() { # FOLDER
  dir=$(realpath -m "$1")
  [[ $dir != *[,:\\]* ]] || fail "Java's settings cannot name $dir, which has a comma, colon or backslash"
  mkdir -p "$dir"
  # Java reads .properties files as Latin-1, so those name folders relative to this one.
  cd "$dir" || exit
  exec 8>"$dir/peer.lock"
  flock --wait 5 8 || fail "another peer is running in $dir"
  trap kill_servers EXIT
  trap 'exit 0' HUP INT TERM
}

require_set_up() { # FILE
  [[ -f $dir/$1 ]] || fail "$dir is not the folder of such a server; 'peers.sh set-up' makes those"
}

kill_servers() {
  ((${#server_names[@]})) || return 0
  {
    kill -KILL "${!server_names[@]}" || true
    wait
  } 2>/dev/null
}

start_server() { # NAME JAVA_ARGUMENT...
  : >"$dir/$1.log"
  setpriv --pdeathsig KILL java -Dpeers.log=INFO -XX:-UsePerfData "${java_options[@]}" "${@:2}" \
    </dev/null >>"$dir/$1.log" 2>&1 &
  server_names[$!]=$1
  echo $! >"$dir/$1.pid"
}

run_to_end() { # NAME JAVA_ARGUMENT...
  start_server "$@"
  wait $! || fail "the $1 step failed; see $dir/$1.log"
  unset "server_names[$!]"
  rm "$dir/$1.pid"
}

fail_if_a_server_ended() {
  local pid log
  for pid in "${!server_names[@]}"; do
    kill -0 "$pid" 2>/dev/null && continue
    log=$dir/${server_names[$pid]}.log
    unset "server_names[$pid]"
    tail -n 20 "$log" >&2
    fail "a server has ended; see $log"
  done
}

# Repeats the command until it succeeds.
await() { # NAME COMMAND...
  local deadline=$((SECONDS + 600))
  until "${@:2}" >/dev/null; do
    fail_if_a_server_ended
    ((SECONDS < deadline)) || fail "$1 did not start within 10 minutes; see $dir/$1.log"
    sleep 0.1
  done
}

await_log() { # NAME TEXT
  await "$1" grep -qF "$2" "$dir/$1.log"
}

watch_servers() {
  while true; do
    fail_if_a_server_ended
    wait -n || true
  done
}
