#include "apps/sink/checkpoint.h"

#include <optional>
#include <utility>

#include "absl/random/random.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::apps::sink {
namespace {

// Calls `visit` with the name and the value of each stored member.
void ForEachColumn(auto& checkpoint, auto visit) {
  visit("revision", checkpoint.revision);
  visit("generation", checkpoint.generation);
  visit("name", checkpoint.name);
  visit("next", checkpoint.next);
  visit("end", checkpoint.end);
  visit("seen", checkpoint.seen);
  visit("counted", checkpoint.totals.counted);
  visit("ignored", checkpoint.totals.ignored);
  visit("rejected", checkpoint.totals.rejected);
  visit("newest", checkpoint.totals.newest);
  visit("anchor", checkpoint.anchor);
  visit("fingerprint", checkpoint.fingerprint);
  visit("options", checkpoint.options);
  if (checkpoint.kind == SourceProgress::Kind::kFile) {
    visit("opening", checkpoint.opening);
    visit("sum", checkpoint.sum);
    visit("unfinished", checkpoint.unfinished);
  } else {
    visit("lost", checkpoint.lost);
    visit("unreached", checkpoint.unreached);
    visit("stop", checkpoint.stop);
    visit("stopped", checkpoint.stopped);
    visit("go_on", checkpoint.go_on);
  }
}

// Numbers and enumerations.
template <typename T>
std::string Encode(T number) {
  return EncodeInt64(static_cast<int64_t>(number));
}
template <typename T>
void Decode(absl::string_view bytes, T& number) {
  number = static_cast<T>(DecodeInt64(bytes).value_or(0));
}

std::string Encode(const std::string& text) { return text; }
void Decode(absl::string_view bytes, std::string& text) {
  text = std::string(bytes);
}

std::string Encode(absl::Time time) {
  return time == absl::InfinitePast() ? ""
                                      : EncodeInt64(absl::ToUnixMillis(time));
}
void Decode(absl::string_view bytes, absl::Time& time) {
  if (const auto millis = DecodeInt64(bytes)) {
    time = absl::FromUnixMillis(*millis);
  }
}

std::string Encode(const std::vector<Range>& ranges) {
  std::string bytes;
  for (const Range& range : ranges) {
    absl::StrAppend(&bytes, EncodeInt64(range.start), EncodeInt64(range.end));
  }
  return bytes;
}
void Decode(absl::string_view bytes, std::vector<Range>& ranges) {
  constexpr size_t kNumber = sizeof(int64_t);
  for (; bytes.size() >= 2 * kNumber; bytes.remove_prefix(2 * kNumber)) {
    ranges.push_back({LoadBigEndian<int64_t>(bytes.data()),
                      LoadBigEndian<int64_t>(bytes.data() + kNumber)});
  }
}

Checkpoint FromRow(const Store& store, absl::string_view key, const Row& row) {
  Checkpoint checkpoint;
  checkpoint.key = std::string(key);
  if (absl::StartsWith(key, kKafkaKeyPrefix)) {
    checkpoint.kind = SourceProgress::Kind::kPartition;
  }
  const std::string family = store.InfoFamily();
  ForEachColumn(checkpoint, [&](const char* name, auto& value) {
    Decode(row.Value(family, name).value_or(""), value);
  });
  return checkpoint;
}

// The first is random, so that no revision from before a reset fits after it.
int64_t NextRevision(int64_t revision) {
  if (revision != 0) return revision + 1;
  return absl::Uniform<int64_t>(absl::BitGen(), 1, int64_t{1} << 62);
}

}  // namespace

std::string Checkpoint::MarkName() const {
  return generation == 0 ? key : absl::StrCat(key, "#", generation);
}

absl::StatusOr<std::vector<Checkpoint>> ListCheckpoints(const Store& store,
                                                        std::string key_prefix,
                                                        CallOptions call) {
  std::vector<Checkpoint> checkpoints;
  for (const absl::StatusOr<Row>& row :
       store.sources.Scan({.prefix = std::move(key_prefix)}, call)) {
    if (!row.ok()) return row.status();
    Checkpoint checkpoint = FromRow(store, row->key(), *row);
    if (checkpoint.stored()) checkpoints.push_back(std::move(checkpoint));
  }
  return checkpoints;
}

absl::StatusOr<std::vector<Checkpoint>> LoadCheckpoints(
    const Store& store, const std::vector<std::string>& keys,
    CallOptions call) {
  const auto rows = store.sources.GetBatch(keys, {}, call);
  std::vector<Checkpoint> checkpoints;
  for (size_t i = 0; i < keys.size(); ++i) {
    STOA_RETURN_IF_ERROR(rows[i].status());
    checkpoints.push_back(FromRow(store, keys[i], rows[i]->value_or(Row())));
  }
  return checkpoints;
}

std::vector<absl::Status> SaveCheckpoints(
    const Store& store, const std::vector<Checkpoint*>& checkpoints,
    CallOptions call) {
  const std::string family = store.InfoFamily();
  std::vector<RowMutation> saves;
  for (Checkpoint* checkpoint : checkpoints) {
    RowMutation& save = saves.emplace_back(checkpoint->key);
    save.IfEquals(
        family, "revision",
        checkpoint->stored() ? EncodeInt64(checkpoint->revision) : "");
    checkpoint->revision = NextRevision(checkpoint->revision);
    ForEachColumn(*checkpoint, [&](const char* name, const auto& value) {
      save.Set(family, name, Encode(value));
    });
  }
  std::vector<absl::Status> results;
  for (const auto& saved : store.sources.MutateBatch(std::move(saves), call)) {
    results.push_back(
        saved.ok() && !saved->applied
            ? absl::AbortedError("another program is reading the same records")
            : saved.status());
  }
  return results;
}

absl::Status SaveCheckpoint(const Store& store, Checkpoint& checkpoint) {
  return SaveCheckpoints(store, {&checkpoint}).front();
}

}  // namespace stoa::apps::sink
