#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "apps/sink/store.h"

namespace stoa::apps::sink {

// Edits in memory, grouped by their row, that are applied exactly once.
//
// Each row has a mark for each source: the last position that it holds. A write
// leaves out the edits at or below the marks, and moves the marks along with
// the cells, on condition that they have not moved since they were read. So any
// number of writers may repeat records, in batches of any size, provided that
// each adds a source's records in order, from a position below which all are
// applied, and stops at a batch that fails.
class RowBatch {
 public:
  using SourceId = int32_t;

  // The record that an edit comes from.
  struct Origin {
    SourceId source = 0;
    int64_t position = 0;

    bool operator==(const Origin&) const = default;
  };

  // With `preaggregate`, a row gets one mutation for the whole batch, and
  // otherwise one for each record.
  RowBatch(Store store, bool preaggregate);

  // Valid as long as this object.
  SourceId AddSource(const std::string& mark_name);
  const std::string& mark_name(SourceId source) const {
    return mark_names_[source];
  }

  // `column` is "family:qualifier".
  void Increment(Origin origin, absl::string_view row, absl::string_view column,
                 int64_t amount);
  void Set(Origin origin, absl::string_view row, absl::string_view column,
           absl::string_view value);

  bool full() const;
  void Clear();

  // Returns how many mutations took effect, and leaves the batch empty. After
  // an error, some rows may hold their edits and others not.
  absl::StatusOr<int64_t> Write(CallOptions call = {});

 private:
  struct Entry {
    Origin origin() const { return {source, position}; }

    int64_t position;
    int64_t operand;  // An amount, or an index into values_.
    SourceId source;
    uint32_t column : 31;  // An index into columns_.
    uint32_t is_set : 1;
  };
  using Rows = absl::flat_hash_map<std::string, std::vector<Entry>>;
  using RowList = std::vector<const Rows::value_type*>;
  // By source, the marks that a row is expected to have.
  using Marks = absl::flat_hash_map<SourceId, int64_t>;

  void Add(Origin origin, absl::string_view row, absl::string_view column,
           bool is_set, int64_t operand);
  absl::StatusOr<int64_t> WriteRows(CallOptions call);
  // Returns the rows that another writer changed in between.
  absl::StatusOr<RowList> TryToWrite(const RowList& rows, CallOptions call,
                                     int64_t& mutations);
  // For each row, those of at least its entries' sources.
  absl::StatusOr<std::vector<Marks>> FindMarks(const RowList& rows,
                                               CallOptions call);
  void Plan(const Rows::value_type& row, Marks& marks,
            std::vector<RowMutation>& writes) const;
  RowMutation Merge(const std::string& row, absl::Span<const Entry> entries,
                    Marks& marks) const;

  const Store store_;
  const std::string mark_family_;
  const bool preaggregate_;
  std::vector<std::string> mark_names_;  // By SourceId.
  Rows rows_;
  std::vector<std::string> columns_;
  absl::flat_hash_map<std::string, uint32_t> column_indexes_;
  std::vector<std::string> values_;
  // The marks that the last Write left, and this one so far. They save a live
  // stream its reads. Marks only rise, so old ones merely fail a condition.
  absl::flat_hash_map<std::string, Marks> left_before_;
  absl::flat_hash_map<std::string, Marks> left_now_;
  int64_t entries_ = 0;
  size_t bytes_ = 0;  // Of rows, columns and values.
};

}  // namespace stoa::apps::sink
