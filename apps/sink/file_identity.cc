#include "apps/sink/file_identity.h"

#include <algorithm>
#include <set>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "apps/shutdown.h"
#include "apps/text.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::apps::sink {
namespace {

constexpr int64_t kOpeningRecords = 64;
constexpr absl::string_view kAsNewHint =
    "--as-new would count all of it in addition";

// Shared by the files that start with the same record.
std::string KeyPrefix(absl::string_view first_record, absl::string_view scope) {
  return absl::StrFormat("%s%016x/", kFileKeyPrefix,
                         Fingerprint(first_record, Fingerprint(scope)));
}

std::set<absl::string_view> Fingerprints(absl::string_view opening) {
  return absl::StrSplit(opening, absl::ByLength(sizeof(uint64_t)));
}

// Watches a file's records for those of an imported file, elsewhere than at its
// start or in another order.
class RepeatFinder {
 public:
  RepeatFinder(const std::vector<Checkpoint>& known, std::string scope)
      : scope_(std::move(scope)) {
    for (const Checkpoint& file : known) {
      if (file.opening.empty()) continue;
      by_first_[FingerprintAt(file, 0)].push_back(&file);
      by_sum_[file.sum] = &file;
    }
  }

  // `digest` ends with `record`, whose fingerprint is `own`.
  void Add(const FileRecord& record, uint64_t own, const FileDigest& digest) {
    if (!found_.empty()) return;
    if (digest.records() > 1) StartRuns(record, own);
    std::erase_if(runs_, [own](const Run& run) {
      return FingerprintAt(*run.file, run.records) != own;
    });
    for (Run& run : runs_) {
      if (++run.records * sizeof(uint64_t) < run.file->opening.size()) continue;
      found_ = absl::StrFormat(
          "from line %d on it repeats %s, which was imported before; import "
          "the files one by one, not joined",
          run.line, run.file->name);
    }
    const auto twin = by_sum_.find(digest.sum());
    if (twin != by_sum_.end() && twin->second->anchor == digest.records() &&
        !digest.Matches(*twin->second)) {
      found_ = absl::StrFormat(
          "it has the %d records of %s, which was imported before, in another "
          "order",
          digest.records(), twin->second->name);
    }
  }

  // The records so far are those of `file`, and will not be counted again.
  void Continues(const Checkpoint& file) {
    found_.clear();
    runs_.clear();
    // A log that has had only one kind of record may well get more of it.
    monotonous_ = Fingerprints(file.opening).size() == 1 ? &file : nullptr;
  }

  // What is repeated; empty if nothing.
  const std::string& found() const { return found_; }

 private:
  // The last records, which are the first of `file`.
  struct Run {
    const Checkpoint* file = nullptr;
    int64_t line = 0;
    size_t records = 0;
  };

  static uint64_t FingerprintAt(const Checkpoint& file, size_t record) {
    return LoadBigEndian<uint64_t>(&file.opening[record * sizeof(uint64_t)]);
  }

  void StartRuns(const FileRecord& record, uint64_t own) {
    const auto files = by_first_.find(own);
    if (files == by_first_.end()) return;
    const std::string prefix = KeyPrefix(record.identity, scope_);
    for (const Checkpoint* file : files->second) {
      if (file != monotonous_ && absl::StartsWith(file->key, prefix)) {
        runs_.push_back({file, record.line});
      }
    }
  }

  const std::string scope_;
  absl::flat_hash_map<uint64_t, std::vector<const Checkpoint*>> by_first_;
  absl::flat_hash_map<uint64_t, const Checkpoint*> by_sum_;
  const Checkpoint* monotonous_ = nullptr;
  std::vector<Run> runs_;
  std::string found_;
};

}  // namespace

FileDigest::FileDigest(absl::string_view scope) : sum_(Fingerprint(scope)) {}

