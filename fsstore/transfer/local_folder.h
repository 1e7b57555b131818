#pragma once

#include <dirent.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "fsstore/store/files.h"

namespace stoa::fsstore {

// What a copy did at its target.
enum class Effect : uint8_t { kCreated, kKept, kReplaced };

// Why a copy was refused. Only ALREADY_EXISTS can be overcome by replacing.
absl::Status TakenByOtherType(NodeType existing);  // FAILED_PRECONDITION
absl::Status TakenByOtherContent();                // ALREADY_EXISTS

// What a copy takes from its original.
struct Attributes {
  uint32_t mode = 0;  // Up to 0777.
  absl::Time modified;
};

// Each call yields the next piece of a content; an empty one ends it.
using Pieces = absl::FunctionRef<absl::StatusOr<absl::string_view>()>;

// A regular file or a folder on this machine.
struct LocalInfo {
  NodeType type = NodeType::kFile;
  Attributes attributes;
  int64_t size = 0;
};

// Follows links. A pipe, socket or device is FAILED_PRECONDITION.
absl::StatusOr<LocalInfo> InspectPath(const std::string& path);

// An open folder on this machine. Every call works relative to it and never
// follows a symbolic link, so whatever is renamed or planted meanwhile, a walk
// stays inside the tree where it began. A `name` is one name, without a slash.
// Errors do not repeat the name.
class LocalFolder {
 public:
  // Follows links: the user chose this path. It needs no right to list the
  // folder, and the result does not support SetAttributes.
  static absl::StatusOr<LocalFolder> Open(const std::string& path);

  LocalFolder(LocalFolder&& other) noexcept;
  LocalFolder& operator=(LocalFolder&&) = delete;
  ~LocalFolder();

  // For messages.
  const std::string& path() const { return path_; }
  std::string PathOf(absl::string_view name) const;

  // Each name once, in no order; then nullopt.
  absl::StatusOr<std::optional<std::string>> NextName();

  // A link, pipe, socket or device is FAILED_PRECONDITION.
  absl::StatusOr<LocalInfo> Inspect(const std::string& name) const;
  absl::StatusOr<LocalFolder> OpenFolder(const std::string& name) const;
  // Hands the content over in pieces, until `consume` fails.
  absl::Status ReadFile(
      const std::string& name,
      absl::FunctionRef<absl::Status(absl::string_view)> consume) const;
  absl::StatusOr<bool> HasContent(const std::string& name,
                                  Pieces content) const;

  // A new folder is its owner's alone until SetAttributes. With `replace`, the
  // owner gets the right to fill one that exists.
  absl::StatusOr<Effect> MakeFolder(const std::string& name,
                                    bool replace) const;
  // The file appears, or is replaced, in one step. Without `replace`, one that
  // exists is kept, and is ALREADY_EXISTS if its content differs.
  absl::StatusOr<Effect> WriteFile(const std::string& name, Pieces content,
                                   const Attributes& attributes,
                                   bool replace) const;
  absl::Status SetAttributes(const Attributes& attributes) const;

 private:
  struct Closer {
    void operator()(DIR* folder) const { closedir(folder); }
  };

  LocalFolder(int descriptor, std::string path);
  static absl::StatusOr<LocalFolder> OpenAt(int parent, const std::string& name,
                                            int flags, std::string path);
  // Nullopt if `name` is free; an error if it is anything but a `type`.
  absl::StatusOr<std::optional<LocalInfo>> Existing(const std::string& name,
                                                    NodeType type) const;
  absl::Status Publish(const std::string& name, Pieces content,
                       const Attributes& attributes, Effect effect) const;

  int descriptor_;
  std::string path_;
  std::unique_ptr<DIR, Closer> listing_;  // From the first NextName on.
};

}  // namespace stoa::fsstore
