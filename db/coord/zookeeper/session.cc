#include "db/coord/zookeeper/session.h"

#include <zookeeper/zookeeper.h>

#include <atomic>
#include <cerrno>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "stoa/log.h"
#include "stoa/status.h"

namespace stoa::zk {
namespace {

// How soon a call notices that its caller's patience has ended.
constexpr absl::Duration kPatienceCheck = absl::Milliseconds(10);

absl::Status ToStatus(int error, const std::string& path) {
  const std::string message = absl::StrCat("znode ", path, ": ", zerror(error));
  switch (error) {
    case ZNONODE:
      return absl::NotFoundError(message);
    case ZNODEEXISTS:
      return absl::AlreadyExistsError(message);
    case ZBADARGUMENTS:
    case ZNOCHILDRENFOREPHEMERALS:
      return absl::InvalidArgumentError(message);
    case ZNOAUTH:
    case ZAUTHFAILED:
    case ZSESSIONCLOSEDREQUIRESASLAUTH:
      return absl::PermissionDeniedError(message);
    default:
      return absl::UnavailableError(message);
  }
}

Znode Describe(const Stat* stat) {
  if (stat == nullptr) return {};
  return {.birth = {stat->czxid, stat->ctime},
          .writes = stat->version,
          .child_changes = static_cast<uint32_t>(stat->cversion),
          .owner = stat->ephemeralOwner};
}

// All rights for whoever has our password, and `others_rights` for anyone.
struct Acl {
  Acl(bool has_password, int others_rights)
      : entries{{has_password ? others_rights : ZOO_PERM_ALL,
                 ZOO_ANYONE_ID_UNSAFE},
                {ZOO_PERM_ALL, ZOO_AUTH_IDS}},
        list{has_password ? 2 : 1, entries} {}
  Acl(const Acl&) = delete;

  ACL entries[2];
  ACL_vector list;
};

void LogForLibrary(const char* message) {
  Log(LogLevel::kDebug, "libzookeeper: %s", message);
}

}  // namespace

// A request in flight. The library owns it, since its caller may have left.
struct Session::Call {
  struct Answer {
    std::optional<int> error;
    Znode znode;
  };

  static void Finish(const void* context, int error, Znode znode) {
    const std::unique_ptr<const Call> call(static_cast<const Call*>(context));
    Session& session = call->session;
    const MutexLock lock(session.mu_);
    znode.connection = session.state_.connection;
    *call->answer = {error, std::move(znode)};
    session.answered_.NotifyAll();
  }

  static void OnDone(int error, const void* context) {
    Finish(context, error, {});
  }
  static void OnPath(int error, const char* path, const void* context) {
    Finish(context, error, {.path = path == nullptr ? "" : path});
  }
  static void OnStat(int error, const Stat* stat, const void* context) {
    Finish(context, error, Describe(stat));
  }
  static void OnData(int error, const char* data, int size, const Stat* stat,
                     const void* context) {
    Znode znode = Describe(stat);
    if (data != nullptr && size > 0) znode.data.assign(data, size);
    Finish(context, error, std::move(znode));
  }
  static void OnChildren(int error, const String_vector* names,
                         const Stat* stat, const void* context) {
    Znode znode = Describe(stat);
    if (names != nullptr) {
      znode.children.assign(names->data, names->data + names->count);
    }
    Finish(context, error, std::move(znode));
  }

