#pragma once

#include "apps/program.h"

namespace stoa::loadgen {

void AddCompareCommand(apps::Command& program);

}  // namespace stoa::loadgen
