#pragma once

#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "adaggregator/serve/data_set.h"
#include "apps/program.h"
#include "apps/service.h"

namespace stoa::ads {

// Adds --http-port, --grpc-port and the options that protect them.
void AddFrontOptions(apps::Command& command, apps::ListenOptions& listen);

// The dashboard, and reports over HTTP and gRPC. Stops when it is destroyed.
class Fronts {
 public:
  // Listens. Returns null if no port is given.
  static absl::StatusOr<std::unique_ptr<Fronts>> Start(
      const Database& database, const DataSetOptions& data,
      const apps::ListenOptions& listen);

  // Does not listen yet.
  static absl::StatusOr<std::unique_ptr<Fronts>> Create(
      const Database& database, const DataSetOptions& data,
      const apps::ListenOptions& listen);
  explicit Fronts(ServedDataSet data) : data_(std::move(data)) {}
  apps::Service& service() { return *service_; }
  // The `ready` line, with the addresses that Start listens on.
  absl::Status PrintReady() const;

 private:
  const ServedDataSet data_;
  std::map<std::string, std::string> addresses_;
  std::shared_ptr<grpc::Service> reports_;
  std::unique_ptr<apps::Service> service_;  // Last, since it uses the others.
};

void AddServeCommand(apps::Command& program);

}  // namespace stoa::ads
