#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "adaggregator/events/field_decoder.h"

namespace stoa::ads {

// Finds fields in JSON objects.
class JsonDecoder final : public FieldDecoder {
 public:
  // A name with dots is a path through nested objects, or else one key.
  explicit JsonDecoder(const FieldNames& names);
  ~JsonDecoder() override;

  // Checks all of `json`.
  absl::StatusOr<FieldValues> Decode(absl::string_view json) override;

 private:
  struct State;  // Keeps simdjson's large header in one file.
  std::unique_ptr<State> state_;
};

}  // namespace stoa::ads
