#include "tests/peers/peer_server.h"

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "tests/support/eventually.h"

namespace stoa::test {
namespace {

// The first start also fetches the jars.
constexpr absl::Duration kStartTimeout = absl::Minutes(10);

apps::Subprocess StartScript(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   STOA_SOURCE_DIR "/scripts/peers/peers.sh");
  return apps::Subprocess::Start(std::move(arguments)).value();
}

// Empty if there is no such file.
std::string Contents(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path).rdbuf();
  return contents.str();
}

bool HasStopped(const std::filesystem::directory_entry& thread) {
  return absl::StrContains(Contents(thread.path() / "status"), "(stopped)");
}

}  // namespace

apps::Finished RunPeersScript(std::vector<std::string> arguments) {
  return StartScript(std::move(arguments)).Wait(kStartTimeout).value();
}

apps::Subprocess::Addresses SetUpPeer(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "set-up");
  return StartScript(std::move(arguments))
      .WaitUntilReady(kStartTimeout)
      .value();
}

PeerServer::PeerServer(std::string kind, std::string folder)
    : kind_(std::move(kind)), folder_(std::move(folder)) {}

std::string PeerServer::Role() const {
  if (!awake()) return "";
  std::string role = RunPeersScript({"role", folder_}).out;
  absl::StripAsciiWhitespace(&role);
  return role;
}

std::string PeerServer::Log() const {
  return Contents(absl::StrCat(folder_, "/", kind_, ".log"));
}

void PeerServer::Launch() {
  if (script_) throw std::logic_error(folder_ + " is running already");
  script_ = StartScript({"run", kind_, folder_});
}

const apps::Subprocess::Addresses& PeerServer::AwaitReady() {
  if (!addresses_) {
    if (!script_) throw std::logic_error(folder_ + " is not running");
    addresses_ = script_->WaitUntilReady(kStartTimeout).value();
  }
  return *addresses_;
}

void PeerServer::Kill() {
  if (!script_) return;
  script_->Signal(SIGTERM);  // The script sends SIGKILL and waits.
  script_->Wait().IgnoreError();
  script_.reset();
  addresses_.reset();
  paused_ = false;
}

void PeerServer::Pause() {
  AwaitReady();
  const std::string id = JvmId();
  kill(std::stoi(id), SIGSTOP);
  paused_ = true;
  const std::string threads = absl::StrCat("/proc/", id, "/task");
  if (!Eventually([&] {
        return std::ranges::all_of(std::filesystem::directory_iterator(threads),
                                   HasStopped);
      })) {
    throw std::runtime_error(folder_ + " did not stop");
  }
}

void PeerServer::Resume() {
  if (std::exchange(paused_, false)) kill(std::stoi(JvmId()), SIGCONT);
}

std::string PeerServer::JvmId() const {
  // The script outlives its JVM only for a moment, so the id is not stale.
  if (!script_ || !script_->running()) {
    throw std::runtime_error(folder_ + " has ended");
  }
  std::string id = Contents(absl::StrCat(folder_, "/", kind_, ".pid"));
  absl::StripAsciiWhitespace(&id);
  return id;
}

}  // namespace stoa::test
