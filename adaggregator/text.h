#pragma once

#include "apps/text.h"

namespace stoa::ads {

using apps::Canonical;
using apps::CanonicalWord;
using apps::Displayable;
using apps::DisplayWidth;
using apps::Fingerprint;
using apps::IsPlainText;
using apps::Quoted;
using apps::SameName;

}  // namespace stoa::ads
