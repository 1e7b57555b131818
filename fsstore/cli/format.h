#pragma once

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "fsstore/store/info.h"
#include "fsstore/store/names.h"
#include "fsstore/transfer/transfer.h"

// What the commands print. All but Counted end with a newline.
namespace stoa::fsstore {

// A folder's name ends with a slash.
std::string NameLine(absl::string_view name, NodeType type);
// Mode, owner, size, time and name.
std::string LongListing(const Info& info);
// One field to a line.
std::string Details(const Path& path, const Info& info, const Info& parent);
std::string UsageLine(const Path& path, const Usage& usage);
std::string VersionLine(const FileVersion& version);
std::string TrashLine(const TrashItem& item);
std::string UpkeepLine(const UpkeepReport& report);
std::string CheckLine(const CheckReport& report);
std::string SummaryLine(const TransferSummary& summary);

// Such as "1 file" or "2 files".
std::string Counted(int64_t count, absl::string_view noun);

}  // namespace stoa::fsstore
