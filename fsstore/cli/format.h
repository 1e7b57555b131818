#pragma once

#include <string>

#include "fsstore/store/names.h"
#include "fsstore/store/node.h"
#include "fsstore/transfer/transfer.h"

// What the commands print. Each result ends in a newline.
namespace stoa::fsstore {

// The name, with a slash after a folder's.
std::string ShortListing(const Entry& entry);

// "-rw-r--r-- ann           1234 2024-05-01T09:30:00Z notes.txt"
std::string LongListing(const Node& node);

// A "field: value" line for each thing known about the node.
std::string Details(const Path& path, const Node& node);

// "copied 3 files and 1 folder, 1234 bytes, to /docs; replaced 1 file"
std::string SummaryLine(const TransferSummary& summary);

// "1 file", "2 files". No newline.
std::string Counted(int64_t count, absl::string_view noun);

}  // namespace stoa::fsstore
