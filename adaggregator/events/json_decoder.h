#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "adaggregator/events/mapping.h"

namespace stoa::ads {

// Finds fields in JSON objects. For one thread.
class JsonDecoder {
 public:
  // A name with dots is a path through nested objects, or else one key.
  explicit JsonDecoder(const FieldNames& names);
  ~JsonDecoder();

  // Checks all of `json`. The values last until the next call.
  absl::StatusOr<FieldValues> Decode(absl::string_view json);

 private:
  struct State;  // Keeps simdjson's large header in one file.
  std::unique_ptr<State> state_;
};

}  // namespace stoa::ads
