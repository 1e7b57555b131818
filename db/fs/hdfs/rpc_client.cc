#include "db/fs/hdfs/rpc_client.h"

#include <algorithm>
#include <utility>

#include "absl/random/random.h"
#include "absl/strings/cord.h"
#include "absl/strings/match.h"
#include "db/base/coding.h"
#include "db/fs/hdfs/config.h"
#include "stoa/status.h"

namespace stoa::hdfs {
namespace {

// Version 9, the usual class of service, no SASL.
constexpr absl::string_view kPreamble("hrpc\x09\0\0", 7);
constexpr char kProtocol[] = "org.apache.hadoop.hdfs.protocol.ClientProtocol";
constexpr uint32_t kProtobufCall = 2;
constexpr int32_t kGreetingCallId = -3;
constexpr uint32_t kMaxReplyBytes = 128 << 20;
constexpr absl::Duration kTimeout = absl::Seconds(10);
constexpr absl::Duration kMaxIdle = absl::Seconds(15);
constexpr absl::string_view kExceptionPayload = "stoa/hdfs-exception";

std::string NewClientId() {
  absl::BitGen random;
  return EncodeInt64(absl::Uniform<uint64_t>(random)) +
         EncodeInt64(absl::Uniform<uint64_t>(random));
}

std::string Frame(std::initializer_list<const Message*> messages) {
  std::string frame(sizeof(uint32_t), '\0');
  for (const Message* message : messages) {
    AppendSized(message->SerializeAsString(), frame);
  }
  StoreBigEndian<uint32_t>(frame.size() - sizeof(uint32_t), frame.data());
  return frame;
}

bool ParseNext(ByteReader& frame, Message& message) {
  const absl::string_view bytes = frame.Sized();
  return frame.ok() && message.ParseFromArray(bytes.data(), bytes.size());
}

absl::StatusCode CodeOf(absl::string_view exception) {
  using enum absl::StatusCode;
  static constexpr std::pair<absl::string_view, absl::StatusCode> kCodes[] = {
      {"FileNotFoundException", kNotFound},
      {"FileAlreadyExistsException", kAlreadyExists},
      {"AlreadyBeingCreatedException", kAlreadyExists},
      {"AccessControlException", kPermissionDenied},
      {"AuthorizationException", kPermissionDenied},
      {"DSQuotaExceededException", kResourceExhausted},
      {"NSQuotaExceededException", kResourceExhausted},
      {"QuotaByStorageTypeExceededException", kResourceExhausted},
      {"FSLimitException$MaxDirectoryItemsExceededException",
       kResourceExhausted},
      {"InvalidPathException", kInvalidArgument},
  };
  for (const auto& [name, code] : kCodes) {
    if (name == exception) return code;
  }
  return kUnavailable;
}

absl::Status ToStatus(const wire::ReplyHeader& header) {
  const std::string& name = header.exception();
  const std::string exception = name.substr(name.rfind('.') + 1);
  // A stack trace follows the first line.
  const std::string message =
      Printable(header.message().substr(0, header.message().find('\n')));
  absl::Status status =
      absl::StartsWith(message, "SIMPLE authentication is not enabled")
          ? KerberosError(message)
          : absl::Status(CodeOf(exception),
                         message.empty() ? Printable(exception) : message);
  status.SetPayload(kExceptionPayload, absl::Cord(exception));
  return status;
}

// Resets the socket unless it can take another call.
absl::Status Exchange(std::unique_ptr<Socket>& reusable,
                      absl::string_view request, const RpcCall& call) {
  std::unique_ptr<Socket> socket = std::move(reusable);
  STOA_RETURN_IF_ERROR(socket->Write(request));
  STOA_ASSIGN_OR_RETURN(absl::string_view bytes, socket->Read(4));
  const auto size = LoadBigEndian<uint32_t>(bytes.data());
  if (size > kMaxReplyBytes) return GarbledError();
  STOA_ASSIGN_OR_RETURN(bytes, socket->Read(size));
  ByteReader frame(bytes);
  wire::ReplyHeader header;
  if (!ParseNext(frame, header)) return GarbledError();
  if (header.outcome() == header.CONNECTION_FAILED) return ToStatus(header);
  const bool done = header.outcome() == header.DONE;
  if (std::cmp_not_equal(header.call_id(), call.id) ||
      (done && !ParseNext(frame, call.reply))) {
    return GarbledError();
  }
  reusable = std::move(socket);
  return done ? absl::OkStatus() : ToStatus(header);
}

}  // namespace

RpcClient::RpcClient(std::string user)
    : user_(std::move(user)), client_id_(NewClientId()), idle_(kMaxIdle) {}

RpcCall RpcClient::NewCall(absl::string_view method, const Message& request,
                           Message& reply) {
  return {method, request, reply, static_cast<int32_t>(calls_++ & INT32_MAX)};
}

absl::Status RpcClient::Try(const Address& server, RpcCall& call) {
  std::string request = Encode(call);
  ++call.tries;
  std::unique_ptr<Socket> socket;
  do {
    socket = idle_.Take(server);
  } while (socket != nullptr && socket->HasInput());
  if (socket == nullptr) {
    STOA_ASSIGN_OR_RETURN(socket, Socket::Connect(server, kTimeout));
    // In one write, or a refusal could be lost behind a failure to send.
    request.insert(0, Greeting());
  }
  absl::Status status = Exchange(socket, request, call);
  if (socket != nullptr) idle_.Put(std::move(socket));
  return status;
}

wire::CallHeader RpcClient::Header(int32_t call_id, int32_t retries) const {
  wire::CallHeader header;
  header.set_kind(kProtobufCall);
  header.set_operation(0);
  header.set_call_id(call_id);
  header.set_client_id(client_id_);
  header.set_retries(retries);
  return header;
}

std::string RpcClient::Greeting() const {
  const wire::CallHeader header = Header(kGreetingCallId, -1);
  wire::Greeting greeting;
  greeting.mutable_user()->set_name(user_);
  greeting.set_protocol(kProtocol);
  return absl::StrCat(kPreamble, Frame({&header, &greeting}));
}

std::string RpcClient::Encode(const RpcCall& call) const {
  const wire::CallHeader header = Header(call.id, call.tries);
  wire::Method method;
  method.set_name(std::string(call.method));
  method.set_protocol(kProtocol);
  method.set_version(1);
  return Frame({&header, &method, &call.request});
}

bool IsException(const absl::Status& status) {
  return status.GetPayload(kExceptionPayload).has_value();
}

bool IsException(const absl::Status& status,
                 std::initializer_list<absl::string_view> names) {
  const auto exception = status.GetPayload(kExceptionPayload);
  return exception && std::ranges::any_of(names, [&](absl::string_view name) {
           return *exception == name;
         });
}

absl::Status GarbledError() {
  return absl::UnavailableError("the answer is not in HDFS's protocol");
}

}  // namespace stoa::hdfs
