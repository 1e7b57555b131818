#include "fsstore/rpc/calls.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "fsstore/serve/pieces.h"
#include "google/protobuf/util/time_util.h"
#include "stoa/status.h"

namespace stoa::fsstore::rpc {
namespace {

using google::protobuf::util::TimeUtil;
using ProtoTime = google::protobuf::Timestamp;

// Clients take messages of up to 4 MiB by default.
constexpr size_t kListBytes = 3 << 20;

void SetTime(absl::Time time, ProtoTime* out) {
  const timespec parts = absl::ToTimespec(time);
  out->set_seconds(parts.tv_sec);
  out->set_nanos(static_cast<int32_t>(parts.tv_nsec));
}

absl::StatusOr<absl::Time> TimeOf(const ProtoTime& time) {
  if (time.seconds() < TimeUtil::kTimestampMinSeconds ||
      time.seconds() > TimeUtil::kTimestampMaxSeconds) {
    return absl::InvalidArgumentError("a time must lie in the years 1 to 9999");
  }
  return absl::FromUnixSeconds(time.seconds()) +
         absl::Nanoseconds(time.nanos());
}

template <typename Request>
std::optional<std::string> IfEtag(const Request& request) {
  if (!request.has_if_etag()) return std::nullopt;
  return request.if_etag();
}

PageOptions OptionsOf(const v1::Page& page) {
  PageOptions options{.from = page.start()};
  if (page.limit() != 0) options.limit = page.limit();
  return options;
}

void Describe(std::string path, const Info& info, v1::Entry& entry) {
  entry.set_path(std::move(path));
  entry.set_name(info.name);
  entry.set_is_folder(info.is_folder());
  entry.set_id(info.id);
  entry.set_owner(info.owner);
  entry.set_mode(info.mode);
  SetTime(info.created, entry.mutable_created());
  SetTime(info.modified, entry.mutable_modified());
  entry.set_size(info.size);
  entry.set_crc32(info.crc32);
  entry.set_etag(info.etag);
  entry.set_earlier_versions(info.earlier_versions);
  entry.set_shared(info.shared);
  entry.set_may_read(info.may.read);
  entry.set_may_write(info.may.write);
  entry.set_may_remove(info.may.remove);
}

absl::Status Answer(const Path& path, const absl::StatusOr<Info>& info,
                    v1::Entry& response) {
  if (info.ok()) Describe(path.text(), *info, response);
  return info.status();
}

absl::Status Answer(const Path& path, const absl::StatusOr<Written>& written,
                    v1::Written& response) {
  STOA_RETURN_IF_ERROR(written.status());
  Describe(path.text(), written->info, *response.mutable_entry());
  response.set_replaced(written->replaced);
  return absl::OkStatus();
}

absl::Status SendContent(const Path& path, Download& download,
                         Send<v1::ReadResponse> send) {
  v1::ReadResponse message;
  Describe(path.text(), download.info(), *message.mutable_entry());
  Pieces pieces(download);
  STOA_ASSIGN_OR_RETURN(absl::string_view piece, pieces.Next());
  do {
    message.set_data(piece.data(), piece.size());
    STOA_RETURN_IF_ERROR(send(message));
    message.clear_entry();
    STOA_ASSIGN_OR_RETURN(piece, pieces.Next());
  } while (!piece.empty());
  return absl::OkStatus();
}

absl::Status ForEachBelow(const Files& files, const v1::PathRequest& request,
                          absl::FunctionRef<absl::Status(const Found&)> visit) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(request.path()));
  STOA_ASSIGN_OR_RETURN(const auto walk, files.StartWalk(path));
  while (true) {
    STOA_ASSIGN_OR_RETURN(const std::optional<Found> found, walk->Next());
    if (!found) return absl::OkStatus();
    STOA_RETURN_IF_ERROR(visit(*found));
  }
}

}  // namespace

absl::Status Stat(const Files& files, const v1::PathRequest& request,
                  v1::Entry& response) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(request.path()));
  return Answer(path, files.Stat(path), response);
}

absl::Status List(const Files& files, const v1::ListRequest& request,
                  v1::ListResponse& response) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(request.path()));
  STOA_ASSIGN_OR_RETURN(const auto page,
                        files.List(path, OptionsOf(request.page())));
  if (page.next) response.set_next(*page.next);
  const std::string folder = path.is_root() ? "" : path.text();
  size_t bytes = 0;
  for (const Info& info : page.items) {
    if (bytes > kListBytes) {
      response.set_next(info.name);
      break;
    }
    v1::Entry& entry = *response.add_entries();
    Describe(absl::StrCat(folder, "/", info.name), info, entry);
    bytes += entry.ByteSizeLong();
  }
  return absl::OkStatus();
}

