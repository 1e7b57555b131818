#include "db/rpc/table_service.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/time/clock.h"
#include "db/base/mutex.h"
#include "db/rpc/model_codec.h"
#include "stoa/status.h"
#include "stoa/v1/services.grpc.pb.h"

namespace stoa::rpc {
namespace {

// A status travels in a header, of which clients accept 8 KB after escaping.
constexpr size_t kStatusMessageBytes = 2000;

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message().substr(0, kStatusMessageBytes))};
}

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
  explicit TableService(Database database) : database_(std::move(database)) {}

  grpc::Status Get(grpc::ServerContext* context, const v1::GetRequest* request,
                   v1::Row* reply) override {
    return ToGrpc(RunGet(*request, OptionsOf(*context), *reply));
  }
  grpc::Status Mutate(grpc::ServerContext* context,
                      const v1::MutateRequest* request,
                      v1::MutateReply* reply) override {
    return ToGrpc(RunMutate(*request, OptionsOf(*context), *reply));
  }
  grpc::Status Scan(grpc::ServerContext* context,
                    const v1::ScanRequest* request,
                    grpc::ServerWriter<v1::Row>* rows) override {
    return ToGrpc(RunScan(*request, OptionsOf(*context), *rows));
  }

 private:
  // A handle follows its name, so it stays good through drop and create.
  absl::StatusOr<Table> Find(const std::string& name) ABSL_LOCKS_EXCLUDED(mu_) {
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

  absl::Status RunGet(const v1::GetRequest& request, CallOptions options,
                      v1::Row& reply) {
    STOA_ASSIGN_OR_RETURN(CellSpec cells, CellsOf(request.cells()));
    STOA_ASSIGN_OR_RETURN(const Table table, Find(request.table()));
    STOA_ASSIGN_OR_RETURN(const std::optional<Row> row,
                          table.Get(request.row(), std::move(cells), options));
    if (row) Encode(*row, reply);
    return absl::OkStatus();
  }

  absl::Status RunMutate(v1::MutateRequest request, CallOptions options,
                         v1::MutateReply& reply) {
    FilterCache filters;
    RowMutation mutation;
    STOA_RETURN_IF_ERROR(
        Decode(*request.mutable_mutation(), filters, mutation));
    STOA_RETURN_IF_ERROR(Decode(request.durability(), options.durability));
    STOA_ASSIGN_OR_RETURN(const Table table, Find(request.table()));
    STOA_ASSIGN_OR_RETURN(const WriteResult result,
                          table.Mutate(std::move(mutation), options));
    reply.set_applied(result.applied);
    Encode(result.values, *reply.mutable_values());
    return absl::OkStatus();
  }

  absl::Status RunScan(const v1::ScanRequest& request, CallOptions options,
                       grpc::ServerWriter<v1::Row>& rows) {
    STOA_ASSIGN_OR_RETURN(CellSpec cells, CellsOf(request.cells()));
    STOA_ASSIGN_OR_RETURN(const Table table, Find(request.table()));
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
    for (const absl::StatusOr<Row>& row :
         table.Scan(std::move(spec), options)) {
      STOA_RETURN_IF_ERROR(row.status());
      v1::Row message;
      Encode(*row, message);
      if (!rows.Write(message)) return absl::CancelledError("the reader left");
    }
    return absl::OkStatus();
  }

  const Database database_;
  Mutex mu_;
  absl::flat_hash_map<std::string, Table> tables_ ABSL_GUARDED_BY(mu_);
};

}  // namespace

std::unique_ptr<grpc::Service> NewTableService(Database database) {
  return std::make_unique<TableService>(std::move(database));
}

}  // namespace stoa::rpc
