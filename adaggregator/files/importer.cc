#include "adaggregator/files/importer.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "adaggregator/files/event_file.h"
#include "adaggregator/files/file_identity.h"
#include "adaggregator/text.h"
#include "apps/shutdown.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

absl::Status Interrupted() {
  return absl::CancelledError("interrupted; the same command goes on");
}

// Rewinds `file`.
absl::StatusOr<bool> HasEventThatCounts(EventFile& file) {
  bool found = false;
  while (!found) {
    if (apps::StopRequested()) return Interrupted();
    STOA_ASSIGN_OR_RETURN(const std::optional<Record> record, file.Next());
    if (!record) break;
    const absl::StatusOr<Event> event = file.Decode();
    found = event.ok() && event->counts();
  }
  STOA_RETURN_IF_ERROR(file.Rewind());
  return found;
}

// A record's position is its number in the file, from 0.
class Import {
 public:
  Import(const Tables& tables, EventFile& file, Checkpoint checkpoint)
      : tables_(tables),
        file_(file),
        checkpoint_(std::move(checkpoint)),
        aggregator_(tables),
        source_(aggregator_.AddSource(checkpoint_)) {}

  absl::StatusOr<Summary> Run() {
    if (!mapping_works_) {
      STOA_ASSIGN_OR_RETURN(mapping_works_, HasEventThatCounts(file_));
    }
    while (!apps::StopRequested()) {
      STOA_ASSIGN_OR_RETURN(const std::optional<Record> record, file_.Next());
      if (!record) {
        STOA_RETURN_IF_ERROR(Commit());
        return aggregator_.summary();
      }
      Take(*record);
      if (aggregator_.full()) STOA_RETURN_IF_ERROR(Commit());
    }
    return Interrupted();
  }

 private:
  void Take(const Record& record) {
    const int64_t position = digest_.records();
    if (position < checkpoint_.next) {
      aggregator_.NoteRepeats(1);
      digest_.Add(record.identity);
      return;
    }
    const absl::StatusOr<Event> event = file_.Decode();
    // What may be half a line is left for an import after the log has grown.
    const bool settled = record.terminated || (event.ok() && event->counts());
    if (settled) digest_.Add(record.identity);
    if (event.ok()) {
      aggregator_.Add(source_, position, *event);
      return;
    }
    const Reject reject = {
        absl::StrCat(checkpoint_.name, " line ", record.line),
        event.status().message(), record.text};
    if (settled) {
      aggregator_.AddReject(source_, position, reject);
    } else {
      aggregator_.NoteReject(reject);
    }
  }

  // The records are vouched for before any row marks them, so that a file which
  // differs from them can never meet those marks.
  absl::Status Commit() {
    if (!mapping_works_) return aggregator_.NothingCounts();
    if (digest_.records() <= checkpoint_.next) return absl::OkStatus();
    if (digest_.records() > checkpoint_.anchor) {
      digest_.WriteTo(checkpoint_);
      STOA_RETURN_IF_ERROR(SaveCheckpoint(tables_, checkpoint_));
    }
    STOA_RETURN_IF_ERROR(aggregator_.Commit());
    checkpoint_.next = digest_.records();
    return SaveCheckpoint(tables_, checkpoint_);
  }

  const Tables& tables_;
  EventFile& file_;
  Checkpoint checkpoint_;
  Aggregator aggregator_;
  const Aggregator::SourceId source_;
  FileDigest digest_;
  bool mapping_works_ = checkpoint_.stored();
};

}  // namespace

absl::StatusOr<Summary> ImportFile(const Tables& tables, EventFile& file,
                                   bool as_new) {
  STOA_ASSIGN_OR_RETURN(Checkpoint checkpoint,
                        IdentifyFile(tables, file, as_new));
  checkpoint.name = Displayable(file.path());
  return Import(tables, file, std::move(checkpoint)).Run();
}

}  // namespace stoa::ads
