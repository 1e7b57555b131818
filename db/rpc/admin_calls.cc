#include "db/rpc/admin_calls.h"

#include <string>
#include <utility>
#include <vector>

#include "db/rpc/model_codec.h"
#include "db/rpc/status_codec.h"
#include "stoa/status.h"

namespace stoa::rpc {
namespace {

template <typename Message>
using Repeated = google::protobuf::RepeatedPtrField<Message>;
using Names = std::vector<std::string>;
using v1::AdminRequest;

void Encode(const Attributes& attributes, Repeated<v1::Attribute>& to) {
  for (const auto& [name, value] : attributes) {
    v1::Attribute& added = *to.Add();
    added.set_name(name);
    added.set_value(value);
  }
}

template <typename Schema>
void EncodeSettings(const Schema& schema, v1::Schema& to) {
  to.set_name(schema.name);
  Encode(schema.ToAttributes(), *to.mutable_attributes());
}

template <typename Schema>
absl::Status DecodeSettings(const v1::Schema& from, Schema& to) {
  to.name = from.name();
  for (const v1::Attribute& attribute : from.attributes()) {
    STOA_RETURN_IF_ERROR(to.Set(attribute.name(), attribute.value()));
  }
  return absl::OkStatus();
}

// Only a valid schema is sure to come back from its attributes unchanged.
absl::Status Encode(const std::vector<FamilySchema>& families,
                    Repeated<v1::Schema>& to) {
  for (const FamilySchema& family : families) {
    STOA_RETURN_IF_ERROR(family.Validate());
    EncodeSettings(family, *to.Add());
  }
  return absl::OkStatus();
}

absl::Status Decode(const Repeated<v1::Schema>& from,
                    std::vector<FamilySchema>& to) {
  for (const v1::Schema& family : from) {
    STOA_RETURN_IF_ERROR(DecodeSettings(family, to.emplace_back()));
  }
  return absl::OkStatus();
}

absl::Status Encode(const TableSchema& table, v1::Schema& to) {
  EncodeSettings(table, to);
  return Encode(table.families, *to.mutable_families());
}

absl::Status Decode(const v1::Schema& from, TableSchema& to) {
  STOA_RETURN_IF_ERROR(DecodeSettings(from, to));
  return Decode(from.families(), to.families);
}

void Encode(const RegionStatus& region, v1::RegionStatus& to) {
  to.set_id(region.id);
  to.set_start(region.range.start);
  to.set_stop(region.range.stop);
  to.set_server(region.server);
  to.set_locality(region.locality);
  to.set_requests(region.requests);
  to.set_problem(region.problem);
  for (const std::string& server : region.secondaries)
    to.add_secondaries(server);
  for (const StoreStatus& store : region.stores) {
    v1::StoreStatus& added = *to.add_stores();
    added.set_family(store.family);
    added.set_files(store.files);
    added.set_file_bytes(store.file_bytes);
    added.set_mob_files(store.mob_files);
    added.set_mob_file_bytes(store.mob_file_bytes);
  }
}

RegionStatus Decode(const v1::RegionStatus& from) {
  RegionStatus region{from.id(), {from.start(), from.stop()}, from.server()};
  region.locality = from.locality();
  region.requests = from.requests();
  region.problem = from.problem();
  region.secondaries.assign(from.secondaries().begin(),
                            from.secondaries().end());
  for (const v1::StoreStatus& store : from.stores()) {
    region.stores.push_back({store.family(), store.files(), store.file_bytes(),
                             store.mob_files(), store.mob_file_bytes()});
  }
  return region;
}

AdminRequest RequestTo(AdminRequest::Operation operation,
                       absl::string_view name = "") {
  AdminRequest request;
  request.set_operation(operation);
  request.set_name(std::string(name));
  return request;
}

class RemoteAdmin final : public Admin {
 public:
  explicit RemoteAdmin(AdminSender send) : send_(std::move(send)) {}

  absl::Status CreateNamespace(absl::string_view name) override {
    return Run(AdminRequest::CREATE_NAMESPACE, name);
  }
  absl::Status DropNamespace(absl::string_view name) override {
    return Run(AdminRequest::DROP_NAMESPACE, name);
  }
  absl::StatusOr<Names> ListNamespaces() override {
    return List(AdminRequest::LIST_NAMESPACES);
  }

