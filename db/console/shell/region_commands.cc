#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "apps/output.h"
#include "db/console/shell/arguments.h"
#include "db/console/shell/commands.h"
#include "stoa/status.h"

namespace stoa::shell {
namespace {

std::string RegionText(const RegionStatus& region) {
  std::string text = absl::StrFormat("Region %d from '%s' to '%s'\n", region.id,
                                     Printable(region.range.start),
                                     Printable(region.range.stop));
  if (!region.problem.empty()) {
    absl::StrAppend(&text, " not served: ", region.problem, "\n");
  } else if (!region.server.empty()) {
    absl::StrAppendFormat(&text, " on %s, locality %.2f, %d request(s)\n",
                          region.server, region.locality, region.requests);
  }
  for (size_t i = 0; i < region.secondaries.size(); ++i) {
    if (region.secondaries[i].empty()) continue;
    absl::StrAppend(&text, " replica ", i + 1, " on ", region.secondaries[i],
                    "\n");
  }
  for (const StoreStatus& store : region.stores) {
    absl::StrAppendFormat(
        &text, " %s: %d file(s) of %d bytes, %d MOB file(s) of %d bytes\n",
        store.family, store.files, store.file_bytes, store.mob_files,
        store.mob_file_bytes);
  }
  return text;
}

absl::Status ListRegions(const Invocation& call) {
  std::string name;
  STOA_RETURN_IF_ERROR(ReadArguments(call.arguments, name));
  const absl::StatusOr<TableStatus> table =
      call.database.admin().DescribeTable(name);
  STOA_RETURN_IF_ERROR(At(call.arguments[0].offset, table.status()));
  for (const RegionStatus& region : table->regions) {
    STOA_RETURN_IF_ERROR(apps::Print(RegionText(region)));
  }
  return Layout::Footer(std::ssize(table->regions));
}

absl::Status Split(const Invocation& call) {
  std::string table;
  std::string key;
  STOA_RETURN_IF_ERROR(ReadArguments(call.arguments, table, key));
  return call.database.admin().Split(table, key);
}

// As in HBase, these commands name a region without its table.
absl::StatusOr<std::string> TableOf(const Invocation& call, int64_t region) {
  Admin& admin = call.database.admin();
  STOA_ASSIGN_OR_RETURN(const std::vector<std::string> names,
                        admin.ListTables());
  for (const std::string& name : names) {
    const absl::StatusOr<TableStatus> table = admin.DescribeTable(name);
    if (absl::IsNotFound(table.status())) continue;
    STOA_RETURN_IF_ERROR(table.status());
    if (std::ranges::count(table->regions, static_cast<uint64_t>(region),
                           &RegionStatus::id) > 0) {
      return name;
    }
  }
  return ErrorAt(call.arguments[0].offset,
                 absl::StrCat("there is no region ", region));
}

absl::Status Merge(const Invocation& call) {
  int64_t region = 0;
  int64_t neighbour = 0;
  STOA_RETURN_IF_ERROR(ReadArguments(call.arguments, region, neighbour));
  STOA_ASSIGN_OR_RETURN(const std::string table, TableOf(call, region));
  return call.database.admin().Merge(table, region, neighbour);
}

absl::Status Move(const Invocation& call) {
  int64_t region = 0;
  std::string server;
  STOA_RETURN_IF_ERROR(ReadArguments(call.arguments, region, server));
  STOA_ASSIGN_OR_RETURN(const std::string table, TableOf(call, region));
  return call.database.admin().Move(table, region, server);
}

absl::Status Drain(const Invocation& call) {
  std::string server;
  bool drain = true;
  STOA_RETURN_IF_ERROR(ReadArguments(call.arguments, server, drain));
  return call.database.admin().Drain(server, drain);
}

absl::Status Balance(const Invocation& call) {
  STOA_ASSIGN_OR_RETURN(const int64_t moved, call.database.admin().Balance());
  return apps::Print(absl::StrCat("Moved ", moved, " region(s)\n"));
}

absl::Status SwitchBalancing(const Invocation& call) {
  bool on = true;
  STOA_RETURN_IF_ERROR(ReadArguments(call.arguments, on));
  return call.database.admin().SetBalancing(on);
}

absl::Status ShowStatus(const Invocation& call) {
  STOA_ASSIGN_OR_RETURN(const ClusterStatus cluster,
                        call.database.admin().DescribeCluster());
  std::string text = absl::StrFormat(
      "Active master %s, balancer %s, %d region server(s)\n", cluster.master,
      cluster.balancing ? "on" : "off", cluster.servers.size());
  for (const ServerStatus& server : cluster.servers) {
    absl::StrAppend(&text, " ", server.address, ": ", server.regions,
                    " region(s)", server.has_meta ? " and meta" : "",
                    server.draining ? ", draining" : "");
    absl::StrAppend(&text, server.problem.empty() ? "" : "; ", server.problem,
                    "\n");
  }
  return apps::Print(text);
}

constexpr Command kCommands[] = {
    {"list_regions", ListRegions, 1, 1,
     "Shows the regions of a table, their servers and their files.",
     "list_regions 't'"},
    {"split", Split, 1, 2,
     "Splits a table at a row key, or each of its regions in the middle.",
     "split 't', 'm'\nsplit 't'"},
    {"merge_region", Merge, 2, 2, "Makes one region of two neighbours.",
     "merge_region 7, 8"},
    {"move", Move, 1, 2,
     "Moves a region to a server, or to the one that has the fewest.",
     "move 7\nmove 7, 'host:7862'"},
    {"drain", Drain, 1, 2,
     "Moves every region off a server and keeps it empty, or ends that.",
     "drain 'host:7862'\ndrain 'host:7862', false"},
    {"balancer", Balance, 0, 0, "Evens out the regions now.", "balancer"},
    {"balance_switch", SwitchBalancing, 1, 1,
     "Says whether the master evens out the regions by itself.",
     "balance_switch false"},
    {"status", ShowStatus, 0, 0, "Shows the active master and the servers.",
     "status"},
};

}  // namespace

absl::Span<const Command> RegionCommands() { return kCommands; }

}  // namespace stoa::shell
