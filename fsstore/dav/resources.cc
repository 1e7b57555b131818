// The methods that read, make, move and remove files and folders.

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "fsstore/dav/href.h"
#include "fsstore/dav/methods.h"
#include "fsstore/dav/refusal.h"
#include "fsstore/serve/conditions.h"
#include "fsstore/serve/download.h"
#include "fsstore/serve/upload.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::fsstore::dav {
namespace {

using apps::http::Response;

Response Done(const Written& written) {
  return {.status = written.replaced ? 204 : 201};
}

enum class OwnLocks : uint8_t { kEnd, kKeep };

// Ends the locks that a change has left with nothing under them. The change is
// done, so a failure here only leaves them to time out.
void EndLocksBelow(const LockTable& table, const Place& place, OwnLocks own) {
  std::set<std::string> ended;
  for (const Lock& lock : place.locks) {
    if (IsBelow(lock.path, place.location.path) ||
        (own == OwnLocks::kEnd && lock.path == place.location.path)) {
      ended.insert(lock.token);
    }
  }
  if (ended.empty()) return;
  const absl::Status status =
      table.Change(place.location.home, [&](std::vector<Lock>& locks) {
        std::erase_if(locks, [&](const Lock& lock) {
          return ended.contains(lock.token);
        });
        return absl::OkStatus();
      });
  if (!status.ok()) {
    Log(LogLevel::kWarning, "WebDAV: cannot end locks: %s", status.message());
  }
}

absl::Status CheckWhole(const Exchange& exchange, const Info& target) {
  STOA_ASSIGN_OR_RETURN(const Depth depth, exchange.depth());
  if (!target.is_folder() || depth == Depth::kInfinity) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("the Depth of a folder's ",
                                                 exchange.request.method,
                                                 " must be infinity"));
}

// What COPY and MOVE have in common.
struct Transfer {
  Info source;
  Place from;
  Place to;
  bool overwrite = true;

  bool onto_itself() const { return from.location.path == to.location.path; }
};

absl::StatusOr<Transfer> PlanTransfer(const Exchange& exchange) {
  const apps::http::Request& request = exchange.request;
  const auto url = request.Header("destination");
  if (!url) return absl::InvalidArgumentError("there is no Destination header");
  STOA_ASSIGN_OR_RETURN(const std::optional<Path> to, PathOfUrl(*url, request));
  if (!to) return Refusal(502, "the Destination is not below this /dav/");

  Transfer transfer;
  const absl::string_view overwrite = request.Header("overwrite").value_or("T");
  transfer.overwrite = absl::EqualsIgnoreCase(overwrite, "T");
  if (!transfer.overwrite && !absl::EqualsIgnoreCase(overwrite, "F")) {
    return absl::InvalidArgumentError("Overwrite must be T or F");
  }
  STOA_ASSIGN_OR_RETURN(transfer.source, exchange.StatTarget());
  STOA_ASSIGN_OR_RETURN(transfer.from, exchange.Find(exchange.path));
  STOA_ASSIGN_OR_RETURN(transfer.to, exchange.Find(*to));
  if (transfer.overwrite &&
      IsBelow(transfer.from.location.path, transfer.to.location.path)) {
    return Refusal(409, "the Destination holds what would replace it");
  }
  STOA_RETURN_IF_ERROR(exchange.guard.CheckRebind(transfer.to));
  return transfer;
}

absl::Status OntoItself() {
  return Refusal(403, "the Destination is the source itself");
}

// RFC 4918 has 405 for a PUT or a MKCOL where something else lies.
absl::Status NotAllowedIfTaken(const absl::Status& status) {
  return absl::IsAlreadyExists(status) ? Refusal(405, status.message())
                                       : status;
}

}  // namespace

absl::StatusOr<Response> Get(const Exchange& exchange) {
  absl::StatusOr<Response> file =
      AnswerDownload(exchange.files, exchange.path, exchange.request);
  if (!absl::IsFailedPrecondition(file.status())) return file;
  STOA_ASSIGN_OR_RETURN(const Info target, exchange.StatTarget());
  if (!target.is_folder()) return file;
  return Response::Text(
      "This is a WebDAV folder. Connect to it with a file manager, or open / "
      "in a browser.\n");
}

