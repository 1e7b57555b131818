#pragma once

#include "apps/program.h"

namespace stoa::shell {

// `stoa shell`: HBase's shell, from a terminal, a file or standard input.
void AddShellCommand(apps::Command& program);

}  // namespace stoa::shell
