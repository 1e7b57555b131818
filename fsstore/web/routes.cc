#include "fsstore/web/routes.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "fsstore/serve/download.h"
#include "fsstore/serve/upload.h"
#include "fsstore/web/json.h"
#include "fsstore/web/selections.h"
#include "fsstore/web/zip_stream.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace web {

absl::Span<const apps::http::Asset> PageFiles();  // By stoa_embed.

namespace {

using apps::http::Request;
using apps::http::Response;
using Answer = absl::StatusOr<Response>;

// One request, and the store as its user sees it.
struct Call {
  std::string Text(absl::string_view name) const {
    return std::string(request.Parameter(name).value_or(""));
  }
  bool Flag(absl::string_view name) const { return Text(name) == "true"; }
  absl::StatusOr<std::string> Required(absl::string_view name) const {
    if (std::string text = Text(name); !text.empty()) return text;
    return absl::InvalidArgumentError(
        absl::StrCat("the parameter '", name, "' is missing"));
  }
  absl::StatusOr<Path> PathIn(absl::string_view name) const {
    STOA_ASSIGN_OR_RETURN(const std::string text, Required(name));
    return Path::Parse(text);
  }

  Files files;
  const Request& request;
  Selections& selections;
};

template <typename T>
Answer AsJson(const absl::StatusOr<T>& result) {
  STOA_RETURN_IF_ERROR(result.status());
  return Response::Json(ToJson(*result));
}

Answer AsJson(const absl::Status& status) {
  STOA_RETURN_IF_ERROR(status);
  return Response::Json("{}");
}

Answer Stat(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const Path path, call.PathIn("path"));
  return AsJson(call.files.Stat(path));
}

Answer List(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const Path path, call.PathIn("path"));
  return AsJson(call.files.List(path, {.from = call.Text("from")}));
}

Answer Search(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const Path path, call.PathIn("path"));
  STOA_ASSIGN_OR_RETURN(const std::string query, call.Required("query"));
  return AsJson(call.files.Find(path, query));
}

Answer GetFile(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Of(call.request.rest));
  return AnswerDownload(call.files, path, call.request,
                        {.version = call.Text("version"),
                         .as_attachment = call.Flag("download")});
}

WriteOptions WriteOptionsOf(const Call& call) {
  return {.must_be_new = !call.Flag("replace")};
}

absl::StatusOr<apps::http::UploadStart> PutFile(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const Path path, Path::Of(call.request.rest));
  return ReceiveFile(call.files, path, call.request, WriteOptionsOf(call),
                     [](Upload& upload) { return AsJson(upload.Commit()); });
}

Answer CheckUpload(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const Path path, call.PathIn("path"));
  return AsJson(call.files.StartUpload(path, WriteOptionsOf(call)).status());
}

Answer Select(const Call& call) {
  const std::string id =
      call.selections.Keep(call.request.user.name, call.request.body);
  return Response::Json(absl::StrCat(R"({"selection":")", id, "\"}"));
}

absl::StatusOr<ZipContents> ContentsOfZip(const Call& call, const Path& path) {
  const std::string id = call.Text("selection");
  if (id.empty()) {
    return ZipContents{path.is_root() ? path : path.parent(), {path}};
  }
  STOA_ASSIGN_OR_RETURN(const std::string selection,
                        call.selections.Find(call.request.user.name, id));
  ZipContents contents = {.base = path};
  for (const absl::string_view below :
       absl::StrSplit(selection, '\0', absl::SkipEmpty())) {
    STOA_ASSIGN_OR_RETURN(contents.members.emplace_back(),
                          Path::Parse(absl::StrCat(path.text(), "/", below)));
  }
  return contents;
}

Answer GetZip(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const Path path, call.PathIn("path"));
  STOA_RETURN_IF_ERROR(call.files.Stat(path).status());
  STOA_ASSIGN_OR_RETURN(ZipContents contents, ContentsOfZip(call, path));
  Response response;
  STOA_ASSIGN_OR_RETURN(response.stream,
                        StreamZip(call.files, std::move(contents)));
  response.Set("Content-Type", "application/zip")
      .AsDownload(
          absl::StrCat(path.is_root() ? "My files" : path.name(), ".zip"));
  return response;
}

