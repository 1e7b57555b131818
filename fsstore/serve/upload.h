#pragma once

#include <functional>

#include "absl/status/statusor.h"
#include "apps/http/routes.h"
#include "fsstore/store/files.h"

namespace stoa::fsstore {

// Runs once the whole body is in: commits the upload, and words the answer.
using FinishUpload =
    std::function<absl::StatusOr<apps::http::Response>(Upload&)>;

// Streams a request's body into a file, in bounded memory. A body that is cut
// short changes nothing. These headers add to `options`:
//   If-Match and its kin      ABORTED unless they hold; at the commit too
//   X-OC-Mtime                the file's time, in seconds since 1970
//   X-Expected-Entity-Length  a body of another length is INVALID_ARGUMENT
//   Content-Range             INVALID_ARGUMENT: a part is not the whole file
//
//   return ReceiveFile(files, path, request, {.must_be_new = true},
//                      [](Upload& upload) -> absl::StatusOr<Response> {
//                        STOA_ASSIGN_OR_RETURN(auto written, upload.Commit());
//                        return Response::Json(Describe(written.info), 201);
//                      });
absl::StatusOr<apps::http::UploadStart> ReceiveFile(
    const Files& files, const Path& file, const apps::http::Request& request,
    WriteOptions options, FinishUpload finish);

}  // namespace stoa::fsstore
