#include "fsstore/serve/download.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "fsstore/serve/conditions.h"
#include "fsstore/serve/pieces.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

using apps::http::Request;
using apps::http::Response;

constexpr char kPdf[] = "application/pdf";

// Gives the document an origin of its own, and no scripts, forms or requests.
constexpr char kSandbox[] =
    "sandbox; default-src 'none'; img-src 'self' data:; media-src 'self'; "
    "style-src 'unsafe-inline'; frame-ancestors 'self'";
// Browsers' PDF viewers do not start in a sandbox. They keep a PDF's scripts
// away from its origin themselves, and "nosniff" keeps other content out.
constexpr char kPdfPolicy[] = "frame-ancestors 'self'";

struct KnownType {
  absl::string_view type;
  absl::string_view extensions;
};

constexpr KnownType kKnownTypes[] = {
    {"text/plain; charset=utf-8",
     "txt text md log ini conf cfg toml yaml yml tex rst c cc cpp h hpp go "
     "java py rb rs sh sql js mjs css"},
    {"text/csv; charset=utf-8", "csv"},
    {"text/tab-separated-values; charset=utf-8", "tsv"},
    {"text/html", "html htm"},
    {"application/json", "json"},
    {"application/xml", "xml"},
    {kPdf, "pdf"},
    {"image/avif", "avif"},
    {"image/bmp", "bmp"},
    {"image/gif", "gif"},
    {"image/heic", "heic"},
    {"image/jpeg", "jpg jpeg"},
    {"image/png", "png"},
    {"image/svg+xml", "svg"},
    {"image/tiff", "tif tiff"},
    {"image/webp", "webp"},
    {"image/x-icon", "ico"},
    {"audio/flac", "flac"},
    {"audio/mp4", "m4a"},
    {"audio/mpeg", "mp3"},
    {"audio/ogg", "ogg opus"},
    {"audio/wav", "wav"},
    {"video/mp4", "mp4 m4v"},
    {"video/quicktime", "mov"},
    {"video/webm", "webm"},
    {"application/gzip", "gz tgz"},
    {"application/x-tar", "tar"},
    {"application/zip", "zip"},
    {"application/rtf", "rtf"},
    {"application/msword", "doc"},
    {"application/vnd.ms-excel", "xls"},
    {"application/vnd.ms-powerpoint", "ppt"},
    {"application/vnd.oasis.opendocument.text", "odt"},
    {"application/vnd.oasis.opendocument.spreadsheet", "ods"},
    {"application/vnd.oasis.opendocument.presentation", "odp"},
    {"application/vnd.openxmlformats-officedocument.wordprocessingml.document",
     "docx"},
    {"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
     "xlsx"},
    {"application/"
     "vnd.openxmlformats-officedocument.presentationml.presentation",
     "pptx"},
};

struct ByteRange {
  int64_t offset = 0;
  int64_t length = 0;  // Not above 0 if the file has none of it.
};

// A number too large for us lies beyond the end of any file.
std::optional<int64_t> ParsePosition(absl::string_view text) {
  if (text.empty() ||
      !std::all_of(text.begin(), text.end(), absl::ascii_isdigit)) {
    return std::nullopt;
  }
  int64_t position = 0;
  return absl::SimpleAtoi(text, &position)
             ? position
             : std::numeric_limits<int64_t>::max();
}

// Nullopt for the whole file, which is also the answer to several ranges and to
// a header that cannot be read.
std::optional<ByteRange> WantedRange(const Request& request, const Info& info) {
  constexpr absl::string_view kUnit = "bytes=";
  const absl::string_view header = request.Header("range").value_or("");
  if (request.method != "GET" || !absl::StartsWithIgnoreCase(header, kUnit) ||
      !absl::StrContains(header, '-')) {
    return std::nullopt;
  }
  // A date never matches: clients set times, so two contents can share one.
  if (const auto tag = request.Header("if-range");
      tag && *tag != EntityTag(info)) {
    return std::nullopt;
  }
  const std::pair<absl::string_view, absl::string_view> ends =
      absl::StrSplit(header.substr(kUnit.size()), absl::MaxSplits('-', 1));
  const std::optional<int64_t> first = ParsePosition(ends.first);
  const std::optional<int64_t> last = ParsePosition(ends.second);
  if (ends.first.empty() && last) {
    if (info.size == 0) return std::nullopt;
    const int64_t length = std::min(*last, info.size);
    return ByteRange{info.size - length, length};
  }
  if (!first || (!ends.second.empty() && (!last || *last < *first))) {
    return std::nullopt;
  }
  const int64_t end = last && *last < info.size ? *last + 1 : info.size;
  return ByteRange{*first, end - *first};
}

