#include "fsstore/rpc/service.h"

#include <utility>

#include "fsstore/rpc/calls.h"
#include "fsstore/rpc/v1/files.grpc.pb.h"
#include "stoa/status.h"

namespace stoa::fsstore {
namespace {

using Context = grpc::ServerContext;
using rpc::Empty;

absl::Status Delivered(bool written) {
  return written ? absl::OkStatus()
                 : absl::CancelledError("the caller has left");
}

class GrpcApi final : public v1::FileStore::Service {
 public:
  GrpcApi(apps::Service& service, FileStore store)
      : service_(service), store_(std::move(store)) {}

  grpc::Status Stat(Context* context, const v1::PathRequest* in,
                    v1::Entry* out) override {
    return Unary(context, rpc::Stat, in, out);
  }
  grpc::Status List(Context* context, const v1::ListRequest* in,
                    v1::ListResponse* out) override {
    return Unary(context, rpc::List, in, out);
  }
  grpc::Status Measure(Context* context, const v1::PathRequest* in,
                       v1::Usage* out) override {
    return Unary(context, rpc::Measure, in, out);
  }
  grpc::Status Find(Context* context, const v1::FindRequest* in,
                    v1::FindResponse* out) override {
    return Unary(context, rpc::Find, in, out);
  }
  grpc::Status MakeFolder(Context* context, const v1::MakeFolderRequest* in,
                          v1::Entry* out) override {
    return Unary(context, rpc::MakeFolder, in, out);
  }
  grpc::Status Move(Context* context, const v1::MoveRequest* in,
                    v1::Written* out) override {
    return Unary(context, rpc::Move, in, out);
  }
  grpc::Status Copy(Context* context, const v1::CopyRequest* in,
                    v1::Written* out) override {
    return Unary(context, rpc::Copy, in, out);
  }
  grpc::Status SetMode(Context* context, const v1::SetModeRequest* in,
                       Empty* out) override {
    return Unary(context, rpc::SetMode, in, out);
  }
  grpc::Status SetModified(Context* context, const v1::SetModifiedRequest* in,
                           Empty* out) override {
    return Unary(context, rpc::SetModified, in, out);
  }
  grpc::Status Delete(Context* context, const v1::DeleteRequest* in,
                      Empty* out) override {
    return Unary(context, rpc::Delete, in, out);
  }
  grpc::Status ListTrash(Context* context, const v1::Page* in,
                         v1::ListTrashResponse* out) override {
    return Unary(context, rpc::ListTrash, in, out);
  }
  grpc::Status Restore(Context* context, const v1::TrashRequest* in,
                       v1::RestoreResponse* out) override {
    return Unary(context, rpc::Restore, in, out);
  }
  grpc::Status Purge(Context* context, const v1::TrashRequest* in,
                     Empty* out) override {
    return Unary(context, rpc::Purge, in, out);
  }
  grpc::Status EmptyTrash(Context* context, const Empty* in,
                          Empty* out) override {
    return Unary(context, rpc::EmptyTrash, in, out);
  }
  grpc::Status ListVersions(Context* context, const v1::PathRequest* in,
                            v1::ListVersionsResponse* out) override {
    return Unary(context, rpc::ListVersions, in, out);
  }
  grpc::Status RestoreVersion(Context* context,
                              const v1::RestoreVersionRequest* in,
                              v1::Entry* out) override {
    return Unary(context, rpc::RestoreVersion, in, out);
  }
  grpc::Status SetShare(Context* context, const v1::SetShareRequest* in,
                        Empty* out) override {
    return Unary(context, rpc::SetShare, in, out);
  }
  grpc::Status ListShares(Context* context, const v1::PathRequest* in,
                          v1::ListSharesResponse* out) override {
    return Unary(context, rpc::ListShares, in, out);
  }

  grpc::Status Walk(Context* context, const v1::PathRequest* in,
                    grpc::ServerWriter<v1::Entry>* out) override {
    return Stream(context, rpc::WalkTree, in, out);
  }
  grpc::Status Read(Context* context, const v1::ReadRequest* in,
                    grpc::ServerWriter<v1::ReadResponse>* out) override {
    return Stream(context, rpc::Read, in, out);
  }
  grpc::Status ReadTree(Context* context, const v1::PathRequest* in,
                        grpc::ServerWriter<v1::ReadResponse>* out) override {
    return Stream(context, rpc::ReadTree, in, out);
  }

  grpc::Status Write(Context* context, grpc::ServerReader<v1::WriteRequest>* in,
                     v1::Written* out) override {
    return AsCaller(context, [&](const Files& files) {
      rpc::FileWriter writer(files);
      for (v1::WriteRequest request; in->Read(&request);) {
        const absl::StatusOr<bool> stored = writer.Take(request, *out);
        if (!stored.ok() || *stored) return stored.status();
      }
      STOA_RETURN_IF_ERROR(writer.CheckIdle());
      return absl::InvalidArgumentError("the call had no message");
    });
  }

  grpc::Status WriteTree(
      Context* context,
      grpc::ServerReaderWriter<v1::Written, v1::WriteTreeRequest>* stream)
      override {
    return AsCaller(context, [&](const Files& files) -> absl::Status {
      rpc::FileWriter writer(files);
      for (v1::WriteTreeRequest request; stream->Read(&request);) {
        v1::Written written;
        STOA_ASSIGN_OR_RETURN(const bool stored, writer.Take(request, written));
        if (stored) STOA_RETURN_IF_ERROR(Delivered(stream->Write(written)));
      }
      return writer.CheckIdle();
    });
  }

 private:
  grpc::Status AsCaller(Context* context,
                        absl::FunctionRef<absl::Status(const Files&)> body) {
    return service_.Serve(
        *context, apps::Who::LoggedIn(), [&](const User& user) -> absl::Status {
          STOA_ASSIGN_OR_RETURN(const Files files, store_.As(user.name));
          return body(files);
        });
  }

  template <typename In, typename Out>
  grpc::Status Unary(Context* context,
                     absl::Status (*call)(const Files&, const In&, Out&),
                     const In* in, Out* out) {
    return AsCaller(context,
                    [&](const Files& files) { return call(files, *in, *out); });
  }

  template <typename In, typename Out>
  grpc::Status Stream(Context* context,
                      absl::Status (*call)(const Files&, const In&,
                                           rpc::Send<Out>),
                      const In* in, grpc::ServerWriter<Out>* out) {
    return AsCaller(context, [&](const Files& files) {
      return call(files, *in, [&](const Out& message) {
        return Delivered(out->Write(message));
      });
    });
  }

  apps::Service& service_;
  const FileStore store_;
};

}  // namespace

std::shared_ptr<void> AddGrpcApi(apps::Service& service,
                                 const FileStore& store) {
  auto api = std::make_shared<GrpcApi>(service, store);
  service.AddGrpc(*api);
  return api;
}

}  // namespace stoa::fsstore
