#pragma once

#include "apps/program.h"

namespace stoa::loadgen {

// Adds `drive-files`, Stoa's side of the file workloads. It is a driver as in
// loadgen/workload/driver.h, with two differences: loading a workload that
// makes files empties the store, and a round of 0 seconds makes one call for
// each record.
void AddDriveFilesCommand(apps::Command& program);

}  // namespace stoa::loadgen
