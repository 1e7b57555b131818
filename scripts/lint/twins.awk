# Usage: awk -f scripts/lint/twins.awk FILE...
# Reports types of one name in one namespace. The linker merges their inline functions without a
# word, so that one's destructor can run on the other.

FNR == 1 { scope = "" }

/^namespace .*\{$/ { scope = scope " " $2 }
/^\}  \/\/ namespace/ { sub(/ [^ ]*$/, "", scope) }

# An unnamed namespace shows as "{".
/^(class|struct) [A-Za-z0-9_]+ (final )?[:{]/ && scope !~ /\{/ {
  name = scope " " $2
  gsub(/::/, " ", name)
  if (name in defined) {
    printf "%s:%d: %s is also defined in %s\n", FILENAME, FNR, $2, defined[name]
    status = 1
  }
  defined[name] = FILENAME
}

END { exit status }
