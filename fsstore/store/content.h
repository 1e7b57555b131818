#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "apps/data/blobs.h"
#include "fsstore/store/tree.h"

// The bytes of files, wherever they lie.
namespace stoa::fsstore::internal {

// Yields a range of one content. For one thread at a time.
class ContentReader {
 public:
  ContentReader(const Tree& tree, const Guid& node, Content content)
      : tree_(tree), node_(node), content_(std::move(content)) {
    SetRange(0, content_.size);
  }

  // The range must lie within the content.
  void SetRange(int64_t offset, int64_t length);
  // As Download::Next.
  absl::StatusOr<absl::string_view> Next();

 private:
  const Tree& tree_;
  const Guid node_;
  const Content content_;
  std::optional<apps::data::BlobReader> blob_;
  std::optional<InlineBytes> cell_;
  int64_t offset_ = 0;
  int64_t length_ = 0;
};

// Gathers a new content: in memory while it would fit a cell, then as a blob.
// For one thread at a time. Destroying it reclaims a blob that no node has.
class ContentWriter {
 public:
  explicit ContentWriter(const Tree& tree) : tree_(tree) {}
  ContentWriter(const ContentWriter&) = delete;
  ~ContentWriter();

  // Pieces may have any size.
  absl::Status Write(absl::string_view piece);
  // Call it once. `last` is written too, and must outlast the use of bytes().
  absl::StatusOr<Content> Finish(std::string author,
                                 absl::string_view last = {});
  // For the cell; empty if it is a blob.
  absl::string_view bytes() const { return bytes_; }
  // A node has it now.
  void Published() { unpublished_.reset(); }

  // Writes all of another content, and finishes.
  absl::StatusOr<Content> CopyFrom(const Node& file, std::string author);

 private:
  const Tree& tree_;
  std::string buffer_;
  std::optional<InlineBytes> copied_;
  absl::string_view bytes_;
  std::optional<apps::data::BlobWriter> blob_;
  std::optional<Guid> unpublished_;
};

}  // namespace stoa::fsstore::internal
