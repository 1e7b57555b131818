#include "tests/web/grpc_client.h"

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/unknown_field_set.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <fstream>
#include <iterator>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "db/auth/gate.h"
#include "stoa/status.h"

namespace stoa::test {
namespace {

constexpr char kReflect[] =
    "grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";
// Field numbers of the reflection protocol, whose messages gRPC does not ship.
constexpr int kAskForFile = 4;
constexpr int kAskForServices = 7;
constexpr int kFilesReply = 4;
constexpr int kServicesReply = 6;

std::string Field(int number, const std::string& value) {
  google::protobuf::UnknownFieldSet fields;
  fields.AddLengthDelimited(number, value);
  std::string message;
  fields.SerializeToString(&message);
  return message;
}

// The values at the end of a path of field numbers.
std::vector<std::string> Values(const std::string& message,
                                absl::Span<const int> path) {
  if (path.empty()) return {message};
  google::protobuf::UnknownFieldSet fields;
  fields.ParseFromString(message);
  std::vector<std::string> values;
  for (int i = 0; i < fields.field_count(); ++i) {
    if (fields.field(i).number() != path.front()) continue;
    for (std::string& value :
         Values(fields.field(i).length_delimited(), path.subspan(1))) {
      values.push_back(std::move(value));
    }
  }
  return values;
}

std::string TextOf(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::shared_ptr<grpc::Channel> Dial(const std::string& address,
                                    const TlsFiles& tls) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  return grpc::CreateCustomChannel(
      address,
      tls.empty() ? grpc::InsecureChannelCredentials()
                  : grpc::SslCredentials({TextOf(tls.ca), TextOf(tls.key),
                                          TextOf(tls.certificate)}),
      arguments);
}

}  // namespace

GrpcClient::GrpcClient(const std::string& address, const TlsFiles& tls)
    : channel_(Dial(address, tls)) {}

absl::StatusOr<std::string> GrpcClient::Call(const std::string& method,
                                             const std::string& message,
                                             const Login& login) const {
  grpc::CompletionQueue queue;
  grpc::ClientContext context;
  context.set_deadline(absl::ToChronoTime(absl::Now() + absl::Minutes(2)));
  if (!login.empty()) {
    context.AddMetadata("authorization", auth::ToAuthorization(login));
  }
  const auto done = [&queue] {
    void* tag = nullptr;
    bool ok = false;
    return queue.Next(&tag, &ok) && ok;
  };
  // On the wire every kind of method is a stream both ways.
  const auto call =
      grpc::GenericStub(channel_).PrepareCall(&context, "/" + method, &queue);
  call->StartCall(&queue);
  grpc::ByteBuffer reply;
  bool replied = false;
  if (done()) {
    const grpc::Slice slice(message);
    call->WriteLast(grpc::ByteBuffer(&slice, 1), {}, &queue);
    done();
    call->Read(&reply, &queue);
    replied = done();
  }
  if (replied) context.TryCancel();  // It may never end.
  grpc::Status status;
  call->Finish(&status, &queue);
  done();
  if (!replied && !status.ok()) {
    return absl::Status(static_cast<absl::StatusCode>(status.error_code()),
                        status.error_message());
  }
  grpc::Slice whole;
  reply.DumpToSingleSlice(&whole);
  return std::string(whole.begin(), whole.end());
}

absl::StatusOr<std::vector<std::string>> GrpcClient::Methods() const {
  STOA_ASSIGN_OR_RETURN(const std::string listing,
                        Call(kReflect, Field(kAskForServices, "")));
  std::vector<std::string> methods;
  for (const std::string& name : Values(listing, {kServicesReply, 1, 1})) {
    if (name.starts_with("grpc.")) continue;  // Health and reflection.
    STOA_ASSIGN_OR_RETURN(const std::string reply,
                          Call(kReflect, Field(kAskForFile, name)));
    const std::vector<std::string> files = Values(reply, {kFilesReply, 1});
    google::protobuf::FileDescriptorProto file;
    if (files.empty() || !file.ParseFromString(files.front())) {
      return absl::NotFoundError("reflection does not describe " + name);
    }
    for (const auto& service : file.service()) {
      if (!("." + name).ends_with("." + service.name())) continue;
      for (const auto& method : service.method()) {
        methods.push_back(absl::StrCat(name, "/", method.name()));
      }
    }
  }
  return methods;
}

absl::StatusOr<bool> GrpcClient::IsServing() const {
  STOA_ASSIGN_OR_RETURN(const std::string reply,
                        Call("grpc.health.v1.Health/Check"));
  return reply == "\x08\x01";
}

}  // namespace stoa::test
