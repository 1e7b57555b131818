#include "db/rpc/table_service.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/time/clock.h"
#include "db/base/clock.h"
#include "db/base/mutex.h"
#include "db/rpc/model_codec.h"
#include "db/rpc/secure_grpc.h"
#include "stoa/status.h"
#include "stoa/v1/services.grpc.pb.h"

namespace stoa::rpc {
namespace {

// A scan may outlast its login.
constexpr absl::Duration kRecheckPeriod = absl::Seconds(1);

CallOptions OptionsOf(const grpc::ServerContext& context) {
  CallOptions options;
  options.timeout = std::min(
      options.timeout, absl::FromChrono(context.deadline()) - absl::Now());
  return options;
}

absl::StatusOr<CellSpec> CellsOf(const v1::CellSpec& from) {
  FilterCache filters;
  CellSpec cells;
  STOA_RETURN_IF_ERROR(Decode(from, filters, cells));
  return cells;
}

class TableService final : public v1::Tables::Service {
 public:
  TableService(Database database, Doorman& doorman)
      : database_(std::move(database)), doorman_(doorman) {}

  grpc::Status Get(grpc::ServerContext* context, const v1::GetRequest* request,
                   v1::Row* reply) override {
    return ToGrpc(RunGet(*context, *request, *reply));
  }
  grpc::Status Mutate(grpc::ServerContext* context,
                      const v1::MutateRequest* request,
                      v1::MutateReply* reply) override {
    return ToGrpc(RunMutate(*context, *request, *reply));
  }
  grpc::Status Scan(grpc::ServerContext* context,
                    const v1::ScanRequest* request,
                    grpc::ServerWriter<v1::Row>* rows) override {
    return ToGrpc(RunScan(*context, *request, *rows));
  }

 private:
  // The table, if the user has these rights on it. A handle follows its name,
  // so it stays good through drop and create.
  absl::StatusOr<Table> Find(const std::string& name, const User& user,
                             Rights needed) ABSL_LOCKS_EXCLUDED(mu_) {
    STOA_RETURN_IF_ERROR(user.Check(needed, name));
    {
      const MutexLock lock(mu_);
      if (const auto found = tables_.find(name); found != tables_.end()) {
        return found->second;
      }
    }
    STOA_ASSIGN_OR_RETURN(Table table, database_.OpenTable(name));
    const MutexLock lock(mu_);
    tables_.emplace(name, table);
    return table;
  }

  absl::Status RunGet(const grpc::ServerContext& context,
                      const v1::GetRequest& request, v1::Row& reply) {
    STOA_ASSIGN_OR_RETURN(const User user, doorman_.Admit(context));
    STOA_ASSIGN_OR_RETURN(const Table table,
                          Find(request.table(), user, Rights::kRead));
    STOA_ASSIGN_OR_RETURN(CellSpec cells, CellsOf(request.cells()));
    STOA_ASSIGN_OR_RETURN(
        const std::optional<Row> row,
        table.Get(request.row(), std::move(cells), OptionsOf(context)));
    if (row) Encode(*row, reply);
    return absl::OkStatus();
  }

  absl::Status RunMutate(const grpc::ServerContext& context,
                         v1::MutateRequest request, v1::MutateReply& reply) {
    STOA_ASSIGN_OR_RETURN(const User user, doorman_.Admit(context));
    CallOptions options = OptionsOf(context);
    FilterCache filters;
    RowMutation mutation;
    STOA_RETURN_IF_ERROR(
        Decode(*request.mutable_mutation(), filters, mutation));
    STOA_RETURN_IF_ERROR(Decode(request.durability(), options.durability));
    STOA_ASSIGN_OR_RETURN(const Table table, Find(request.table(), user,
                                                  auth::RightsFor(mutation)));
    STOA_ASSIGN_OR_RETURN(const WriteResult result,
                          table.Mutate(std::move(mutation), options));
    reply.set_applied(result.applied);
    Encode(result.values, *reply.mutable_values());
    return absl::OkStatus();
  }

  absl::Status RunScan(const grpc::ServerContext& context,
                       const v1::ScanRequest& request,
                       grpc::ServerWriter<v1::Row>& rows) {
    STOA_ASSIGN_OR_RETURN(const User user, doorman_.Admit(context));
    STOA_ASSIGN_OR_RETURN(const Table table,
                          Find(request.table(), user, Rights::kRead));
    STOA_ASSIGN_OR_RETURN(CellSpec cells, CellsOf(request.cells()));
    ScanSpec spec{.start = request.start(),
                  .stop = request.stop(),
                  .prefix = request.prefix(),
                  .reverse = request.reverse(),
                  .limit = request.limit(),
                  .columns = std::move(cells.columns),
                  .versions = cells.versions,
                  .time = cells.time,
                  .filter = std::move(cells.filter),
                  .cells_per_piece = request.cells_per_piece()};
    absl::Duration checked_at = Uptime();
    for (const absl::StatusOr<Row>& row :
         table.Scan(std::move(spec), OptionsOf(context))) {
      STOA_RETURN_IF_ERROR(row.status());
      if (Uptime() > checked_at + kRecheckPeriod) {
        STOA_ASSIGN_OR_RETURN(const User now, doorman_.Admit(context));
        STOA_RETURN_IF_ERROR(now.Check(Rights::kRead, request.table()));
        checked_at = Uptime();
      }
      v1::Row message;
      Encode(*row, message);
      if (!rows.Write(message)) return absl::CancelledError("the reader left");
    }
    return absl::OkStatus();
  }

  const Database database_;
  Doorman& doorman_;
  Mutex mu_;
  absl::flat_hash_map<std::string, Table> tables_ ABSL_GUARDED_BY(mu_);
};

}  // namespace

std::unique_ptr<grpc::Service> NewTableService(Database database,
                                               Doorman& doorman) {
  return std::make_unique<TableService>(std::move(database), doorman);
}

}  // namespace stoa::rpc
