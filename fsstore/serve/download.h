#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "apps/http/message.h"
#include "fsstore/store/files.h"

namespace stoa::fsstore {

struct DownloadOptions {
  std::string version;         // As in ReadOptions.
  bool as_attachment = false;  // A browser saves it instead of showing it.
};

// Answers a GET or HEAD of a file, in bounded memory. It honours one Range and
// the conditional headers, so the status is 200, 206, 304, 412 or 416; the
// store's errors are returned as they are.
//
// Whatever the file holds, a browser runs none of it in our origin. Our own
// pages may show it in an <img>, <audio>, <video> or <iframe>; an <iframe> for
// a PDF must not have the `sandbox` attribute.
absl::StatusOr<apps::http::Response> AnswerDownload(
    const Files& files, const Path& file, const apps::http::Request& request,
    const DownloadOptions& options = {});

// By the name's extension, such as "image/png" or "text/plain; charset=utf-8".
// Never a type that a page could load as a script or a style sheet.
absl::string_view ContentType(absl::string_view name);

}  // namespace stoa::fsstore
