#include "apps/database.h"
#include "apps/output.h"
#include "apps/program.h"
#include "apps/service.h"
#include "routes.h"
#include "store.h"

namespace starter {
namespace {

namespace apps = ::stoa::apps;

void DeclareAdd(apps::Command command) {
  auto& db = command.Own<apps::DatabaseOptions>();
  auto& point = command.Own<Point>();
  db.AddTo(command);
  command.Option("NAME", point.name, "The metric").Required();
  command.Option("VALUE", point.value, "A number").Required();
  command.Option("--tags", point.tags, "Such as host=a,zone=west");
  command.Option("--time", point.time, "When, if not now");
  command.OnRun([&]() -> absl::Status {
    STOA_ASSIGN_OR_RETURN(const auto database,
                          apps::OpenDatabase(db, apps::Access::kWrite));
    STOA_ASSIGN_OR_RETURN(const Points points, EnsurePoints(database));
    return Add(points, point);
  });
}

void DeclareQuery(apps::Command command) {
  auto& db = command.Own<apps::DatabaseOptions>();
  auto& query = command.Own<Query>();
  db.AddTo(command);
  command.Option("NAME", query.name, "The metric").Required();
  command.Option("--tags", query.tags, "Only points that have these");
  command.Option("--from", query.from, "The first time");
  command.Option("--to", query.to, "The time before which it ends");
  command.Option("--step", query.step, "One sample for each, such as 5m");
  command.OnRun([&]() -> absl::Status {
    STOA_ASSIGN_OR_RETURN(const auto database,
                          apps::OpenDatabase(db, apps::Access::kRead));
    STOA_ASSIGN_OR_RETURN(const Points points, OpenPoints(database));
    STOA_ASSIGN_OR_RETURN(const auto samples, Read(points, query));
    return apps::Print(ToJson(samples));
  });
}

void DeclareServe(apps::Command command) {
  auto& db = command.Own<apps::DatabaseOptions>();
  auto& listen = command.Own<apps::ListenOptions>();
  listen.http_port = 8080;
  db.AddTo(command);
  listen.AddTo(command);
  command.Option("--port", listen.http_port, "8080 unless given; 0 picks one");
  command.OnRun([&]() -> absl::Status {
    STOA_ASSIGN_OR_RETURN(const auto database,
                          apps::OpenDatabase(db, apps::Access::kLongRunning));
    STOA_ASSIGN_OR_RETURN(const Points points, EnsurePoints(database));
    STOA_ASSIGN_OR_RETURN(const auto service,
                          apps::Service::Create(database, {"starter", listen}));
    AddRoutes(points, service->routes());
    return service->Run();
  });
}

}  // namespace
}  // namespace starter

int main(int argc, char** argv) {
  stoa::apps::Program program("starter", "Keeps time series.");
  starter::DeclareAdd(program.AddCommand("add", "Stores a point."));
  starter::DeclareQuery(program.AddCommand("query", "Prints samples."));
  starter::DeclareServe(program.AddCommand("serve", "Does both over HTTP."));
  return program.Run(argc, argv);
}
