#pragma once

#include <cstdint>
#include <future>
#include <string>

#include "absl/status/statusor.h"
#include "fsstore/store/node.h"
#include "stoa/table.h"

namespace stoa::fsstore {

// What a write does when its name is taken by a node of its own type. One of
// the other type is always FAILED_PRECONDITION.
enum class IfExists : uint8_t {
  kRefuse,   // ALREADY_EXISTS.
  kKeep,     // Changes nothing. ALREADY_EXISTS if a file's content differs.
  kReplace,  // Replaces its attributes, and a file's content, in one step. It
             // keeps its id, owner and spelling, and a folder its children.
};

// A file or folder to put into a folder.
struct WriteRequest {
  NodeId folder;
  std::string name;
  NodeType type = NodeType::kFile;
  std::string content;
  Attributes attributes;
  std::string owner;
  IfExists if_exists = IfExists::kRefuse;
  // Whether a new name sets the folder's modification time.
  bool touch_folder = true;
};

struct Written : Entry {
  Effect effect = Effect::kCreated;
};

// The work behind Store::Write. `table` must last until the future is ready.
std::future<absl::StatusOr<Written>> StartWrite(const Table& table,
                                                WriteRequest request);

}  // namespace stoa::fsstore
