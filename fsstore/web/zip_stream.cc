#include "fsstore/web/zip_stream.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "fsstore/serve/pieces.h"
#include "fsstore/web/zip_writer.h"
#include "stoa/status.h"

namespace stoa::fsstore::web {
namespace {

constexpr int64_t kMaxNoteLines = 1000;

class ZipStream {
 public:
  ZipStream(Files files, ZipContents contents, std::unique_ptr<ZipWriter> zip)
      : files_(std::move(files)),
        contents_(std::move(contents)),
        zip_(std::move(zip)) {}

  absl::StatusOr<std::string> operator()() {
    while (!finished_ && zip_->output_bytes() < Pieces::kMaxBytes) {
      STOA_RETURN_IF_ERROR(Step());
    }
    return zip_->TakeOutput();
  }

 private:
  absl::Status Step() {
    if (download_ != nullptr) return CopyPiece();
    if (walk_ != nullptr) return AddNextOfWalk();
    if (next_member_ < contents_.members.size()) {
      return Forgive(AddMember(contents_.members[next_member_++]));
    }
    finished_ = true;
    if (left_out_ > 0) STOA_RETURN_IF_ERROR(AddNote());
    return zip_->Finish();
  }

  absl::Status CopyPiece() {
    STOA_ASSIGN_OR_RETURN(const absl::string_view piece, pieces_->Next());
    if (!piece.empty()) return zip_->Write(piece);
    download_.reset();
    return absl::OkStatus();
  }

  absl::Status AddNextOfWalk() {
    STOA_ASSIGN_OR_RETURN(const std::optional<Found> found, walk_->Next());
    if (!found) {
      walk_.reset();
      return absl::OkStatus();
    }
    // The walk does not enter it, so it would look empty.
    if (found->path.names() == std::vector<std::string>{kSharedFolder}) {
      return absl::OkStatus();
    }
    return Forgive(AddEntry(found->path, found->info));
  }

  absl::Status AddMember(const Path& path) {
    STOA_ASSIGN_OR_RETURN(const Info info, files_.Stat(path));
    if (path.names().size() > contents_.base.names().size()) {
      STOA_RETURN_IF_ERROR(AddEntry(path, info));
    }
    if (info.is_folder()) {
      STOA_ASSIGN_OR_RETURN(walk_, files_.StartWalk(path));
    }
    return absl::OkStatus();
  }

  absl::Status AddEntry(const Path& path, const Info& info) {
    if (!info.may.read) {
      return absl::PermissionDeniedError(
          absl::StrCat("you may not read ", path.ToString()));
    }
    const std::string name = absl::StrJoin(
        absl::MakeSpan(path.names()).subspan(contents_.base.names().size()),
        "/");
    if (info.is_folder()) return zip_->Add(name, info);
    STOA_ASSIGN_OR_RETURN(auto download, files_.StartDownload(path));
    // Until the entry has begun, a file that is gone can still be left out.
    STOA_RETURN_IF_ERROR(pieces_.emplace(*download).Peek().status());
    download_ = std::move(download);
    return zip_->Add(name, download_->info());
  }

  // Notes what cannot be had, and passes other failures on.
  absl::Status Forgive(absl::Status status) {
    if (!absl::IsNotFound(status) && !absl::IsPermissionDenied(status)) {
      return status;
    }
    if (++left_out_ <= kMaxNoteLines) {
      absl::StrAppend(&note_, status.message(), "\r\n");
    }
    return absl::OkStatus();
  }

  absl::Status AddNote() {
    if (left_out_ > kMaxNoteLines) {
      absl::StrAppend(&note_, "and ", left_out_ - kMaxNoteLines, " more\r\n");
    }
    STOA_RETURN_IF_ERROR(zip_->Add(kLeftOutNote, {.type = NodeType::kFile,
                                                  .mode = 0644,
                                                  .modified = absl::Now(),
                                                  .size = std::ssize(note_)}));
    return zip_->Write(note_);
  }

  Files files_;
  ZipContents contents_;
  std::unique_ptr<ZipWriter> zip_;
  size_t next_member_ = 0;
  std::unique_ptr<Walk> walk_;          // Through a member that is a folder.
  std::unique_ptr<Download> download_;  // Of the entry that has begun.
  std::optional<Pieces> pieces_;        // Of that download.
  int64_t left_out_ = 0;
  std::string note_;
  bool finished_ = false;
};

}  // namespace

absl::StatusOr<apps::http::BodySource> StreamZip(Files files,
                                                 ZipContents contents) {
  STOA_ASSIGN_OR_RETURN(auto zip, ZipWriter::Create());
  return apps::http::BodySource(
      ZipStream(std::move(files), std::move(contents), std::move(zip)));
}

}  // namespace stoa::fsstore::web
