#include "tests/peers/real_hdfs.h"

#include <algorithm>
#include <fstream>
#include <stdexcept>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "tests/support/eventually.h"

namespace stoa::test {
namespace {

std::string SetUpHdfs(const std::string& folder, const HdfsOptions& options) {
  std::vector<std::string> arguments = {"hdfs", folder, "--datanodes",
                                        absl::StrCat(options.datanodes)};
  if (options.standby_namenode) arguments.emplace_back("--standby");
  return SetUpPeer(std::move(arguments)).at("hdfs");
}

void AddSettings(const std::string& site_file,
                 const std::map<std::string, std::string>& settings) {
  constexpr absl::string_view kEnd = "</configuration>\n";
  std::fstream site(site_file);
  site.seekp(-std::ssize(kEnd), std::ios::end);
  for (const auto& [name, value] : settings) {
    site << absl::StreamFormat("<property name='%s' value='%s'/>\n", name,
                               value);
  }
  site << kEnd;
}

// Both sides log a block report's id, the DataNode once it has the answer. Each
// log covers one run, so reports from before a restart of either do not count.
bool SharesAReport(const std::string& datanode_log,
                   const std::string& namenode_log) {
  const std::vector<absl::string_view> parts =
      absl::StrSplit(datanode_log, "Successfully sent block report ");
  return std::any_of(parts.begin() + 1, parts.end(), [&](auto part) {
    return absl::StrContains(namenode_log, part.substr(0, part.find(' ')));
  });
}

}  // namespace

RealHdfs::RealHdfs(const HdfsOptions& options)
    : url_(SetUpHdfs(folder_.path(), options)) {
  AddSettings(conf_folder() + "/hdfs-site.xml", options.settings);
  for (int i = 0; i < (options.standby_namenode ? 2 : 1); ++i) {
    namenodes_.emplace_back("namenode", folder_ / absl::StrCat("namenode", i))
        .Launch();
  }
  for (int i = 0; i < options.datanodes; ++i) {
    datanodes_.emplace_back("datanode", folder_ / absl::StrCat("datanode", i))
        .Launch();
  }
  for (PeerServer& namenode : namenodes_) namenode.AwaitReady();
  Activate(0);
}

std::string RealHdfs::DataNodeHost(int datanode) {
  return absl::StrCat("127.0.0.", datanode + 1);
}

std::string RealHdfs::DataNodeFolder(int datanode) const {
  return datanodes_.at(datanode).folder() + "/data";
}

void RealHdfs::KillDataNode(int datanode) { datanodes_.at(datanode).Kill(); }

void RealHdfs::StartDataNode(int datanode) {
  datanodes_.at(datanode).Launch();
  AwaitBlockReports(active_);
}

void RealHdfs::PauseDataNode(int datanode) { datanodes_.at(datanode).Pause(); }

void RealHdfs::ResumeDataNode(int datanode) {
  datanodes_.at(datanode).Resume();
}

void RealHdfs::RestartNameNode() {
  namenodes_[active_].Kill();
  StartNameNode(active_);
  Activate(active_);
}

void RealHdfs::FailOver(OldActive old_active) {
  if (namenodes_.size() != 2) throw std::logic_error("there is no standby");
  const int standby = 1 - active_;
  if (!namenodes_[standby].awake()) StartNameNode(standby);
  AwaitBlockReports(standby);
  if (old_active == OldActive::kKilled) {
    namenodes_[active_].Kill();
  } else {
    Transition({"-transitionToStandby"}, active_);
  }
  Activate(standby);
}

apps::Finished RealHdfs::FsShell(std::vector<std::string> arguments) const {
  return RunTool("dfs", std::move(arguments));
}

apps::Finished RealHdfs::RunTool(const std::string& tool,
                                 std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {"hdfs", folder_.path(), tool});
  return RunPeersScript(std::move(arguments));
}

void RealHdfs::StartNameNode(int namenode) {
  namenodes_[namenode].Launch();
  namenodes_[namenode].AwaitReady();
}

void RealHdfs::Transition(std::vector<std::string> command,
                          int namenode) const {
  command.push_back(absl::StrCat("nn", namenode));
  const apps::Finished finished = RunTool("haadmin", std::move(command));
  if (finished.exit_code != 0) throw std::runtime_error(finished.err);
}

void RealHdfs::Activate(int namenode) {
  active_ = namenode;
  // Unforced, it would first ask the other NameNode, which may be dead.
  if (namenodes_.size() == 2) {
    Transition({"-transitionToActive", "--forceactive"}, namenode);
  }
  AwaitBlockReports(namenode);
  if (!Eventually([&] { return namenodes_[namenode].Role() == "active"; })) {
    throw std::runtime_error("the NameNode does not take writes");
  }
}

void RealHdfs::AwaitBlockReports(int namenode) {
  for (PeerServer& datanode : datanodes_) {
    if (!datanode.awake()) continue;
    datanode.AwaitReady();
    const auto has_reported = [&] {
      return SharesAReport(datanode.Log(), namenodes_[namenode].Log());
    };
    if (!Eventually(has_reported)) {
      throw std::runtime_error(datanode.folder() + " sent no block report");
    }
  }
}

}  // namespace stoa::test
