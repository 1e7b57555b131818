#include "apps/sink/file_identity.h"

#include <algorithm>
#include <set>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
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

}  // namespace

void FileDigest::Add(absl::string_view record) {
  const uint64_t own = Fingerprint(record);
  if (++records_ <= kOpeningRecords) AppendBigEndian<uint64_t>(own, opening_);
  fingerprint_ = Fingerprint(EncodeInt64(own), fingerprint_);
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
  checkpoint.opening = opening_;
}

absl::StatusOr<Checkpoint> IdentifyFile(const Store& store, RecordFile& file,
                                        const ImportOptions& options) {
  STOA_ASSIGN_OR_RETURN(std::optional<FileRecord> record, file.Next());
  const std::string prefix =
      KeyPrefix(record ? record->identity : "", options.scope);
  STOA_ASSIGN_OR_RETURN(std::vector<Checkpoint> known,
                        ListCheckpoints(store, prefix));
  std::ranges::sort(known, {}, &Checkpoint::anchor);
  Checkpoint fresh;
  fresh.key = absl::StrCat(prefix, known.size());
  fresh.options = options.decoder_options;

  // Of several that match, the longest.
  const Checkpoint* same = nullptr;
  const Checkpoint* read_otherwise = nullptr;
  FileDigest digest;
  const auto read_up_to = [&](int64_t records) -> absl::Status {
    while (record && digest.records() < records) {
      digest.Add(record->identity);
      STOA_ASSIGN_OR_RETURN(record, file.Next());
    }
    return absl::OkStatus();
  };
  for (const Checkpoint& earlier : known) {
    STOA_RETURN_IF_ERROR(read_up_to(earlier.anchor));
    if (!digest.Matches(earlier)) continue;
    (earlier.options == fresh.options ? same : read_otherwise) = &earlier;
  }
  STOA_RETURN_IF_ERROR(read_up_to(kOpeningRecords));
  STOA_RETURN_IF_ERROR(file.Rewind());

  if (same != nullptr) return *same;
  if (options.as_new) return fresh;
  if (read_otherwise != nullptr) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "it was imported before, as %s with other options: %s; %s",
        read_otherwise->name, Displayable(read_otherwise->options),
        kAsNewHint));
  }
  for (const Checkpoint& earlier : known) {
    if (!digest.Resembles(earlier)) continue;
    return absl::FailedPreconditionError(absl::StrFormat(
        "it starts like %s, of which %d records were imported, but it is "
        "shorter or was edited; put the new records in a file of their own; %s",
        earlier.name, earlier.anchor, kAsNewHint));
  }
  return fresh;
}

}  // namespace stoa::apps::sink