absl::Status WalkTree(const Files& files, const v1::PathRequest& request,
                      Send<v1::Entry> send) {
  return ForEachBelow(files, request, [&](const Found& found) {
    v1::Entry entry;
    Describe(found.path.text(), found.info, entry);
    return send(entry);
  });
}

absl::Status Measure(const Files& files, const v1::PathRequest& request,
                     v1::Usage& response) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(request.path()));
  STOA_ASSIGN_OR_RETURN(const Usage usage, files.Measure(path));
  response.set_files(usage.files);
  response.set_folders(usage.folders);
  response.set_bytes(usage.bytes);
  response.set_version_bytes(usage.version_bytes);
  return absl::OkStatus();
}

absl::Status Find(const Files& files, const v1::FindRequest& request,
                  v1::FindResponse& response) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(request.path()));
  if (request.limit() < 0 || request.limit() > kMaxPageItems) {
    return absl::InvalidArgumentError(
        absl::StrCat("the limit must be from 0 to ", kMaxPageItems));
  }
  FindOptions options;
  if (request.limit() != 0) options.max_matches = request.limit();
  STOA_ASSIGN_OR_RETURN(const Matches matches,
                        files.Find(path, request.pattern(), options));
  size_t bytes = 0;
  for (const Found& found : matches.items) {
    if (bytes > kListBytes) return absl::OkStatus();
    v1::Entry& entry = *response.add_entries();
    Describe(found.path.text(), found.info, entry);
    bytes += entry.ByteSizeLong();
  }
  response.set_complete(matches.complete);
  return absl::OkStatus();
}

absl::Status Read(const Files& files, const v1::ReadRequest& request,
                  Send<v1::ReadResponse> send) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(request.path()));
  if (request.offset() < 0 || request.length() < 0) {
    return absl::InvalidArgumentError("offset and length cannot be negative");
  }
  STOA_ASSIGN_OR_RETURN(
      const auto download,
      files.StartDownload(path, {.version = request.version()}));
  const int64_t size = download->info().size;
  STOA_RETURN_IF_ERROR(download->SetRange(
      request.offset(),
      request.has_length() ? std::min(request.length(), size) : size));
  return SendContent(path, *download, send);
}

absl::Status ReadTree(const Files& files, const v1::PathRequest& request,
                      Send<v1::ReadResponse> send) {
  return ForEachBelow(files, request, [&](const Found& found) {
    if (found.info.is_folder() || !found.info.may.read) {
      v1::ReadResponse message;
      Describe(found.path.text(), found.info, *message.mutable_entry());
      return send(message);
    }
    const auto download = files.StartDownload(found.path);
    if (absl::IsNotFound(download.status())) return absl::OkStatus();  // Gone.
    STOA_RETURN_IF_ERROR(download.status());
    return SendContent(found.path, **download, send);
  });
}

absl::Status MakeFolder(const Files& files,
                        const v1::MakeFolderRequest& request,
                        v1::Entry& response) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(request.path()));
  FolderOptions options{.parents = request.parents()};
  if (request.has_mode()) options.mode = request.mode();
  return Answer(path, files.MakeFolder(path, options), response);
}

absl::Status Move(const Files& files, const v1::MoveRequest& request,
                  v1::Written& response) {
  STOA_ASSIGN_OR_RETURN(const Path from, Path::Parse(request.path()));
  STOA_ASSIGN_OR_RETURN(const Path to, Path::Parse(request.new_path()));
  const MoveOptions options{.overwrite = request.overwrite(),
                            .if_etag = IfEtag(request)};
  return Answer(to, files.Move(from, to, options), response);
}

absl::Status Copy(const Files& files, const v1::CopyRequest& request,
                  v1::Written& response) {
  STOA_ASSIGN_OR_RETURN(const Path from, Path::Parse(request.path()));
  STOA_ASSIGN_OR_RETURN(const Path to, Path::Parse(request.new_path()));
  return Answer(to, files.Copy(from, to, {.overwrite = request.overwrite()}),
                response);
}

absl::Status SetMode(const Files& files, const v1::SetModeRequest& request,
                     Empty& /*response*/) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(request.path()));
  return files.SetMode(path, request.mode());
}

absl::Status SetModified(const Files& files,
                         const v1::SetModifiedRequest& request,
                         Empty& /*response*/) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(request.path()));
  if (!request.has_modified()) {
    return absl::InvalidArgumentError("`modified` is not set");
  }
  STOA_ASSIGN_OR_RETURN(const absl::Time time, TimeOf(request.modified()));
  return files.SetModified(path, time);
}

absl::Status Delete(const Files& files, const v1::DeleteRequest& request,
                    Empty& /*response*/) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(request.path()));
  return files.Delete(path, {.if_etag = IfEtag(request)});
}

