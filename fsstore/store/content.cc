#include "fsstore/store/content.h"

#include <utility>

#include "stoa/status.h"

namespace stoa::fsstore::internal {

void ContentReader::SetRange(int64_t offset, int64_t length) {
  offset_ = offset;
  length_ = length;
  if (content_.blob) blob_ = tree_.blobs().Read(*content_.blob, offset, length);
}

absl::StatusOr<absl::string_view> ContentReader::Next() {
  if (blob_) return blob_->Next();
  if (length_ == 0) return absl::string_view();
  if (!cell_) {
    STOA_ASSIGN_OR_RETURN(cell_, tree_.LoadBytes(node_, content_));
  }
  return cell_->bytes.substr(offset_, std::exchange(length_, 0));
}

ContentWriter::~ContentWriter() {
  // If this fails, upkeep will do it.
  if (unpublished_) tree_.ReclaimBlob(*unpublished_).IgnoreError();
}

absl::Status ContentWriter::Write(absl::string_view piece) {
  if (!blob_) {
    if (std::ssize(buffer_) + std::ssize(piece) <=
        tree_.options().inline_bytes) {
      buffer_.append(piece.data(), piece.size());
      return absl::OkStatus();
    }
    STOA_ASSIGN_OR_RETURN(apps::data::BlobWriter created,
                          tree_.blobs().Create());
    STOA_RETURN_IF_ERROR(
        blob_.emplace(std::move(created)).Write(std::exchange(buffer_, {})));
  }
  return blob_->Write(piece);
}

absl::StatusOr<Content> ContentWriter::Finish(std::string author,
                                              absl::string_view last) {
  if (!blob_ && buffer_.empty() &&
      std::ssize(last) <= tree_.options().inline_bytes) {
    bytes_ = last;
  } else {
    STOA_RETURN_IF_ERROR(Write(last));
    bytes_ = buffer_;
  }
  Content content = {.etag = NewToken(), .author = std::move(author)};
  if (blob_) {
    STOA_ASSIGN_OR_RETURN(content.blob, blob_->Finish());
    unpublished_ = content.blob->id;
    content.size = content.blob->size;
    content.crc32 = content.blob->crc32;
  } else if (!bytes_.empty()) {
    content.cell = content.etag;
    content.size = std::ssize(bytes_);
    content.crc32 = apps::data::Crc32(bytes_);
  }
  return content;
}

absl::StatusOr<Content> ContentWriter::CopyFrom(const Node& file,
                                                std::string author) {
  if (!file.content->blob) {
    STOA_ASSIGN_OR_RETURN(copied_, tree_.LoadBytes(file.id, *file.content));
    return Finish(std::move(author), copied_->bytes);
  }
  ContentReader reader(tree_, file.id, *file.content);
  while (true) {
    STOA_ASSIGN_OR_RETURN(const absl::string_view piece, reader.Next());
    if (piece.empty()) return Finish(std::move(author));
    STOA_RETURN_IF_ERROR(Write(piece));
  }
}

}  // namespace stoa::fsstore::internal