absl::StatusOr<apps::http::UploadStart> Put(const Exchange& exchange) {
  if (exchange.path.is_root() || absl::EndsWith(exchange.request.path, "/")) {
    return Refusal(405, "PUT writes a file, and this URL names a folder");
  }
  const auto check_locks = [files = exchange.files, path = exchange.path,
                            &table = exchange.site.locks,
                            guard = exchange.guard]() -> absl::Status {
    STOA_ASSIGN_OR_RETURN(const Place place, Place::Find(files, table, path));
    return guard.CheckWrite(files, place);
  };
  const bool has_time = exchange.request.Header("x-oc-mtime").has_value();
  const auto finish = [check_locks, has_time](Upload& upload) {
    const absl::Status unlocked = check_locks();
    const auto written = unlocked.ok() ? upload.Commit() : unlocked;
    if (!written.ok()) return ErrorResponse(written.status());
    Response response = Done(*written);
    response.Set("ETag", EntityTag(written->info));
    if (has_time) response.Set("X-OC-Mtime", "accepted");
    return response;
  };

  STOA_RETURN_IF_ERROR(check_locks());
  auto start = ReceiveFile(exchange.files, exchange.path, exchange.request,
                           {.if_etag = exchange.etag_seen}, finish);
  if (!start.ok() && !HasConditions(exchange.request)) {
    return NotAllowedIfTaken(start.status());
  }
  return start;
}

absl::StatusOr<Response> Delete(const Exchange& exchange) {
  STOA_ASSIGN_OR_RETURN(const Info target, exchange.StatTarget());
  STOA_RETURN_IF_ERROR(CheckWhole(exchange, target));
  STOA_ASSIGN_OR_RETURN(const Place place, exchange.Find(exchange.path));
  STOA_RETURN_IF_ERROR(exchange.guard.CheckRebind(place));
  STOA_RETURN_IF_ERROR(exchange.files.Delete(
      exchange.path, {.if_etag = exchange.EtagToKeep(target)}));
  EndLocksBelow(exchange.site.locks, place, OwnLocks::kEnd);
  return Response{.status = 204};
}

absl::StatusOr<Response> MakeCollection(const Exchange& exchange) {
  if (!exchange.request.body.empty())
    return Refusal(415, "MKCOL takes no body");
  STOA_RETURN_IF_ERROR(CheckConditions(exchange.request, nullptr));
  STOA_ASSIGN_OR_RETURN(const Place place, exchange.Find(exchange.path));
  absl::Status status = exchange.guard.CheckRebind(place);
  if (status.ok()) status = exchange.files.MakeFolder(exchange.path).status();
  if (status.ok()) return Response{.status = 201};
  // Clients make sure of a folder this way, also of one that they may not make.
  if (exchange.files.Stat(exchange.path).ok()) {
    return Refusal(405, absl::StrCat(exchange.path.ToString(), " exists"));
  }
  return NotAllowedIfTaken(status);
}

absl::StatusOr<Response> Copy(const Exchange& exchange) {
  STOA_ASSIGN_OR_RETURN(const Depth depth, exchange.depth());
  if (depth == Depth::kOne) {
    return absl::InvalidArgumentError("a COPY's Depth must be 0 or infinity");
  }
  STOA_ASSIGN_OR_RETURN(const Transfer transfer, PlanTransfer(exchange));
  if (transfer.onto_itself()) return OntoItself();
  STOA_ASSIGN_OR_RETURN(
      const Written written,
      exchange.files.Copy(
          exchange.path, transfer.to.path,
          {.overwrite = transfer.overwrite, .shallow = depth == Depth::kZero}));
  EndLocksBelow(exchange.site.locks, transfer.to, OwnLocks::kKeep);
  return Done(written);
}

absl::StatusOr<Response> Move(const Exchange& exchange) {
  STOA_ASSIGN_OR_RETURN(const Transfer transfer, PlanTransfer(exchange));
  STOA_RETURN_IF_ERROR(CheckWhole(exchange, transfer.source));
  if (transfer.onto_itself() &&
      exchange.path.names() == transfer.to.path.names()) {
    return OntoItself();
  }
  STOA_RETURN_IF_ERROR(exchange.guard.CheckRebind(transfer.from));
  STOA_ASSIGN_OR_RETURN(
      const Written written,
      exchange.files.Move(exchange.path, transfer.to.path,
                          {.overwrite = transfer.overwrite,
                           .if_etag = exchange.EtagToKeep(transfer.source)}));
  if (!transfer.onto_itself()) {
    EndLocksBelow(exchange.site.locks, transfer.from, OwnLocks::kEnd);
    // An editor that moves its draft onto the file that it has locked keeps it.
    EndLocksBelow(exchange.site.locks, transfer.to, OwnLocks::kKeep);
  }
  return Done(written);
}

}  // namespace stoa::fsstore::dav
