#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/match.h"
#include "db/base/check.h"
#include "db/base/coding.h"
#include "db/fs/hdfs/hdfs_file_system.h"
#include "db/fs/hdfs/leases.h"
#include "db/fs/hdfs/name_node.h"
#include "db/fs/hdfs/pipeline.h"
#include "tests/support/eventually.h"
#include "tests/support/status.h"

namespace stoa::hdfs {
namespace {

// A free port on loopback.
class Listener {
 public:
  Listener() {
    sockaddr_in address = {.sin_family = AF_INET,
                           .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof(address);
    STOA_CHECK(bind(fd_, generic, size) == 0 && listen(fd_, 8) == 0 &&
               getsockname(fd_, generic, &size) == 0);
    port_ = ntohs(address.sin_port);
  }
  ~Listener() { close(fd_); }

  Address address() const { return {"127.0.0.1", port_}; }
  // Negative after Stop.
  int Accept() const { return accept(fd_, nullptr, nullptr); }
  void Stop() const { shutdown(fd_, SHUT_RDWR); }

 private:
  const int fd_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  uint16_t port_ = 0;
};

// Answers in ways that a real NameNode cannot be made to on cue.
class ScriptedNameNode {
 public:
  // Takes one connection for each answer. An empty one is a lost reply.
  explicit ScriptedNameNode(std::vector<std::string> answers) {
    thread_ = std::thread([this, answers = std::move(answers)] {
      for (const std::string& answer : answers) Serve(answer);
    });
  }
  ~ScriptedNameNode() { Stop(); }

  Config config() const { return {.name_nodes = {listener_.address()}}; }

  int renewals() const { return renewals_; }

  // Returns the headers of the calls that came.
  const std::vector<wire::CallHeader>& Stop() {
    listener_.Stop();
    if (thread_.joinable()) thread_.join();
    return calls_;
  }

 private:
  static std::string Receive(int connection, size_t count) {
    std::string bytes(count, '\0');
    recv(connection, bytes.data(), count, MSG_WAITALL);
    return bytes;
  }
  static std::string ReceiveFrame(int connection) {
    return Receive(connection,
                   LoadBigEndian<uint32_t>(Receive(connection, 4).data()));
  }

  void Serve(const std::string& answer) {
    const int connection = listener_.Accept();
    if (connection < 0) return;
    Receive(connection, 7);
    ReceiveFrame(connection);
    const std::string call = ReceiveFrame(connection);
    calls_.emplace_back().ParseFromString(
        std::string(ByteReader(call).Sized()));
    if (absl::StrContains(call, "renewLease")) ++renewals_;
    send(connection, answer.data(), answer.size(), MSG_NOSIGNAL);
    close(connection);
  }

  const Listener listener_;
  std::vector<wire::CallHeader> calls_;
  std::atomic<int> renewals_ = 0;
  std::thread thread_;
};

// To a client's first call.
std::string Answer(wire::ReplyHeader::Outcome outcome,
                   const std::string& exception = "",
                   const std::string& message = "",
                   const Message& reply = wire::Nothing()) {
  wire::ReplyHeader header;
  header.set_outcome(outcome);
  header.set_exception("org.apache.hadoop." + exception);
  header.set_message(message);
  std::string body;
  AppendSized(header.SerializeAsString(), body);
  AppendSized(reply.SerializeAsString(), body);
  std::string frame;
  AppendBigEndian<uint32_t>(body.size(), frame);
  return frame + body;
}

TEST(HdfsNameNodeTest, RepeatsACallUnderItsIdAfterALostReply) {
  ScriptedNameNode server({"", "", Answer(wire::ReplyHeader::DONE)});
  STOA_EXPECT_OK(NameNode(server.config()).Call("delete", wire::Nothing()));
  const std::vector<wire::CallHeader>& calls = server.Stop();
  ASSERT_EQ(calls.size(), 3);
  EXPECT_EQ(calls[0].client_id().size(), 16);
  EXPECT_EQ(calls[2].client_id(), calls[0].client_id());
  EXPECT_EQ(calls[2].call_id(), calls[0].call_id());
  EXPECT_EQ(calls[2].retries(), 2);
}

TEST(HdfsNameNodeTest, RefusesAClusterThatAsksForKerberos) {
  const ScriptedNameNode server({Answer(
      wire::ReplyHeader::CONNECTION_FAILED, "security.AccessControlException",
      "SIMPLE authentication is not enabled.  Available:[TOKEN, KERBEROS]")});
  STOA_EXPECT_ERROR(Connect(server.config()), kFailedPrecondition,
                    "requires Kerberos");
}

TEST(HdfsNameNodeTest, RefusesAClusterThatEncryptsTransfers) {
  wire::DefaultsReply reply;
  reply.mutable_defaults()->set_encrypts_transfers(true);
  const ScriptedNameNode server(
      {Answer(wire::ReplyHeader::DONE, "", "", reply)});
  STOA_EXPECT_ERROR(Connect(server.config()), kFailedPrecondition,
                    "dfs.encrypt.data.transfer");
}

TEST(HdfsNameNodeTest, SaysWhyEachNameNodeWillNotDo) {
  const ScriptedNameNode web_server({"HTTP/1.1 400 Bad Request\r\n\r\n"});
  const ScriptedNameNode standby(
      {Answer(wire::ReplyHeader::FAILED, "ipc.StandbyException",
              "on standby\n\tat x")});
  const Address first = web_server.config().name_nodes[0];
  const Address second = standby.config().name_nodes[0];
  STOA_EXPECT_ERROR(
      Connect({.name_nodes = {first, second}, .connect_patience = kNoPatience}),
      kUnavailable,
      absl::StrCat(first.ToString(), ": the answer is not in HDFS's protocol; ",
                   second.ToString(), ": on standby)"));
}

TEST(HdfsLeaseTest, AnOpenFileIsRenewedAgainAfterALostReply) {
  const ScriptedNameNode server({"", ""});
  NameNode name_node(server.config());
  Leases leases(name_node);
  leases.Opened();
  EXPECT_TRUE(test::Eventually([&] { return server.renewals() == 2; }));
}

TEST(HdfsPipelineTest, WaitsForASlowDataNodeThatPassesItsProbes) {
  const Listener listener;
  int transfer = -1;
  std::thread data_node([&] {
    transfer = listener.Accept();
    for (int probe = 0; probe < 2; ++probe) close(listener.Accept());
    wire::TransferReply ready;
    ready.set_error(0);
    std::string bytes;
    AppendSized(ready.SerializeAsString(), bytes);
    send(transfer, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  });
  wire::LocatedBlock block;
  wire::DataNode::Id& id = *block.add_nodes()->mutable_id();
  id.set_ip(listener.address().host);
  id.set_data_port(listener.address().port);
  DataNodes nodes({});
  Heartbeats heartbeats;
  STOA_EXPECT_OK(Pipeline(nodes, heartbeats, block).Connect("client", 512));
  listener.Stop();
  data_node.join();
  close(transfer);
}

}  // namespace
}  // namespace stoa::hdfs
