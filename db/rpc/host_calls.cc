#include "db/rpc/host_calls.h"

#include "db/rpc/model_codec.h"
#include "db/rpc/status_codec.h"
#include "stoa/status.h"

namespace stoa::rpc {
namespace {

using v1::HostRequest;

HostRequest RequestTo(HostRequest::Operation operation,
                      absl::string_view table = "") {
  HostRequest request;
  request.set_operation(operation);
  request.set_table(std::string(table));
  return request;
}

absl::Status RunRelease(const HostRequest& request, RegionHost& host) {
  std::vector<Tenure> tenures;
  for (const v1::Tenure& tenure : request.tenures()) {
    tenures.push_back({tenure.region(), tenure.epoch()});
  }
  return host.Release(tenures);
}

absl::Status RunReport(const HostRequest& request, RegionHost& host,
                       v1::HostReply& reply) {
  STOA_ASSIGN_OR_RETURN(const ServerReport report,
                        host.Report(request.table()));
  reply.set_file_releases(report.file_releases);
  for (const RegionReport& region : report.regions) {
    v1::RegionReport& added = *reply.add_regions();
    added.set_region(region.tenure.region);
    added.set_epoch(region.tenure.epoch);
    added.set_problem(region.problem);
    added.set_requests(region.requests);
    added.set_file_bytes(region.file_bytes);
    added.set_local_bytes(region.local_bytes);
  }
  return absl::OkStatus();
}

absl::Status Dispatch(const HostRequest& request, RegionHost& host,
                      v1::HostReply& reply) {
  switch (request.operation()) {
    case HostRequest::RECONCILE:
      return host.Reconcile(request.table());
    case HostRequest::RELEASE:
      return RunRelease(request, host);
    case HostRequest::REPORT:
      return RunReport(request, host, reply);
    case HostRequest::MIDDLE_ROW: {
      STOA_ASSIGN_OR_RETURN(*reply.mutable_row(),
                            host.MiddleRow(request.region()));
      return absl::OkStatus();
    }
    case HostRequest::FLUSH:
      return host.Flush(request.table());
    case HostRequest::COMPACT:
      return host.Compact(request.table(), Compaction::kMinor);
    case HostRequest::MAJOR_COMPACT:
      return host.Compact(request.table(), Compaction::kMajor);
    case HostRequest::SET_DRAINING:
      return host.SetDraining(request.draining());
    default:
      return UnknownEnum("operation", request.operation());
  }
}

}  // namespace

absl::Status RemoteHost::Reconcile(absl::string_view table) {
  return Ask(RequestTo(HostRequest::RECONCILE, table)).status();
}

absl::Status RemoteHost::Release(const std::vector<Tenure>& tenures) {
  HostRequest request = RequestTo(HostRequest::RELEASE);
  for (const Tenure& tenure : tenures) {
    v1::Tenure& added = *request.add_tenures();
    added.set_region(tenure.region);
    added.set_epoch(tenure.epoch);
  }
  return Ask(request).status();
}

absl::StatusOr<ServerReport> RemoteHost::Report(absl::string_view table) {
  STOA_ASSIGN_OR_RETURN(const v1::HostReply reply,
                        Ask(RequestTo(HostRequest::REPORT, table)));
  ServerReport report{.file_releases = reply.file_releases()};
  for (const v1::RegionReport& region : reply.regions()) {
    report.regions.push_back({{region.region(), region.epoch()},
                              region.problem(),
                              region.requests(),
                              region.file_bytes(),
                              region.local_bytes()});
  }
  return report;
}

absl::StatusOr<std::string> RemoteHost::MiddleRow(RegionId region) {
  HostRequest request = RequestTo(HostRequest::MIDDLE_ROW);
  request.set_region(region);
  STOA_ASSIGN_OR_RETURN(const v1::HostReply reply, Ask(request));
  return reply.row();
}

absl::Status RemoteHost::Flush(absl::string_view table) {
  return Ask(RequestTo(HostRequest::FLUSH, table)).status();
}

absl::Status RemoteHost::Compact(absl::string_view table, Compaction kind) {
  return Ask(RequestTo(kind == Compaction::kMajor ? HostRequest::MAJOR_COMPACT
                                                  : HostRequest::COMPACT,
                       table))
      .status();
}

absl::Status RemoteHost::SetDraining(bool draining) {
  HostRequest request = RequestTo(HostRequest::SET_DRAINING);
  request.set_draining(draining);
  return Ask(request).status();
}

absl::StatusOr<v1::HostReply> RemoteHost::Ask(const HostRequest& request) {
  STOA_ASSIGN_OR_RETURN(v1::HostReply reply, send_(request));
  STOA_RETURN_IF_ERROR(DecodeStatus(reply));
  return reply;
}

v1::HostReply RunHostRequest(const HostRequest& request, RegionHost& host) {
  v1::HostReply reply;
  EncodeStatus(Dispatch(request, host, reply), reply);
  return reply;
}

}  // namespace stoa::rpc
