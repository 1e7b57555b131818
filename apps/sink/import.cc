#include "apps/sink/import.h"

#include <utility>

#include "absl/time/clock.h"
#include "apps/progress.h"
#include "apps/shutdown.h"
#include "apps/sink/batch.h"
#include "apps/sink/file_identity.h"
#include "stoa/status.h"

namespace stoa::apps::sink {
namespace {

// Asking a file for its offset is a system call.
constexpr int64_t kRecordsPerBarUpdate = 4096;

// A record's position is its number in the file, from 0.
class Importer {
 public:
  Importer(const Store& store, RecordFile& file, Batch& batch,
           Checkpoint checkpoint, absl::string_view scope)
      : store_(store),
        file_(file),
        batch_(batch),
        checkpoint_(std::move(checkpoint)),
        source_(batch.AddSource(checkpoint_)),
        bar_({.label = checkpoint_.name,
              .total = file.text_file().bytes().size()}),
        digest_(scope) {}

  absl::StatusOr<Summary> Run() {
    if (!checkpoint_.stored()) STOA_RETURN_IF_ERROR(CheckThatARecordCounts());
    while (true) {
      STOA_ASSIGN_OR_RETURN(const std::optional<FileRecord> record, Next());
      if (!record) break;
      Take(*record);
      // A replay is finished before `seen`, which it depends on, changes.
      if (batch_.full() || digest_.records() == checkpoint_.anchor) {
        STOA_RETURN_IF_ERROR(Commit(/*finished=*/false));
      }
    }
    STOA_RETURN_IF_ERROR(Commit(/*finished=*/true));
    return summary_;
  }

 private:
  absl::StatusOr<std::optional<FileRecord>> Next() {
    if (StopRequested()) return ImportIsInterrupted();
    if (++reads_ % kRecordsPerBarUpdate == 0) {
      bar_.Set(file_.text_file().bytes().offset());
    }
    return file_.Next();
  }

  bool Decode(const FileRecord& record) {
    if (!record.too_long) {
      const bool replay = digest_.records() < checkpoint_.anchor;
      return batch_.Decode({.text = record.text,
                            .written_by = replay ? checkpoint_.seen : began_});
    }
    batch_.Reject({record.text}, RecordIsTooLong());
    return false;
  }

  // A file in which nothing counts is most likely read with the wrong options,
  // and must not be recorded as read.
  absl::Status CheckThatARecordCounts() {
    Summary seen;
    while (true) {
      STOA_ASSIGN_OR_RETURN(const std::optional<FileRecord> record, Next());
      if (!record) return seen.NothingCounts();
      if (Decode(*record)) return file_.Rewind();
      batch_.Tally(source_, record->line, seen);
    }
  }

  void Take(const FileRecord& record) {
    const int64_t position = digest_.records();
    if (position < checkpoint_.next) {
      ++summary_.skipped;
    } else if (Decode(record) || record.terminated) {
      batch_.Add(source_, position, record.line);
    } else {
      // What may be half a line is left for an import after the log has grown.
      batch_.Tally(source_, record.line, summary_);
      batch_.LogIfRejected(source_, record.line);
      return;
    }
    digest_.Add(record.identity);
  }

  // The records are vouched for before any row marks them, so that a file which
  // differs from them can never meet those marks.
  absl::Status Commit(bool finished) {
    if (digest_.records() <= checkpoint_.next && !checkpoint_.unfinished) {
      return absl::OkStatus();
    }
    if (digest_.records() > checkpoint_.anchor) {
      digest_.WriteTo(checkpoint_);
      checkpoint_.seen = began_;
      checkpoint_.unfinished = true;
      STOA_RETURN_IF_ERROR(SaveCheckpoint(store_, checkpoint_));
    }
    STOA_RETURN_IF_ERROR(batch_.Write());
    checkpoint_.next = digest_.records();
    checkpoint_.totals += batch_.summary(source_).totals;
    checkpoint_.unfinished = !finished;
    summary_ += batch_.summary(source_);
    batch_.Clear();
    return SaveCheckpoint(store_, checkpoint_);
  }

  const Store& store_;
  RecordFile& file_;
  Batch& batch_;
  Checkpoint checkpoint_;
  const Batch::SourceId source_;
  const absl::Time began_ = absl::Now();
  apps::Progress bar_;
  int64_t reads_ = 0;
  FileDigest digest_;
  Summary summary_;
};

}  // namespace

absl::StatusOr<Summary> Import(const Store& store, RecordFile& file,
                               Decoder decoder, const ImportOptions& options) {
  STOA_ASSIGN_OR_RETURN(Checkpoint checkpoint,
                        IdentifyFile(store, file, options));
  checkpoint.name = file.text_file().name();
  Batch batch(store, std::move(decoder), options.preaggregate);
  absl::StatusOr<Summary> summary =
      Importer(store, file, batch, std::move(checkpoint), options.scope).Run();
  return summary.ok() ? summary : store.Explain(summary.status());
}

}  // namespace stoa::apps::sink
