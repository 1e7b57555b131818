#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "apps/sink/decoder.h"
#include "apps/sink/record_file.h"
#include "apps/sink/store.h"
#include "apps/sink/summary.h"

namespace stoa::apps::sink {

struct ImportOptions {
  // Whatever changes how the decoder reads a record, as it would be typed. A
  // file that was imported with other options is refused.
  std::string decoder_options;
  // The same lines are different records under each scope: say, where an option
  // gives what the lines themselves leave out.
  std::string scope;
  // Reads all of a file that would be refused as a changed copy of another.
  bool as_new = false;
  // Otherwise each record is a write of its own, which is far slower.
  bool preaggregate = true;
};

// Applies the records of a file that no earlier import has, with a progress bar
// on a terminal. A file is known by its records, whatever its name. After any
// failure, calling this again finishes the job.
//   INVALID_ARGUMENT     no record of a new file counts; nothing was recorded
//   FAILED_PRECONDITION  it would count records of an imported file again
//   CANCELLED            a stop was requested
absl::StatusOr<Summary> Import(const Store& store, RecordFile& file,
                               Decoder decoder,
                               const ImportOptions& options = {});

}  // namespace stoa::apps::sink
