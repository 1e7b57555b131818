#pragma once

#include "apps/program.h"

namespace stoa::fsstore {

void AddServeCommand(apps::Command& program);

}  // namespace stoa::fsstore
