# shellcheck shell=bash disable=SC2154  # Part of peers.sh, which sets $here.
# Fetches jars, and compiles and runs Java programs.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/stoa/peers

# Under the C locale, Java cannot open a file whose path is not ASCII.
export LC_ALL=C.UTF-8

# HBase reaches into these parts of the JDK.
java_options=(-Djava.net.preferIPv4Stack=true
  -Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true)
for package in java.{io,lang,lang.reflect,nio,util,util.concurrent} jdk.internal.{misc,ref} sun.nio.ch; do
  java_options+=("--add-opens=java.base/$package=ALL-UNNAMED")
done

require() { # PROGRAM DEBIAN_PACKAGE
  command -v "$1" >/dev/null || fail "$1 is not installed; on Debian, run: apt-get install $2"
}

# Prints the path of a folder in the cache. If it is missing, COMMAND gets an empty folder to
# fill. Any number of callers may race: one builds, and none sees a part of the result.
cached_folder() ( # NAME INPUTS COMMAND...
  folder=$cache/$1-$(sha256sum <<<"$2" | cut -c-16)
  if [[ ! -d $folder ]]; then
    mkdir -p "$cache"
    exec 9>"$folder.lock"
    flock 9
  fi
  if [[ ! -d $folder ]]; then
    rm -rf "$folder.partial"
    mkdir "$folder.partial"
    "${@:3}" "$folder.partial" >&2
    mv "$folder.partial" "$folder"
  fi
  echo "$folder"
)

fetch_jars() { # PEER FOLDER
  require mvn maven
  echo "peers.sh: fetching the jars of $1 into $cache"
  mvn --batch-mode --quiet --file "$here/$1.pom.xml" "-DoutputDirectory=$2" \
    dependency:copy-dependencies || fail "Maven could not fetch the jars of $1"
}

class_path() { # PEER
  [[ -f $here/$1.pom.xml ]] || fail "unknown peer '$1'; there are hbase and kafka"
  require java default-jdk-headless
  local jars
  jars=$(cached_folder "$1" "$(<"$here/$1.pom.xml")" fetch_jars "$1")
  echo "$here/conf:$jars/*"
}

# HBase's jars, and Kafka's client if one of the files imports it.
program_class_path() { # FILE...
  local path kafka
  path=$(class_path hbase)
  if grep --quiet '^import org\.apache\.kafka\.' "$@"; then
    kafka=$(class_path kafka)
    kafka=${kafka#*:}
    path+=:$(echo "${kafka%/*}"/kafka-clients-*.jar)
  fi
  echo "$path"
}

compile() { # FILE CLASS_PATH FOLDER
  require javac default-jdk-headless
  javac -J-XX:TieredStopAtLevel=1 -proc:none -encoding UTF-8 -cp "$2" -d "$3" "$1"
}

# Prints the folder that holds a source file's classes.
compiled() { # FILE
  local path
  path=$(program_class_path "$1")
  cached_folder "$(basename "$1" .java)" "${path#*:} $(<"$1")" compile "$1" "$path"
}

run_program() { # [JVM_OPTION...] FILE [ARGUMENT...]
  while [[ ${1:-} == -* ]]; do
    java_options+=("$1")
    shift
  done
  [[ -f ${1:-} && $1 == *.java ]] || fail "'${1:-}' is not a Java source file"
  local name package path classes
  name=$(basename "$1" .java)
  package=$(sed -n 's/^package \(.*\);$/\1./p' "$1")
  path=$(program_class_path "$1")
  classes=$(compiled "$1")
  exec java -Dpeers.log=ERROR "${java_options[@]}" -cp "$classes:$path" "$package$name" "${@:2}"
}