uint64_t FileDigest::Add(absl::string_view record) {
  const uint64_t own = Fingerprint(record);
  if (++records_ <= kOpeningRecords) AppendBigEndian<uint64_t>(own, opening_);
  fingerprint_ = Fingerprint(EncodeInt64(own), fingerprint_);
  sum_ += own;
  return own;
}

bool FileDigest::Matches(const Checkpoint& checkpoint) const {
  return records_ == checkpoint.anchor &&
         fingerprint_ == checkpoint.fingerprint;
}

bool FileDigest::Resembles(const Checkpoint& checkpoint) const {
  const std::set<absl::string_view> ours = Fingerprints(opening_);
  const std::set<absl::string_view> theirs = Fingerprints(checkpoint.opening);
  const size_t shared = std::ranges::count_if(
      ours, [&theirs](absl::string_view one) { return theirs.contains(one); });
  return 2 * shared >= std::min(ours.size(), theirs.size());
}

void FileDigest::WriteTo(Checkpoint& checkpoint) const {
  checkpoint.anchor = records_;
  checkpoint.fingerprint = fingerprint_;
  checkpoint.sum = sum_;
  checkpoint.opening = opening_;
}

absl::StatusOr<Checkpoint> IdentifyFile(const Store& store, RecordFile& file,
                                        const ImportOptions& options) {
  STOA_ASSIGN_OR_RETURN(std::optional<FileRecord> record, file.Next());
  const std::string prefix =
      KeyPrefix(record ? record->identity : "", options.scope);
  STOA_ASSIGN_OR_RETURN(const std::vector<Checkpoint> known,
                        ListCheckpoints(store, kFileKeyPrefix));
  std::vector<const Checkpoint*> alike;  // They have the same first record.
  for (const Checkpoint& earlier : known) {
    if (absl::StartsWith(earlier.key, prefix)) alike.push_back(&earlier);
  }
  std::ranges::sort(alike, {}, &Checkpoint::anchor);
  Checkpoint fresh;
  fresh.key = absl::StrCat(prefix, alike.size());
  fresh.options = options.decoder_options;

  // Of several that match, the longest.
  const Checkpoint* same = nullptr;
  const Checkpoint* read_otherwise = nullptr;
  FileDigest digest(options.scope);
  RepeatFinder repeats(known, options.scope);
  const auto read_up_to = [&](int64_t records) -> absl::Status {
    while (record && digest.records() < records) {
      if (StopRequested()) return ImportIsInterrupted();
      repeats.Add(*record, digest.Add(record->identity), digest);
      STOA_ASSIGN_OR_RETURN(record, file.Next());
    }
    return absl::OkStatus();
  };
  for (const Checkpoint* earlier : alike) {
    STOA_RETURN_IF_ERROR(read_up_to(earlier->anchor));
    if (!digest.Matches(*earlier)) continue;
    (earlier->options == fresh.options ? same : read_otherwise) = earlier;
    if (earlier == same) repeats.Continues(*same);
  }
  if (!known.empty()) STOA_RETURN_IF_ERROR(read_up_to(INT64_MAX));
  STOA_RETURN_IF_ERROR(file.Rewind());

  if (!options.as_new && !repeats.found().empty()) {
    return absl::FailedPreconditionError(
        repeats.found() + "; --as-new would count those records again");
  }
  if (same != nullptr) return *same;
  if (options.as_new) return fresh;
  if (read_otherwise != nullptr) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "it was imported before, as %s with other options: %s; %s",
        read_otherwise->name, Displayable(read_otherwise->options),
        kAsNewHint));
  }
  for (const Checkpoint* earlier : alike) {
    if (!digest.Resembles(*earlier)) continue;
    return absl::FailedPreconditionError(absl::StrFormat(
        "it starts like %s, of which %d records were imported, but it is "
        "shorter or was edited; put the new records in a file of their own; %s",
        earlier->name, earlier->anchor, kAsNewHint));
  }
  return fresh;
}

}  // namespace stoa::apps::sink
