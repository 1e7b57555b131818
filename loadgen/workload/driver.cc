#include "loadgen/workload/driver.h"

#include <cerrno>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "apps/output.h"
#include "stoa/status.h"

namespace stoa::loadgen {

NLOHMANN_JSON_SERIALIZE_ENUM(Request::Step, {{Request::Step::kLoad, "load"},
                                             {Request::Step::kSettle, "settle"},
                                             {Request::Step::kRun, "run"}})

namespace {

absl::StatusOr<Request> ParseRequest(const std::string& line,
                                     absl::Span<const Workload> workloads) try {
  const auto json = nlohmann::json::parse(line);
  STOA_ASSIGN_OR_RETURN(
      Workload workload,
      FindWorkload(json.at("workload").get<std::string>(), workloads));
  workload.dataset.records = json.at("records");
  return Request{json.at("step"),
                 workload,
                 {{json.at("threads"), json.at("in_flight")},
                  json.at("seconds"),
                  json.at("seed")}};
} catch (const nlohmann::json::exception& error) {
  return absl::InvalidArgumentError(
      absl::StrCat("bad request: ", error.what()));
}

absl::Status Settle(Store& store, const Dataset& dataset) {
  STOA_RETURN_IF_ERROR(store.Compact());
  const Operation scan = {.kind = Operation::Kind::kFullScan,
                          .rows = dataset.records};
  Tally tally;
  tally.Record(scan, store.Execute(scan), /*nanos=*/0);
  return tally.Verdict();
}

absl::StatusOr<double> Answer(Store& store, const Request& request) {
  if (request.step == Request::Step::kSettle) {
    STOA_RETURN_IF_ERROR(Settle(store, request.workload.dataset));
  }
  if (request.step != Request::Step::kRun) return 0;
  STOA_ASSIGN_OR_RETURN(const Tally tally,
                        Measure(store, request.workload, request.round));
  STOA_RETURN_IF_ERROR(tally.Verdict());
  return tally.Rate(request.workload);
}

}  // namespace

std::string ToJsonLine(const Request& request) {
  const auto& [step, workload, round] = request;
  const Dataset& dataset = workload.dataset;
  const nlohmann::json json = {
      {"step", step},
      {"workload", std::string(workload.name)},
      {"table", dataset.TableName()},
      {"family", std::string(kFamily)},
      {"records", dataset.records},
      {"last_record_key", RowKey(dataset.records - 1).str()},
      {"fields", dataset.fields},
      {"value_bytes", dataset.value_bytes},
      {"counters", dataset.counters},
      {"zipfian", workload.zipfian},
      {"get_percent", workload.mix.get},
      {"put_percent", workload.mix.put},
      {"increment_percent", workload.mix.increment},
      {"threads", round.callers.threads},
      {"in_flight", round.callers.in_flight},
      {"seconds", round.seconds},
      {"seed", round.seed}};
  return json.dump() + "\n";
}

void AddRequestsOption(apps::Command& command, std::string& pipe) {
  command.Option("--requests", pipe, "The pipe that `loadgen compare` writes")
      .ValueName("FILE")
      .Required();
}

absl::Status AnswerRequests(
    const std::string& pipe, absl::Span<const Workload> workloads,
    absl::FunctionRef<absl::StatusOr<double>(const Request&)> answer) {
  std::ifstream requests(pipe);
  if (!requests) return absl::ErrnoToStatus(errno, "cannot read " + pipe);
  STOA_RETURN_IF_ERROR(apps::PrintReady());
  for (std::string line; std::getline(requests, line);) {
    STOA_ASSIGN_OR_RETURN(const Request request, ParseRequest(line, workloads));
    STOA_ASSIGN_OR_RETURN(const double rate, answer(request));
    STOA_RETURN_IF_ERROR(apps::Print(absl::StrFormat("%f\n", rate)));
    STOA_RETURN_IF_ERROR(apps::FlushOutput());
  }
  return absl::OkStatus();
}

absl::Status ServeRequests(const std::string& pipe, const StoreLoader& load) {
  std::map<std::string, std::unique_ptr<Store>> stores;  // By table.
  const auto answer = [&](const Request& request) -> absl::StatusOr<double> {
    std::unique_ptr<Store>& store =
        stores[request.workload.dataset.TableName()];
    if (store == nullptr) {
      STOA_ASSIGN_OR_RETURN(store, load(request.workload.dataset));
    }
    return Answer(*store, request);
  };
  return AnswerRequests(pipe, AllWorkloads(), answer);
}

}  // namespace stoa::loadgen
