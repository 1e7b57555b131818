#pragma once

#include "apps/program.h"

namespace stoa::ads {

void AddReportCommand(apps::Command& program);

}  // namespace stoa::ads
