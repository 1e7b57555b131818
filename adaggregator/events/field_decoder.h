#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "adaggregator/events/mapping.h"

namespace stoa::ads {

// Finds a Mapping's fields in the records of one format. For one thread.
class FieldDecoder {
 public:
  virtual ~FieldDecoder() = default;

  // The values last until the next call.
  virtual absl::StatusOr<FieldValues> Decode(absl::string_view record) = 0;
};

}  // namespace stoa::ads
