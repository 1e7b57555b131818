#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "stoa/mutation.h"
#include "stoa/query.h"
#include "stoa/table.h"

// What is refused before it is sent. Servers check all that needs the schema.
namespace stoa {

absl::Status CheckWrite(const RowMutation& mutation,
                        const CallOptions& options);
absl::Status CheckGet(absl::string_view row, const CellSpec& cells,
                      const CallOptions& options);
absl::Status CheckScan(const ScanSpec& spec, const CallOptions& options);

}  // namespace stoa