Answer MakeFolder(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const Path path, call.PathIn("path"));
  return AsJson(call.files.MakeFolder(path, {.parents = call.Flag("merge")}));
}

Answer Move(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const Path path, call.PathIn("path"));
  STOA_ASSIGN_OR_RETURN(const Path to, call.PathIn("to"));
  return AsJson(call.files.Move(path, to, {.overwrite = call.Flag("replace")}));
}

Answer Copy(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const Path path, call.PathIn("path"));
  STOA_ASSIGN_OR_RETURN(const Path to, call.PathIn("to"));
  return AsJson(call.files.Copy(path, to, {.overwrite = call.Flag("replace")}));
}

Answer Delete(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const Path path, call.PathIn("path"));
  return AsJson(call.files.Delete(path));
}

Answer ListTrash(const Call& call) {
  return AsJson(call.files.ListTrash({.from = call.Text("from")}));
}

Answer Restore(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const std::string id, call.Required("id"));
  return AsJson(call.files.Restore(id));
}

Answer Purge(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const std::string id, call.Required("id"));
  return AsJson(call.files.Purge(id));
}

Answer EmptyTrash(const Call& call) { return AsJson(call.files.EmptyTrash()); }

Answer ListVersions(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const Path path, call.PathIn("path"));
  return AsJson(call.files.ListVersions(path));
}

Answer RestoreVersion(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const Path path, call.PathIn("path"));
  STOA_ASSIGN_OR_RETURN(const std::string version, call.Required("version"));
  return AsJson(call.files.RestoreVersion(path, version));
}

Answer ListShares(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const Path path, call.PathIn("path"));
  return AsJson(call.files.ListShares(path));
}

Answer SetShare(const Call& call) {
  STOA_ASSIGN_OR_RETURN(const Path path, call.PathIn("path"));
  STOA_ASSIGN_OR_RETURN(const std::string user, call.Required("user"));
  const std::string access = call.Text("access");
  if (access == "none") {
    STOA_RETURN_IF_ERROR(call.files.Unshare(path, user));
  } else if (access == "read" || access == "write") {
    STOA_RETURN_IF_ERROR(call.files.ShareWith(
        path, user,
        access == "read" ? ShareAccess::kRead : ShareAccess::kWrite));
  } else {
    return absl::InvalidArgumentError("'access' must be read, write or none");
  }
  return AsJson(call.files.Stat(path));
}

constexpr struct {
  const char* method;
  const char* pattern;
  Answer (*handle)(const Call&);
} kRoutes[] = {
    {"GET", "/api/stat", Stat},
    {"GET", "/api/list", List},
    {"GET", "/api/search", Search},
    {"GET", "/api/file/*", GetFile},
    {"POST", "/api/check-upload", CheckUpload},
    {"POST", "/api/selection", Select},
    {"GET", "/api/zip", GetZip},
    {"POST", "/api/folder", MakeFolder},
    {"POST", "/api/move", Move},
    {"POST", "/api/copy", Copy},
    {"POST", "/api/delete", Delete},
    {"GET", "/api/trash", ListTrash},
    {"POST", "/api/trash/restore", Restore},
    {"POST", "/api/trash/purge", Purge},
    {"POST", "/api/trash/empty", EmptyTrash},
    {"GET", "/api/versions", ListVersions},
    {"POST", "/api/versions/restore", RestoreVersion},
    {"GET", "/api/shares", ListShares},
    {"POST", "/api/shares", SetShare},
};

}  // namespace
}  // namespace web

void AddWebRoutes(apps::http::Routes& routes, const FileStore& store) {
  const auto selections = std::make_shared<web::Selections>();
  const auto as_user =
      [&]<typename Result>(Result (*handle)(const web::Call&)) {
        return [=](const apps::http::Request& request) -> Result {
          STOA_ASSIGN_OR_RETURN(Files files, store.As(request.user.name));
          return handle({std::move(files), request, *selections});
        };
      };
  const apps::Who who = apps::Who::LoggedIn();
  for (const auto& [method, pattern, handle] : web::kRoutes) {
    routes.Add(method, pattern, who, as_user(handle));
  }
  routes.AddUpload("PUT", "/api/file/*", who, as_user(web::PutFile));
  routes.AddAssets(web::PageFiles());
}

}  // namespace stoa::fsstore
