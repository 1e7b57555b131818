#pragma once

#include "apps/testing/temp_folder.h"  // IWYU pragma: export