  absl::Status CreateTable(const TableSchema& schema,
                           Names split_keys) override {
    STOA_RETURN_IF_ERROR(schema.Validate());
    AdminRequest request = RequestTo(AdminRequest::CREATE_TABLE);
    STOA_RETURN_IF_ERROR(Encode(schema, *request.mutable_schema()));
    for (std::string& key : split_keys) request.add_split_keys(std::move(key));
    return Ask(request).status();
  }
  absl::Status AlterTable(absl::string_view table,
                          const TableChange& change) override {
    AdminRequest request = RequestTo(AdminRequest::ALTER_TABLE, table);
    STOA_RETURN_IF_ERROR(
        Encode(change.add_families, *request.mutable_add_families()));
    STOA_RETURN_IF_ERROR(
        Encode(change.replace_families, *request.mutable_replace_families()));
    request.mutable_drop_families()->Assign(change.drop_families.begin(),
                                            change.drop_families.end());
    Encode(change.attributes, *request.mutable_attributes());
    return Ask(request).status();
  }
  absl::Status DisableTable(absl::string_view table) override {
    return Run(AdminRequest::DISABLE_TABLE, table);
  }
  absl::Status EnableTable(absl::string_view table) override {
    return Run(AdminRequest::ENABLE_TABLE, table);
  }
  absl::Status TruncateTable(absl::string_view table) override {
    return Run(AdminRequest::TRUNCATE_TABLE, table);
  }
  absl::Status DropTable(absl::string_view table) override {
    return Run(AdminRequest::DROP_TABLE, table);
  }

  absl::StatusOr<Names> ListTables() override {
    return List(AdminRequest::LIST_TABLES);
  }
  absl::StatusOr<TableStatus> DescribeTable(absl::string_view table) override {
    STOA_ASSIGN_OR_RETURN(const v1::AdminReply reply,
                          Ask(RequestTo(AdminRequest::DESCRIBE_TABLE, table)));
    TableStatus status{.enabled = reply.enabled()};
    STOA_RETURN_IF_ERROR(Decode(reply.schema(), status.schema));
    for (const v1::RegionStatus& region : reply.regions()) {
      status.regions.push_back(Decode(region));
    }
    return status;
  }

  absl::Status Flush(absl::string_view table) override {
    return Run(AdminRequest::FLUSH, table);
  }
  absl::Status Compact(absl::string_view table, Compaction kind) override {
    return Run(kind == Compaction::kMajor ? AdminRequest::MAJOR_COMPACT
                                          : AdminRequest::COMPACT,
               table);
  }

  absl::Status Split(absl::string_view table, absl::string_view key) override {
    AdminRequest request = RequestTo(AdminRequest::SPLIT, table);
    request.set_key(std::string(key));
    return Ask(request).status();
  }
  absl::Status Merge(absl::string_view table, uint64_t region,
                     uint64_t neighbour) override {
    AdminRequest request = RequestTo(AdminRequest::MERGE, table);
    request.set_region(region);
    request.set_neighbour(neighbour);
    return Ask(request).status();
  }
  absl::Status Move(absl::string_view table, uint64_t region,
                    absl::string_view server) override {
    AdminRequest request = RequestTo(AdminRequest::MOVE, table);
    request.set_region(region);
    request.set_server(std::string(server));
    return Ask(request).status();
  }
  absl::Status Drain(absl::string_view server, bool drain) override {
    AdminRequest request = RequestTo(AdminRequest::DRAIN);
    request.set_server(std::string(server));
    request.set_on(drain);
    return Ask(request).status();
  }
  absl::StatusOr<int64_t> Balance() override {
    STOA_ASSIGN_OR_RETURN(const v1::AdminReply reply,
                          Ask(RequestTo(AdminRequest::BALANCE)));
    return reply.moved();
  }
  absl::Status SetBalancing(bool on) override {
    AdminRequest request = RequestTo(AdminRequest::SET_BALANCING);
    request.set_on(on);
    return Ask(request).status();
  }

  absl::StatusOr<ClusterStatus> DescribeCluster() override {
    STOA_ASSIGN_OR_RETURN(const v1::AdminReply reply,
                          Ask(RequestTo(AdminRequest::DESCRIBE_CLUSTER)));
    ClusterStatus status{reply.master(), reply.balancing()};
    for (const v1::ServerStatus& server : reply.servers()) {
      status.servers.push_back({server.address(), server.draining(),
                                server.has_meta(), server.regions(),
                                server.problem()});
    }
    return status;
  }
  absl::StatusOr<Names> Check() override { return List(AdminRequest::CHECK); }

 private:
  absl::StatusOr<v1::AdminReply> Ask(const AdminRequest& request) {
    STOA_ASSIGN_OR_RETURN(v1::AdminReply reply, send_(request));
    STOA_RETURN_IF_ERROR(DecodeStatus(reply));
    return reply;
  }
  absl::Status Run(AdminRequest::Operation operation, absl::string_view name) {
    return Ask(RequestTo(operation, name)).status();
  }
  absl::StatusOr<Names> List(AdminRequest::Operation operation) {
    STOA_ASSIGN_OR_RETURN(const v1::AdminReply reply,
                          Ask(RequestTo(operation)));
    return Names(reply.names().begin(), reply.names().end());
  }