  Session& session;
  std::shared_ptr<Answer> answer;
};

absl::StatusOr<std::shared_ptr<Session>> Session::Open(const Address& address,
                                                       absl::Duration timeout,
                                                       Listener listener) {
  // Given names, the library would look them up before each read and write,
  // and a slow name server would hold up the renewals.
  STOA_ASSIGN_OR_RETURN(std::vector<std::string> servers, address.Resolve());
  // After a failure it steps two places along its list, and so would never try
  // half of an even number.
  if (servers.size() % 2 == 0) servers.push_back(servers.front());

  auto session =
      std::make_shared<Session>(address, timeout, std::move(listener));
  const MutexLock lock(session->handle_mu_);
  session->handle_ =
      zookeeper_init2(absl::StrJoin(servers, ",").c_str(), OnEvent,
                      absl::ToInt64Milliseconds(timeout), nullptr,
                      session.get(), ZOO_NO_LOG_CLIENTENV, LogForLibrary);
  if (session->handle_ == nullptr) {
    return absl::UnavailableError(
        absl::ErrnoToStatus(errno, "cannot open a session").message());
  }
  zoo_set_servers_resolution_delay(session->handle_, -1);
  // The library sends it first on each connection.
  if (const std::string login = "stoa:" + address.password;
      session->has_password_) {
    const int error =
        zoo_add_auth(session->handle_, "digest", login.data(),
                     static_cast<int>(login.size()), nullptr, nullptr);
    if (error != ZOK) return ToStatus(error, address.base);
  }
  return session;
}

Session::Session(const Address& address, absl::Duration timeout,
                 Listener listener)
    : base_(address.base),
      has_password_(!address.password.empty()),
      listener_(std::move(listener)),
      state_{.timeout = timeout, .since = Lease::Now()} {}

Session::State Session::state() const {
  const MutexLock lock(mu_);
  return state_;
}

std::map<std::string, Session::Event> Session::TakeEvents() {
  const MutexLock lock(mu_);
  return std::exchange(events_, {});
}

void Session::End() {
  {
    const MutexLock lock(mu_);
    state_.ended = true;
    state_.connection = 0;
  }
  zhandle_t* handle = nullptr;
  {
    const MutexLock lock(handle_mu_);
    std::swap(handle, handle_);
  }
  if (handle != nullptr) zookeeper_close(handle);
}

void Session::OnEvent(zhandle_t* handle, int type, int state, const char* path,
                      void* context) {
  static std::atomic<uint64_t> connections = 0;
  Session& session = *static_cast<Session*>(context);
  {
    const MutexLock lock(session.mu_);
    State& now = session.state_;
    if (now.ended) return;
    if (type != ZOO_SESSION_EVENT) {
      const std::string relative(absl::StripPrefix(path, session.base_ + "/"));
      session.events_[relative] = {type == ZOO_DELETED_EVENT, now.connection};
    } else if (state == ZOO_CONNECTED_STATE) {
      now = {.connection = ++connections,
             .id = zoo_client_id(handle)->client_id,
             .timeout = absl::Milliseconds(zoo_recv_timeout(handle)),
             .since = Lease::Now()};
    } else {
      if (std::exchange(now.connection, 0) != 0) now.since = Lease::Now();
      now.ended =
          state == ZOO_EXPIRED_SESSION_STATE || state == ZOO_AUTH_FAILED_STATE;
    }
  }
  if (type == ZOO_SESSION_EVENT) {
    session.listener_.state_changed();
  } else {
    session.listener_.watch_fired();
  }
}

absl::StatusOr<Znode> Session::Run(const std::string& path,
                                   const Patience& patience, Send send) {
  const State before = state();
  const auto answer = std::make_shared<Call::Answer>();
  {
    const MutexLock lock(handle_mu_);
    if (handle_ == nullptr || before.connection == 0 || !patience.Lasts()) {
      return absl::UnavailableError("no answer");
    }
    auto* call = new Call{*this, answer};
    if (const int error = send(handle_, path.c_str(), call); error != ZOK) {
      delete call;
      return ToStatus(error, path);
    }
  }
  const Patience of_session(before.timeout);
  const MutexLock lock(mu_);
  while (!answer->error) {
    if (state_.ended || !patience.Lasts() || !of_session.Lasts()) {
      return absl::UnavailableError("no answer");
    }
    answered_.WaitFor(mu_, kPatienceCheck);
  }
  if (answer->error != ZOK) return ToStatus(*answer->error, path);
  return std::move(answer->znode);
}

std::string Znodes::Absolute(const std::string& path) const {
  return absl::StrCat(session_->base_, path.empty() ? "" : "/", path);
}

absl::StatusOr<Znode> Znodes::Get(const std::string& path, Watch watch) {
  return session_->Run(
      Absolute(path), patience_, [&](auto* handle, auto* at, auto* call) {
        return zoo_aget(handle, at, watch == Watch::kYes, call->OnData, call);
      });
}

absl::StatusOr<Znode> Znodes::List(const std::string& path, Watch watch) {
  return session_->Run(
      Absolute(path), patience_, [&](auto* handle, auto* at, auto* call) {
        return zoo_aget_children2(handle, at, watch == Watch::kYes,
                                  call->OnChildren, call);
      });
}

absl::StatusOr<Znode> Znodes::Set(const std::string& path,
                                  const std::string& data) {
  return session_->Run(Absolute(path), patience_,
                       [&](auto* handle, auto* at, auto* call) {
                         return zoo_aset(handle, at, data.data(), data.size(),
                                         /*version=*/-1, call->OnStat, call);
                       });
}

absl::StatusOr<Znode> Znodes::CreateAbsolute(const std::string& path,
                                             const std::string& data, Kind kind,
                                             int others_rights) {
  const Acl acl(session_->has_password_, others_rights);
  const int modes[] = {ZOO_PERSISTENT, ZOO_EPHEMERAL, ZOO_EPHEMERAL_SEQUENTIAL};
  return session_->Run(
      path, patience_, [&](auto* handle, auto* at, auto* call) {
        return zoo_acreate(handle, at, data.data(), data.size(), &acl.list,
                           modes[static_cast<int>(kind)], call->OnPath, call);
      });
}

absl::StatusOr<Znode> Znodes::Create(const std::string& path,
                                     const std::string& data, Kind kind) {
  STOA_ASSIGN_OR_RETURN(
      Znode created, CreateAbsolute(Absolute(path), data, kind, ZOO_PERM_READ));
  created.path.erase(0, session_->base_.size() + 1);
  return created;
}

absl::Status Znodes::Ensure(const std::string& path, const std::string& data,
                            Kind kind) {
  const absl::Status status = Create(path, data, kind).status();
  return absl::IsAlreadyExists(status) ? absl::OkStatus() : status;
}

absl::Status Znodes::EnsureBase() {
  const std::string& base = session_->base_;
  absl::Status status;
  // Only the last answer counts: we may lack rights to ancestors that exist.
  for (size_t end = 0; end != std::string::npos;) {
    end = base.find('/', end + 1);
    // Other clusters may come to live below an ancestor.
    const int others_rights =
        ZOO_PERM_READ | (end == std::string::npos ? 0 : ZOO_PERM_CREATE);
    status = CreateAbsolute(base.substr(0, end), "", Kind::kPersistent,
                            others_rights)
                 .status();
  }
  return absl::IsAlreadyExists(status) ? absl::OkStatus() : status;
}

absl::Status Znodes::Claim(const std::string& path) {
  Acl acl(session_->has_password_, ZOO_PERM_READ);
  return session_
      ->Run(Absolute(path), patience_,
            [&](auto* handle, auto* at, auto* call) {
              return zoo_aset_acl(handle, at, /*version=*/-1, &acl.list,
                                  call->OnDone, call);
            })
      .status();
}

absl::Status Znodes::Remove(const std::string& path) {
  const absl::StatusOr<Znode> answer = session_->Run(
      Absolute(path), patience_, [](auto* handle, auto* at, auto* call) {
        return zoo_adelete(handle, at, /*version=*/-1, call->OnDone, call);
      });
  return absl::IsNotFound(answer.status()) ? absl::OkStatus() : answer.status();
}

absl::Status Znodes::Sync() {
  const absl::StatusOr<Znode> answer = session_->Run(
      session_->base_, patience_, [](auto* handle, auto* at, auto* call) {
        return zoo_async(handle, at, call->OnPath, call);
      });
  return answer.status();
}

}  // namespace stoa::zk
