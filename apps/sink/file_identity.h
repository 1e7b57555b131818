#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "apps/sink/checkpoint.h"
#include "apps/sink/import.h"
#include "apps/sink/record_file.h"

// A file is known by its records, not by its name: logs are renamed and copied,
// and their names are used again.
namespace stoa::apps::sink {

// Sums up a file's records, from the first one on.
class FileDigest {
 public:
  // `scope` is that of ImportOptions.
  explicit FileDigest(absl::string_view scope);

  // Returns the record's own fingerprint.
  uint64_t Add(absl::string_view record);

  int64_t records() const { return records_; }
  // The same for the same records in any order, under one scope.
  uint64_t sum() const { return sum_; }

  // Whether these are the records that `checkpoint` was made from.
  bool Matches(const Checkpoint& checkpoint) const;
  // Whether most of the first records are among those of `checkpoint`.
  bool Resembles(const Checkpoint& checkpoint) const;
  // Makes `checkpoint` stand for these records.
  void WriteTo(Checkpoint& checkpoint) const;

 private:
  int64_t records_ = 0;
  uint64_t fingerprint_ = 0;
  uint64_t sum_;
  std::string opening_;
};

// The checkpoint of the file that this one equals or continues, or else a new
// one. Unless `as_new`, refuses a file that would count records again: an
// edited, shortened or re-sorted copy, one that has an imported file inside it,
// or the same records with other options. Rewinds `file`.
absl::StatusOr<Checkpoint> IdentifyFile(const Store& store, RecordFile& file,
                                        const ImportOptions& options);

}  // namespace stoa::apps::sink