  const AdminSender send_;
};

absl::Status CreateTable(const AdminRequest& request, Admin& admin) {
  TableSchema schema;
  STOA_RETURN_IF_ERROR(Decode(request.schema(), schema));
  return admin.CreateTable(
      schema, {request.split_keys().begin(), request.split_keys().end()});
}

absl::Status AlterTable(const AdminRequest& request, Admin& admin) {
  TableChange change;
  STOA_RETURN_IF_ERROR(Decode(request.add_families(), change.add_families));
  STOA_RETURN_IF_ERROR(
      Decode(request.replace_families(), change.replace_families));
  change.drop_families.assign(request.drop_families().begin(),
                              request.drop_families().end());
  for (const v1::Attribute& attribute : request.attributes()) {
    change.attributes[attribute.name()] = attribute.value();
  }
  return admin.AlterTable(request.name(), change);
}

absl::Status Answer(const absl::StatusOr<Names>& names, v1::AdminReply& reply) {
  if (names.ok()) reply.mutable_names()->Assign(names->begin(), names->end());
  return names.status();
}

absl::Status Answer(const absl::StatusOr<TableStatus>& table,
                    v1::AdminReply& reply) {
  STOA_RETURN_IF_ERROR(table.status());
  reply.set_enabled(table->enabled);
  for (const RegionStatus& region : table->regions) {
    Encode(region, *reply.add_regions());
  }
  return Encode(table->schema, *reply.mutable_schema());
}

absl::Status Answer(const absl::StatusOr<int64_t>& moved,
                    v1::AdminReply& reply) {
  reply.set_moved(moved.value_or(0));
  return moved.status();
}

absl::Status Answer(const absl::StatusOr<ClusterStatus>& cluster,
                    v1::AdminReply& reply) {
  STOA_RETURN_IF_ERROR(cluster.status());
  reply.set_master(cluster->master);
  reply.set_balancing(cluster->balancing);
  for (const ServerStatus& server : cluster->servers) {
    v1::ServerStatus& added = *reply.add_servers();
    added.set_address(server.address);
    added.set_draining(server.draining);
    added.set_has_meta(server.has_meta);
    added.set_regions(server.regions);
    added.set_problem(server.problem);
  }
  return absl::OkStatus();
}

absl::Status Dispatch(const AdminRequest& request, Admin& admin,
                      v1::AdminReply& reply) {
  const std::string& name = request.name();
  switch (request.operation()) {
    case AdminRequest::CREATE_NAMESPACE:
      return admin.CreateNamespace(name);
    case AdminRequest::DROP_NAMESPACE:
      return admin.DropNamespace(name);
    case AdminRequest::LIST_NAMESPACES:
      return Answer(admin.ListNamespaces(), reply);
    case AdminRequest::CREATE_TABLE:
      return CreateTable(request, admin);
    case AdminRequest::ALTER_TABLE:
      return AlterTable(request, admin);
    case AdminRequest::DISABLE_TABLE:
      return admin.DisableTable(name);
    case AdminRequest::ENABLE_TABLE:
      return admin.EnableTable(name);
    case AdminRequest::TRUNCATE_TABLE:
      return admin.TruncateTable(name);
    case AdminRequest::DROP_TABLE:
      return admin.DropTable(name);
    case AdminRequest::LIST_TABLES:
      return Answer(admin.ListTables(), reply);
    case AdminRequest::DESCRIBE_TABLE:
      return Answer(admin.DescribeTable(name), reply);
    case AdminRequest::FLUSH:
      return admin.Flush(name);
    case AdminRequest::COMPACT:
      return admin.Compact(name, Compaction::kMinor);
    case AdminRequest::MAJOR_COMPACT:
      return admin.Compact(name, Compaction::kMajor);
    case AdminRequest::SPLIT:
      return admin.Split(name, request.key());
    case AdminRequest::MERGE:
      return admin.Merge(name, request.region(), request.neighbour());
    case AdminRequest::MOVE:
      return admin.Move(name, request.region(), request.server());
    case AdminRequest::DRAIN:
      return admin.Drain(request.server(), request.on());
    case AdminRequest::BALANCE:
      return Answer(admin.Balance(), reply);
    case AdminRequest::SET_BALANCING:
      return admin.SetBalancing(request.on());
    case AdminRequest::DESCRIBE_CLUSTER:
      return Answer(admin.DescribeCluster(), reply);
    case AdminRequest::CHECK:
      return Answer(admin.Check(), reply);
    default:
      return UnknownEnum("operation", request.operation());
  }
}

}  // namespace

std::unique_ptr<Admin> NewRemoteAdmin(AdminSender send) {
  return std::make_unique<RemoteAdmin>(std::move(send));
}

bool IsReadOnly(const AdminRequest& request) {
  return request.operation() == AdminRequest::LIST_NAMESPACES ||
         request.operation() == AdminRequest::LIST_TABLES ||
         request.operation() == AdminRequest::DESCRIBE_TABLE ||
         request.operation() == AdminRequest::DESCRIBE_CLUSTER ||
         request.operation() == AdminRequest::CHECK;
}

v1::AdminReply RunAdminRequest(const AdminRequest& request, Admin& admin) {
  v1::AdminReply reply;
  EncodeStatus(Dispatch(request, admin, reply), reply);
  return reply;
}

}  // namespace stoa::rpc
