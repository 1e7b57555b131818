#pragma once

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "stoa/filter.h"
#include "stoa/mutation.h"
#include "stoa/query.h"
#include "stoa/row.h"
#include "stoa/schema.h"
#include "stoa/v1/tables.pb.h"

// The messages of tables.proto, to and from the model. Encoding fills an empty
// message, and fails only for a bad filter. Decoding checks what the model's
// types take for granted, and takes the strings out of a mutable message.
namespace stoa::rpc {

// Parses a filter once for as long as it keeps coming. For one thread.
class FilterCache {
 public:
  absl::StatusOr<Filter> Parse(const std::string& text);

 private:
  absl::flat_hash_map<std::string, Filter> filters_;
  size_t text_bytes_ = 0;
};

absl::Status UnknownEnum(absl::string_view what, int number);

bool IsDefault(const CellSpec& cells);
// Never true of one with a filter.
bool IsEncodedAs(const CellSpec& cells, const v1::CellSpec& encoded);
absl::Status Encode(const CellSpec& cells, v1::CellSpec& to);
absl::Status Decode(const v1::CellSpec& from, FilterCache& filters,
                    CellSpec& to);

absl::Status Encode(const RowMutation& mutation, v1::Mutation& to);
absl::Status Decode(v1::Mutation& from, FilterCache& filters, RowMutation& to);

absl::Status Decode(v1::Durability from, Durability& to);

void Encode(const Row& row, v1::Row& to);

}  // namespace stoa::rpc
