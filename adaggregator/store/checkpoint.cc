#include "adaggregator/store/checkpoint.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

// Calls `visit` with the name and the value of each stored member.
void ForEachColumn(auto& checkpoint, auto visit) {
  visit("revision", checkpoint.revision);
  visit("generation", checkpoint.generation);
  visit("next", checkpoint.next);
  visit("anchor", checkpoint.anchor);
  visit("fingerprint", checkpoint.fingerprint);
  visit("lost", checkpoint.lost);
  visit("name", checkpoint.name);
  visit("mapping", checkpoint.mapping);
  visit("opening", checkpoint.opening);
}

Checkpoint FromRow(const Row& row) {
  Checkpoint checkpoint = {.key = std::string(row.key())};
  ForEachColumn(checkpoint, [&row]<typename T>(const char* name, T& value) {
    if constexpr (std::integral<T>) {
      value = row.Int64(kInfoFamily, name).value_or(0);
    } else {
      value = std::string(row.Value(kInfoFamily, name).value_or(""));
    }
  });
  return checkpoint;
}

}  // namespace

std::string Checkpoint::MarkName() const {
  return generation == 0 ? key : absl::StrCat(key, "#", generation);
}

absl::StatusOr<Checkpoint> LoadCheckpoint(const Tables& tables,
                                          const std::string& key) {
  STOA_ASSIGN_OR_RETURN(const std::optional<Row> row, tables.sources.Get(key));
  return row ? FromRow(*row) : Checkpoint{.key = key};
}

absl::StatusOr<std::vector<Checkpoint>> ListCheckpoints(
    const Tables& tables, std::string key_prefix) {
  std::vector<Checkpoint> checkpoints;
  for (const absl::StatusOr<Row>& row :
       tables.sources.Scan({.prefix = std::move(key_prefix)})) {
    if (!row.ok()) return row.status();
    checkpoints.push_back(FromRow(*row));
  }
  return checkpoints;
}

absl::Status SaveCheckpoint(const Tables& tables, Checkpoint& checkpoint) {
  RowMutation save(checkpoint.key);
  save.IfEquals(kInfoFamily, "revision",
                checkpoint.stored() ? EncodeInt64(checkpoint.revision) : "");
  Checkpoint saved = checkpoint;
  ++saved.revision;
  ForEachColumn(saved, [&save]<typename T>(const char* name, const T& value) {
    if constexpr (std::integral<T>) {
      save.Set(kInfoFamily, name, EncodeInt64(value));
    } else if (!value.empty()) {
      save.Set(kInfoFamily, name, value);
    }
  });
  STOA_ASSIGN_OR_RETURN(const WriteResult result,
                        tables.sources.Mutate(std::move(save)));
  if (!result.applied) {
    return absl::AbortedError("another program is counting the same events");
  }
  checkpoint.revision = saved.revision;
  return absl::OkStatus();
}

}  // namespace stoa::ads