absl::Status ListTrash(const Files& files, const v1::Page& request,
                       v1::ListTrashResponse& response) {
  STOA_ASSIGN_OR_RETURN(const auto page, files.ListTrash(OptionsOf(request)));
  if (page.next) response.set_next(*page.next);
  for (const TrashItem& item : page.items) {
    v1::TrashItem& out = *response.add_items();
    out.set_id(item.id);
    out.set_path(item.path.text());
    out.set_is_folder(item.type == NodeType::kFolder);
    out.set_size(item.size);
    SetTime(item.deleted, out.mutable_deleted());
    out.set_deleted_by(item.deleted_by);
    SetTime(item.expires, out.mutable_expires());
  }
  return absl::OkStatus();
}

absl::Status Restore(const Files& files, const v1::TrashRequest& request,
                     v1::RestoreResponse& response) {
  STOA_ASSIGN_OR_RETURN(const Path path, files.Restore(request.id()));
  response.set_path(path.text());
  return absl::OkStatus();
}

absl::Status Purge(const Files& files, const v1::TrashRequest& request,
                   Empty& /*response*/) {
  return files.Purge(request.id());
}

absl::Status EmptyTrash(const Files& files, const Empty& /*request*/,
                        Empty& /*response*/) {
  return files.EmptyTrash();
}

absl::Status ListVersions(const Files& files, const v1::PathRequest& request,
                          v1::ListVersionsResponse& response) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(request.path()));
  STOA_ASSIGN_OR_RETURN(const auto versions, files.ListVersions(path));
  for (const FileVersion& version : versions) {
    v1::Version& out = *response.add_versions();
    out.set_id(version.id);
    out.set_size(version.size);
    SetTime(version.modified, out.mutable_modified());
    out.set_author(version.author);
    out.set_current(version.current);
    if (version.expires != absl::InfiniteFuture()) {
      SetTime(version.expires, out.mutable_expires());
    }
  }
  return absl::OkStatus();
}

absl::Status RestoreVersion(const Files& files,
                            const v1::RestoreVersionRequest& request,
                            v1::Entry& response) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(request.path()));
  return Answer(path, files.RestoreVersion(path, request.version()), response);
}

absl::Status SetShare(const Files& files, const v1::SetShareRequest& request,
                      Empty& /*response*/) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(request.path()));
  const std::string& user = request.share().user();
  switch (request.share().access()) {
    case v1::Share::NONE:
      return files.Unshare(path, user);
    case v1::Share::READ:
      return files.ShareWith(path, user, ShareAccess::kRead);
    case v1::Share::WRITE:
      return files.ShareWith(path, user, ShareAccess::kWrite);
    default:
      return absl::InvalidArgumentError("access must be NONE, READ or WRITE");
  }
}

absl::Status ListShares(const Files& files, const v1::PathRequest& request,
                        v1::ListSharesResponse& response) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Parse(request.path()));
  STOA_ASSIGN_OR_RETURN(const auto shares, files.ListShares(path));
  for (const Share& share : shares) {
    v1::Share& out = *response.add_shares();
    out.set_user(share.user);
    out.set_access(share.access == ShareAccess::kWrite ? v1::Share::WRITE
                                                       : v1::Share::READ);
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> FileWriter::Take(const v1::WriteRequest& request,
                                      v1::Written& written) {
  if (request.has_start()) STOA_RETURN_IF_ERROR(Start(request.start()));
  if (upload_ == nullptr) {
    return absl::InvalidArgumentError("a file's first message needs `start`");
  }
  STOA_RETURN_IF_ERROR(upload_->Write(request.data()));
  if (!request.commit()) return false;
  STOA_RETURN_IF_ERROR(
      Answer(path_, std::exchange(upload_, nullptr)->Commit(), written));
  return true;
}

absl::StatusOr<bool> FileWriter::Take(const v1::WriteTreeRequest& request,
                                      v1::Written& written) {
  if (!request.has_folder()) return Take(request.file(), written);
  STOA_RETURN_IF_ERROR(CheckIdle());
  STOA_RETURN_IF_ERROR(
      MakeFolder(files_, request.folder(), *written.mutable_entry()));
  return true;
}

absl::Status FileWriter::CheckIdle() const {
  if (upload_ == nullptr) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      path_.ToString(), " got no message with `commit`, and is unchanged"));
}

absl::Status FileWriter::Start(const v1::WriteRequest::Start& start) {
  STOA_RETURN_IF_ERROR(CheckIdle());
  STOA_ASSIGN_OR_RETURN(path_, Path::Parse(start.path()));
  WriteOptions options{.must_be_new = start.must_be_new(),
                       .if_etag = IfEtag(start)};
  if (start.has_modified()) {
    STOA_ASSIGN_OR_RETURN(options.modified, TimeOf(start.modified()));
  }
  if (start.has_mode()) options.mode = start.mode();
  STOA_ASSIGN_OR_RETURN(upload_, files_.StartUpload(path_, options));
  return absl::OkStatus();
}

}  // namespace stoa::fsstore::rpc
