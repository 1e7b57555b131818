# Usage: awk -f scripts/lint/layers.awk db/CMakeLists.txt FILE...
# Reports each #include that goes against the layers. Paths are relative to the project's root.
# The order of db/'s folders is the one in which db/CMakeLists.txt adds them.

function top(path, parts) {
  split(path, parts, "/")
  return parts[1]
}

function layer(path, parts) {
  split(path, parts, "/")
  return rank[parts[2]]
}

# Why `file` may not include `header`, or "" if it may.
function objection(file, header) {
  if (top(header) !~ /^(db|apps|adaggregator|fsstore|loadgen|tests)$/) return ""
  if (file ~ /^(tests|loadgen\/(micro|cluster|reports|webdav))\//) return ""
  if (file ~ /^db\/include\//) return "a public header includes only public headers"
  if (file ~ /^db\/console\// && top(header) == "apps") return ""
  if (file ~ /^apps\// && file !~ /^apps\/starter\// && top(header) == "db") {
    return file ~ /\.cc$|\/internal\// ? "" : "a header of apps/ that is installed shows nothing of db/"
  }
  if (top(file) == "db") {
    if (!layer(file)) return "its folder is not in db/CMakeLists.txt"
    if (top(header) == "db" && layer(header) && layer(header) <= layer(file)) return ""
    return "a folder of db/ includes only the folders before it in db/CMakeLists.txt"
  }
  if (file ~ /^loadgen\/compare\// && header ~ /^fsstore\/store\//) return ""
  if (top(header) == top(file) || top(header) == "apps") return ""
  return "a service includes only its own headers, apps/ and stoa/"
}

FILENAME == ARGV[1] {
  if (/^stoa_add_folders\(/) listing = 1
  if (listing) {
    count = split($0, words, /[() ]+/)
    for (i = 1; i <= count; i++) rank[words[i]] = ++folders
  }
  if (/\)/) listing = 0
  next
}

/^#include ["<]/ {
  header = substr($2, 2, length($2) - 2)
  reason = header ~ /\.\.\// ? "includes start at the project's root" : objection(FILENAME, header)
  if (reason != "") {
    printf "%s:%d: may not include %s: %s\n", FILENAME, FNR, header, reason
    status = 1
  }
}

END { exit status }
