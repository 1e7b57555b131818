#pragma once

#include <string>
#include <vector>

#include "fsstore/store/info.h"

// What the page is told; page/api.js has the types. Times are in milliseconds
// since 1970.
namespace stoa::fsstore::web {

std::string ToJson(const Info& info);
std::string ToJson(const Written& written);
std::string ToJson(const Path& path);
std::string ToJson(const PageOf<Info>& page);
std::string ToJson(const PageOf<TrashItem>& page);
std::string ToJson(const Matches& matches);
std::string ToJson(const std::vector<FileVersion>& versions);
std::string ToJson(const std::vector<Share>& shares);

}  // namespace stoa::fsstore::web
