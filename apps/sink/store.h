#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "stoa/database.h"

namespace stoa::apps::sink {

struct StoreSpec {
  // The sink keeps the tables NAME_sources and NAME_rejects.
  std::string name;
  // The table that the app's edits go to. It belongs to the data set: nothing
  // else may write to it, and ResetStore drops it.
  TableSchema rows;
  // Whatever the app fixes when a data set is created, such as its format's
  // version. A data set that exists keeps its own.
  std::map<std::string, int64_t> settings;
};

// The tables of one data set. A cheap handle, safe to use from many threads.
struct Store {
  // The family of `rows` that has a column for each source. It is named after
  // `id`, so the database turns away a writer from before a reset.
  std::string MarkFamily() const;
  // The same for the checkpoints in `sources`, and for `rejects`.
  std::string InfoFamily() const;
  // FAILED_PRECONDITION if the data set was reset since it was opened.
  absl::Status CheckNotReset(CallOptions call = {}) const;
  // `failure`, or a clearer one if its cause is that the data set was reset.
  absl::Status Explain(absl::Status failure) const;

  Table rows;     // The app's own, with a further family for the marks.
  Table sources;  // A row for each file and topic partition.
  Table rejects;  // A row for each record that was set aside.
  // Random, and so different in each data set and after each reset.
  std::string id;
  std::map<std::string, int64_t> settings;  // As at creation.
  bool created = false;                     // By the call that returned this.
};

// Opens a data set, after creating what it lacks. Any number of programs may do
// this at once.
absl::StatusOr<Store> EnsureStore(const Database& database,
                                  const StoreSpec& spec);

// Only reads. NOT_FOUND if there is no such data set.
absl::StatusOr<Store> OpenStore(const Database& database,
                                const StoreSpec& spec);

// Drops a data set with its progress, so that its sources can be read again.
// If this is interrupted, the data set cannot be opened until it is repeated.
absl::Status ResetStore(const Database& database, const StoreSpec& spec);

}  // namespace stoa::apps::sink
