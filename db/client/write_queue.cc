#include "db/client/write_queue.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/hash/hash.h"
#include "db/client/request_checks.h"
#include "db/client/row_call.h"

namespace stoa {
namespace {

// Whether the row ends up the same in whatever order such mutations apply.
bool OnlyIncrements(const RowMutation& mutation) {
  return mutation.conditions().empty() &&
         std::ranges::all_of(mutation.edits(), [](const Edit& edit) {
           return edit.kind == Edit::Kind::kIncrement && edit.ttl_ms == 0;
         });
}

}  // namespace

class WriteQueue::Write final : public RowCall, public Waiter {
 public:
  Write(WriteQueue& queue, RowMutation&& mutation, absl::Duration deadline,
        size_t tag)
      : RowCall(queue.table_, Mode::kAsync, deadline),
        tag(tag),
        lane(absl::HashOf(mutation.row())),
        only_increments(OnlyIncrements(mutation)),
        refusal(CheckWrite(mutation, queue.options_)),
        queue_(queue) {
    slot.bytes = mutation.ByteSize();
    SetRequest(*this, std::move(mutation), queue.options_.durability);
  }

  void Send() { StartUnlessLate(std::move(refusal)); }

  const size_t tag;
  const size_t lane;
  const bool only_increments;
  absl::Status refusal;
  CallWindow::Slot slot;

 private:
  void Deliver(Reply& result) override { queue_.OnDone(*this, result); }

  WriteQueue& queue_;
};

bool WriteQueue::Lane::Admits(const Write& write) const {
  return running == 0 || (only_increments && write.only_increments);
}

void WriteQueue::Lane::Admit(Write& write) {
  ++running;
  only_increments = write.only_increments;
  if (in_doubt) {
    write.refusal.Update(absl::UnavailableError(
        "not sent: an earlier mutation of the row has an unknown outcome"));
  }
}

WriteQueue::WriteQueue(const Destination& table,
                       const BufferedWriterOptions& options, Done done)
    : table_(table),
      options_(options.call),
      done_(std::move(done)),
      window_(options.max_buffered_mutations, options.max_buffered_bytes) {}

void WriteQueue::Add(RowMutation&& mutation, absl::Duration deadline,
                     size_t tag) {
  Write& write = *new Write(*this, std::move(mutation), deadline, tag);
  window_.Enter(write.slot);
  {
    const MutexLock lock(mu_);
    Lane& lane = lanes_[write.lane];
    if (lane.waiting.front() != nullptr || !lane.Admits(write)) {
      lane.waiting.PushBack(write);
      return;
    }
    lane.Admit(write);
  }
  write.Send();
}

void WriteQueue::OnDone(Write& write, Reply& reply) {
  const bool in_doubt = absl::IsDeadlineExceeded(reply.status);
  done_(write.tag, std::get<WriteRequest>(write.request).rows[0].row(), reply);
  absl::InlinedVector<Write*, 1> admitted;
  {
    const MutexLock lock(mu_);
    const auto found = lanes_.find(write.lane);
    Lane& lane = found->second;
    --lane.running;
    lane.in_doubt |= in_doubt;
    while (auto* const next = static_cast<Write*>(lane.waiting.front())) {
      if (!lane.Admits(*next)) break;
      lane.waiting.Remove(*next);
      lane.Admit(*next);
      admitted.push_back(next);
    }
    if (lane.running == 0 && !lane.in_doubt) lanes_.erase(found);
  }
  for (Write* const next : admitted) next->Send();
  window_.Leave(write.slot);
}

void WriteQueue::Drain() {
  window_.Drain();
  const MutexLock lock(mu_);
  absl::erase_if(lanes_,
                 [](const auto& entry) { return entry.second.running == 0; });
}

}  // namespace stoa
