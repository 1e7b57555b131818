#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "adaggregator/events/field_decoder.h"

namespace stoa::ads {

// For messages of one type, which a file from `protoc --descriptor_set_out`
// describes. A name with dots is a path through nested messages. An enum reads
// as its value's name, and a Timestamp or a wrapper as the number or text in
// it. Fails if the type lacks one of the fields.
absl::StatusOr<std::unique_ptr<FieldDecoder>> MakeProtobufDecoder(
    const std::string& descriptor_set, const std::string& message,
    const FieldNames& names);

}  // namespace stoa::ads
