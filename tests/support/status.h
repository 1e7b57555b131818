#pragma once

#include "apps/testing/status.h"  // IWYU pragma: export
