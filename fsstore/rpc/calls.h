#pragma once

#include <memory>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "fsstore/rpc/v1/files.pb.h"
#include "fsstore/store/files.h"

// The bodies of the gRPC methods, which know nothing of gRPC or of logins.
namespace stoa::fsstore::rpc {

using Empty = google::protobuf::Empty;

// Sends one message of a stream; an error means that the caller has left.
template <typename Message>
using Send = absl::FunctionRef<absl::Status(const Message&)>;

absl::Status Stat(const Files& files, const v1::PathRequest& request,
                  v1::Entry& response);
absl::Status List(const Files& files, const v1::ListRequest& request,
                  v1::ListResponse& response);
absl::Status WalkTree(const Files& files, const v1::PathRequest& request,
                      Send<v1::Entry> send);
absl::Status Measure(const Files& files, const v1::PathRequest& request,
                     v1::Usage& response);
absl::Status Find(const Files& files, const v1::FindRequest& request,
                  v1::FindResponse& response);
absl::Status Read(const Files& files, const v1::ReadRequest& request,
                  Send<v1::ReadResponse> send);
absl::Status ReadTree(const Files& files, const v1::PathRequest& request,
                      Send<v1::ReadResponse> send);
absl::Status MakeFolder(const Files& files,
                        const v1::MakeFolderRequest& request,
                        v1::Entry& response);
absl::Status Move(const Files& files, const v1::MoveRequest& request,
                  v1::Written& response);
absl::Status Copy(const Files& files, const v1::CopyRequest& request,
                  v1::Written& response);
absl::Status SetMode(const Files& files, const v1::SetModeRequest& request,
                     Empty& response);
absl::Status SetModified(const Files& files,
                         const v1::SetModifiedRequest& request,
                         Empty& response);
absl::Status Delete(const Files& files, const v1::DeleteRequest& request,
                    Empty& response);
absl::Status ListTrash(const Files& files, const v1::Page& request,
                       v1::ListTrashResponse& response);
absl::Status Restore(const Files& files, const v1::TrashRequest& request,
                     v1::RestoreResponse& response);
absl::Status Purge(const Files& files, const v1::TrashRequest& request,
                   Empty& response);
absl::Status EmptyTrash(const Files& files, const Empty& request,
                        Empty& response);
absl::Status ListVersions(const Files& files, const v1::PathRequest& request,
                          v1::ListVersionsResponse& response);
absl::Status RestoreVersion(const Files& files,
                            const v1::RestoreVersionRequest& request,
                            v1::Entry& response);
absl::Status SetShare(const Files& files, const v1::SetShareRequest& request,
                      Empty& response);
absl::Status ListShares(const Files& files, const v1::PathRequest& request,
                        v1::ListSharesResponse& response);

// Stores the files of one stream of requests.
class FileWriter {
 public:
  explicit FileWriter(Files files) : files_(std::move(files)) {}

  // Returns whether this completed a file, which `written` then describes.
  absl::StatusOr<bool> Take(const v1::WriteRequest& request,
                            v1::Written& written);
  absl::StatusOr<bool> Take(const v1::WriteTreeRequest& request,
                            v1::Written& written);
  // An error if a file has been started and not committed.
  absl::Status CheckIdle() const;

 private:
  absl::Status Start(const v1::WriteRequest::Start& start);

  Files files_;
  Path path_;
  std::unique_ptr<Upload> upload_;
};

}  // namespace stoa::fsstore::rpc
