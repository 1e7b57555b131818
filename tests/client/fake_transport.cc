#include "tests/client/fake_transport.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "db/client/connect.h"
#include "tests/support/fake_admin.h"
#include "tests/support/status.h"

namespace stoa {

// The linker takes this instead of the catalog's, so the fake need not know
// meta's rows. Its meta server answers "first region,owner,split keys...".
absl::StatusOr<std::vector<RegionLocation>> LocateRegions(
    DataService& meta_server, absl::string_view /*table*/) {
  const Reply reply = CallAndWait(meta_server, kMetaRegion, GetRequest());
  STOA_RETURN_IF_ERROR(reply.status);
  const std::vector<std::string> fields = absl::StrSplit(reply.cells, ',');
  std::vector<RegionLocation> regions = {
      {std::stoul(fields[0]), {}, fields[1]}};
  for (size_t i = 2; i < fields.size(); ++i) {
    regions.back().range.stop = fields[i];
    regions.push_back({regions.back().id + 1, {fields[i], ""}, fields[1]});
  }
  return regions;
}

namespace test {

void FakeServer::Submit(Call& call) {
  Step step;
  {
    const MutexLock lock(mu_);
    seen_.push_back({call.region, call.request, call.sender_waits});
    step = steps_.empty() ? then_ : steps_.front();
    if (!steps_.empty()) steps_.pop_front();
    if (step.hold) held_.push_back(&call);
  }
  if (!step.hold) Complete(call, step);
}

void FakeServer::Complete(Call& call, const Step& step) {
  EXPECT_TRUE(call.reply.status.ok() && call.reply.cells.empty());
  call.reply.outcome = step.outcome;
  call.reply.status = step.status;
  {
    const MutexLock lock(mu_);
    if (step.status.ok() && answer_) answer_(call);
  }
  call.Finish();
}

void FakeServer::Script(std::deque<Step> steps, Step then) {
  const MutexLock lock(mu_);
  steps_ = std::move(steps);
  then_ = std::move(then);
}

void FakeServer::AnswerWith(std::function<void(Call&)> answer) {
  const MutexLock lock(mu_);
  answer_ = std::move(answer);
}

void FakeServer::Release(size_t index, const Step& step) {
  Call* call = nullptr;
  {
    const MutexLock lock(mu_);
    call = held_.at(index);
    held_.erase(held_.begin() + static_cast<ptrdiff_t>(index));
  }
  Complete(*call, step);
}

void FakeServer::ReleaseAll() {
  while (held() > 0) Release(0);
}

size_t FakeServer::held() const {
  const MutexLock lock(mu_);
  return held_.size();
}

size_t FakeServer::calls() const {
  const MutexLock lock(mu_);
  return seen_.size();
}

std::vector<FakeServer::Seen> FakeServer::seen() const {
  const MutexLock lock(mu_);
  return seen_;
}

FakeTransport::FakeTransport() { SetRegions({}); }

void FakeTransport::SetRegions(const std::vector<std::string>& split_keys,
                               RegionId first_region,
                               const std::string& owner) {
  std::string text = absl::StrCat(first_region, ",", owner);
  for (const std::string& key : split_keys) absl::StrAppend(&text, ",", key);
  meta.AnswerWith([text](Call& call) { call.reply.cells = text; });
}

Admin& FakeTransport::admin() {
  static FakeAdmin admin;
  return admin;
}

const Table& ClientTest::table() {
  if (!table_) table_ = Must(Connect(transport_).OpenTable("t"));
  return *table_;
}

}  // namespace test
}  // namespace stoa
