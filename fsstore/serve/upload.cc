#include "fsstore/serve/upload.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "fsstore/serve/conditions.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

using apps::http::Request;
using apps::http::Response;

class Receiver : public apps::http::Upload {
 public:
  Receiver(std::unique_ptr<fsstore::Upload> upload,
           std::optional<int64_t> expected_bytes, FinishUpload finish)
      : upload_(std::move(upload)),
        expected_bytes_(expected_bytes),
        finish_(std::move(finish)) {}

  absl::Status Write(absl::string_view piece) override {
    received_bytes_ += static_cast<int64_t>(piece.size());
    const absl::Status written = upload_->Write(piece);
    // The commit repeats this error, and Finish can give it its own status.
    return absl::IsResourceExhausted(written) ? absl::OkStatus() : written;
  }

  absl::StatusOr<Response> Finish() override {
    if (expected_bytes_ && *expected_bytes_ != received_bytes_) {
      return absl::InvalidArgumentError(
          absl::StrCat(received_bytes_, " bytes arrived of the ",
                       *expected_bytes_, " announced; nothing was changed"));
    }
    absl::StatusOr<Response> answer = finish_(*upload_);
    if (!absl::IsResourceExhausted(answer.status())) return answer;
    Response full = Response::Error(answer.status());
    full.status = 507;
    return full;
  }

 private:
  const std::unique_ptr<fsstore::Upload> upload_;
  const std::optional<int64_t> expected_bytes_;
  const FinishUpload finish_;
  int64_t received_bytes_ = 0;
};

absl::StatusOr<std::optional<int64_t>> ExpectedBytes(const Request& request) {
  const auto header = request.Header("x-expected-entity-length");
  if (!header) return std::nullopt;
  int64_t bytes = 0;
  if (!absl::SimpleAtoi(*header, &bytes) || bytes < 0) {
    return absl::InvalidArgumentError(
        "X-Expected-Entity-Length must be a number of bytes");
  }
  return bytes;
}

absl::Status TakeTime(const Request& request, WriteOptions& options) {
  constexpr double kYear1 = -62'135'596'800;
  constexpr double kYear10000 = 253'402'300'800;
  const auto header = request.Header("x-oc-mtime");
  if (!header) return absl::OkStatus();
  double seconds = 0;
  if (!absl::SimpleAtod(*header, &seconds) ||
      !(seconds >= kYear1 && seconds < kYear10000)) {
    return absl::InvalidArgumentError(
        "X-OC-Mtime must be a time in seconds since 1970");
  }
  options.modified = absl::UnixEpoch() + absl::Seconds(seconds);
  return absl::OkStatus();
}

// Ties the write to the state for which the conditions held.
absl::Status TakeConditions(const Files& files, const Path& file,
                            const Request& request, WriteOptions& options) {
  if (!HasConditions(request)) return absl::OkStatus();
  const absl::StatusOr<Info> current = files.Stat(file);
  if (absl::IsNotFound(current.status())) {
    options.must_be_new = true;
    return CheckConditions(request, nullptr);
  }
  STOA_RETURN_IF_ERROR(current.status());
  if (!options.if_etag) options.if_etag = current->etag;
  return CheckConditions(request, &*current);
}

}  // namespace

absl::StatusOr<apps::http::UploadStart> ReceiveFile(const Files& files,
                                                    const Path& file,
                                                    const Request& request,
                                                    WriteOptions options,
                                                    FinishUpload finish) {
  if (request.Header("content-range")) {
    return absl::InvalidArgumentError(
        "a file is written whole, so Content-Range is not allowed");
  }
  STOA_ASSIGN_OR_RETURN(const auto expected_bytes, ExpectedBytes(request));
  STOA_RETURN_IF_ERROR(TakeTime(request, options));
  STOA_RETURN_IF_ERROR(TakeConditions(files, file, request, options));
  STOA_ASSIGN_OR_RETURN(auto upload, files.StartUpload(file, options));
  return apps::http::UploadStart(std::make_unique<Receiver>(
      std::move(upload), expected_bytes, std::move(finish)));
}

}  // namespace stoa::fsstore
