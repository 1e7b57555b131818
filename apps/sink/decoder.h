#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

// The sink turns the records of Kafka topics and of files into edits of rows,
// each applied exactly once. An app supplies only its Decoder:
//
//   absl::Status ReadSale(const sink::Record& record, sink::Effects& effects) {
//     STOA_ASSIGN_OR_RETURN(const Sale sale, ParseSale(record.text));
//     effects.Increment(sale.product, "sold", sale.shop, sale.pieces);
//     effects.Set(sale.product, "last", "price", sale.price);
//     return absl::OkStatus();
//   }
//
//   STOA_ASSIGN_OR_RETURN(const sink::Store store, sink::EnsureStore(
//       database, {.name = "shop", .rows = {"sales", {{"sold"}, {"last"}}}}));
//   sink::Consume(store, ReadSale, {.brokers = "b:9092", .topics = {"sales"}});
//
//   STOA_ASSIGN_OR_RETURN(auto file, sink::RecordFile::Open("sales.log.gz"));
//   sink::Import(store, file, ReadSale);
namespace stoa::apps::sink {

// Its views last until the Decoder returns.
struct Record {
  absl::string_view text;   // A Kafka record's value, or a line of a file.
  absl::string_view topic;  // Empty in a file.
  // In place of a clock, since it is the same on a replay: a Kafka record's
  // timestamp if it has one, or when a line's import began.
  absl::Time written_by = absl::InfiniteFuture();
};

// What one record does. A record with an edit is counted, and one with none is
// ignored. Its edits of one row apply together, in the order given.
class Effects {
 public:
  // Adds to an eight-byte counter.
  void Increment(absl::string_view row, absl::string_view family,
                 absl::string_view qualifier, int64_t amount = 1);
  // Of one source's records, the last wins. Sources have no order among them.
  void Set(absl::string_view row, absl::string_view family,
           absl::string_view qualifier, absl::string_view value);

  // Tallies the record under this name in the run's Summary.
  void Label(absl::string_view name) { labels_.push_back(Keep(name)); }
  // For Totals::newest.
  void HappenedAt(absl::Time time) { time_ = time; }

 private:
  friend class Batch;

  // A part of bytes_, which saves an allocation for each string.
  struct Slice {
    size_t start = 0;
    size_t size = 0;
  };
  struct Change {
    Slice row;
    Slice column;  // "family:qualifier".
    bool is_set = false;
    int64_t amount = 0;
    Slice value;
  };

  Change& Add(absl::string_view row, absl::string_view family,
              absl::string_view qualifier);
  Slice Keep(absl::string_view text);
  absl::string_view View(Slice slice) const {
    return {bytes_.data() + slice.start, slice.size};
  }
  void Clear();

  std::string bytes_;
  std::vector<Change> changes_;
  std::vector<Slice> labels_;
  absl::Time time_ = absl::InfinitePast();
  bool past_limits_ = false;  // The database would never take it.
};

// An error rejects the record: it is set aside with the error's message, and
// has no effect. A record may be decoded any number of times, by any instance,
// and must have the same effects each time.
using Decoder = std::function<absl::Status(const Record&, Effects&)>;

}  // namespace stoa::apps::sink