absl::Status SetBody(std::unique_ptr<Download> download, int64_t length,
                     const Request& request, Response& response) {
  Pieces pieces(*download);
  if (request.method != "HEAD") {
    // Until the headers have left, a failure can still be told as a status.
    STOA_ASSIGN_OR_RETURN(const absl::string_view first, pieces.Peek());
    if (std::cmp_equal(first.size(), length)) {
      response.body = std::string(first);
      return absl::OkStatus();
    }
  }
  response.stream_bytes = length;
  response.stream = [download = std::move(download),
                     pieces]() mutable -> absl::StatusOr<std::string> {
    STOA_ASSIGN_OR_RETURN(const absl::string_view piece, pieces.Next());
    return std::string(piece);
  };
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Response> AnswerDownload(const Files& files, const Path& file,
                                        const Request& request,
                                        const DownloadOptions& options) {
  STOA_ASSIGN_OR_RETURN(
      std::unique_ptr<Download> download,
      files.StartDownload(file, {.version = options.version}));
  const Info& info = download->info();
  if (const absl::Status held = CheckConditions(request, &info); !held.ok()) {
    return Response::Text(absl::StrCat(held.message(), "\n"), 412);
  }

  // A 304 carries these too, since a browser renews its copy's from them.
  const absl::string_view type = ContentType(info.name);
  Response response;
  response.Set("Content-Type", std::string(type))
      .Set("Content-Security-Policy", type == kPdf ? kPdfPolicy : kSandbox)
      .Set("X-Content-Type-Options", "nosniff")
      .Set("X-Frame-Options", "SAMEORIGIN")
      .Set("Cross-Origin-Resource-Policy", "same-origin")
      .Set("Cache-Control", "private, no-cache")
      .Set("ETag", EntityTag(info))
      .Set("Last-Modified", HttpDate(info.modified))
      .Set("Accept-Ranges", "bytes");
  if (options.as_attachment) response.AsDownload(info.name);
  if (ClientIsCurrent(request, info)) {
    response.status = 304;
    response.stream_bytes = info.size;
    return response;
  }

  int64_t length = info.size;
  if (const std::optional<ByteRange> range = WantedRange(request, info)) {
    if (range->length <= 0) {
      Response refusal = Response::Text(
          absl::StrCat("the file has only ", info.size, " bytes\n"), 416);
      refusal.Set("Content-Range", absl::StrCat("bytes */", info.size));
      return refusal;
    }
    length = range->length;
    STOA_RETURN_IF_ERROR(download->SetRange(range->offset, length));
    response.status = 206;
    response.Set("Content-Range",
                 absl::StrCat("bytes ", range->offset, "-",
                              range->offset + length - 1, "/", info.size));
  }
  STOA_RETURN_IF_ERROR(SetBody(std::move(download), length, request, response));
  return response;
}

absl::string_view ContentType(absl::string_view name) {
  using Types = std::map<absl::string_view, absl::string_view>;
  static const Types& by_extension = *[] {
    auto* types = new Types;
    for (const auto& [type, extensions] : kKnownTypes) {
      for (absl::string_view extension : absl::StrSplit(extensions, ' ')) {
        types->emplace(extension, type);
      }
    }
    return types;
  }();
  if (const size_t dot = name.rfind('.'); dot != absl::string_view::npos) {
    const auto found =
        by_extension.find(absl::AsciiStrToLower(name.substr(dot + 1)));
    if (found != by_extension.end()) return found->second;
  }
  return "application/octet-stream";
}

}  // namespace stoa::fsstore
