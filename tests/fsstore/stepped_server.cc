#include "tests/fsstore/stepped_server.h"

#include <deque>
#include <map>
#include <string>

#include "absl/synchronization/mutex.h"
#include "db/client/connect.h"
#include "tests/support/status.h"

namespace stoa::fsstore {

// While a job runs, holds back every call but those to meta.
class SteppedServer::Gate final : public Transport {
 public:
  struct Held {
    DataService* server;
    Call* call;
  };

  explicit Gate(std::shared_ptr<Transport> database)
      : database_(std::move(database)) {}

  DataService& MetaServer() override { return database_->MetaServer(); }
  DataService& Server(absl::string_view address) override {
    const absl::MutexLock lock(&mu_);
    return lines_
        .try_emplace(std::string(address), *this, database_->Server(address))
        .first->second;
  }
  Admin& admin() override { return database_->admin(); }
  bool CanLoseReplies() const override { return false; }

  void SetRunning(bool running) {
    const absl::MutexLock lock(&mu_);
    running_ = running;
  }

  // Waits for a call. Nullopt once none will come.
  std::optional<Held> Next(bool take) {
    const absl::MutexLock lock(&mu_, absl::Condition(this, &Gate::Settled));
    if (held_.empty()) return std::nullopt;
    const Held next = held_.front();
    if (take) held_.pop_front();
    return next;
  }

 private:
  class Line final : public DataService {
   public:
    Line(Gate& gate, DataService& server) : gate_(gate), server_(server) {}

    void Submit(Call& call) override {
      if (!gate_.Hold({&server_, &call})) server_.Submit(call);
    }

   private:
    Gate& gate_;
    DataService& server_;
  };

  bool Hold(Held held) {
    const absl::MutexLock lock(&mu_);
    if (running_) held_.push_back(held);
    return running_;
  }
  bool Settled() const ABSL_SHARED_LOCKS_REQUIRED(mu_) {
    return !running_ || !held_.empty();
  }

  const std::shared_ptr<Transport> database_;
  absl::Mutex mu_;
  std::map<std::string, Line> lines_ ABSL_GUARDED_BY(mu_);
  std::deque<Held> held_ ABSL_GUARDED_BY(mu_);
  bool running_ ABSL_GUARDED_BY(mu_) = false;
};

SteppedServer::SteppedServer(std::shared_ptr<Transport> database,
                             StoreOptions options)
    : gate_(std::make_shared<Gate>(std::move(database))),
      store_(test::Must(FileStore::Open(Connect(gate_), std::move(options)))) {}

SteppedServer::~SteppedServer() { Kill(); }

void SteppedServer::Start(Job job) {
  gate_->SetRunning(true);
  thread_ = std::thread([this, job = std::move(job)] {
    result_ = job(*store_);
    gate_->SetRunning(false);
  });
}

bool SteppedServer::Done() { return !gate_->Next(/*take=*/false); }

bool SteppedServer::NextIsWrite() {
  return std::holds_alternative<WriteRequest>(
      gate_->Next(/*take=*/false)->call->request);
}

bool SteppedServer::Step() {
  const std::optional<Gate::Held> next = gate_->Next(/*take=*/true);
  if (!next) return false;
  Call& call = *next->call;
  call.reply = CallAndWait(*next->server, call.region, call.request);
  call.Finish();
  return true;
}

absl::Status SteppedServer::Finish() {
  while (Step()) {
  }
  if (thread_.joinable()) thread_.join();
  return result_;
}

void SteppedServer::Kill() {
  while (const std::optional<Gate::Held> next = gate_->Next(/*take=*/true)) {
    next->call->reply.status = absl::InternalError("the server was killed");
    next->call->Finish();
  }
  Finish().IgnoreError();
}

}  // namespace stoa::fsstore
