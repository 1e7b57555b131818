#include "db/engine/compaction/compactor.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/time/clock.h"
#include "db/engine/compaction/policy.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr int64_t kQuickBytes = 32 << 20;

absl::Status Cancelled() {
  return absl::UnavailableError("the region closed during its compaction");
}

// Whether a major compaction could leave out, merge or bring closer anything.
bool MajorHasWork(const StoreFiles& files, const FamilySchema& family) {
  const StoreFile& file = *files[0];
  return files.size() > 1 || !file.entry.major || file.entry.clipped ||
         file.local_bytes() < file.bytes() ||
         family.ttl != absl::InfiniteDuration() ||
         file.reader->summary().may_have_tags;
}

}  // namespace

Compactor::Need Compactor::need() const {
  const MutexLock lock(mu_);
  const std::optional<Job> job = MostPressingLocked(*view_.Get());
  return job ? job->need : Need::kNone;
}

absl::Status Compactor::RunNeeded(Throttle& throttle) {
  return Run(/*alone=*/false, &throttle,
             [this](const RegionView& view) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_) {
               return MostPressingLocked(view);
             });
}

absl::Status Compactor::RunNow(Compaction kind) {
  // By name, since families can come and go between two jobs.
  const std::shared_ptr<const RegionSchema> schema = view_.Get()->schema;
  for (const FamilySchema& named : schema->table.families) {
    const auto run = [&](auto pick) {
      return Run(/*alone=*/true, nullptr,
                 [&](const RegionView& view) -> std::optional<Job> {
                   const auto family = view.schema->FamilyIndex(named.name);
                   if (!family.ok()) return std::nullopt;
                   return pick(view, *family,
                               view.stores[*family].files.size());
                 });
    };
    STOA_RETURN_IF_ERROR(
        run([&](const RegionView& view, size_t family, size_t files) {
          if (kind == Compaction::kMinor) return PickMinor(view, family, files);
          return files == 0 ? std::nullopt
                            : std::optional(MakeJob(Need::kPeriodic, view,
                                                    family, {0, files}));
        }));
    if (kind == Compaction::kMinor) continue;
    // Only now is it known how much of each MOB file is dead.
    STOA_RETURN_IF_ERROR(
        run([&](const RegionView& view, size_t family, size_t files) {
          return PickMob(view, family, files, /*thorough=*/true);
        }));
  }
  return absl::OkStatus();
}

absl::Status Compactor::RunQuick() {
  const size_t families = view_.Get()->stores.size();
  for (size_t family = 0; family < families; ++family) {
    STOA_RETURN_IF_ERROR(Run(
        /*alone=*/false, nullptr,
        [&](const RegionView& view) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mu_) {
          std::optional<Job> job;
          if (family >= view.stores.size()) return job;
          job = PickMinor(view, family, FreeFilesLocked(view.stores[family]));
          if (job && job->rewrite.FileBytes() > kQuickBytes) job.reset();
          return job;
        }));
  }
  return absl::OkStatus();
}

void Compactor::Cancel() {
  cancelled_ = true;
  const MutexLock lock(mu_);
  while (!in_use_.empty()) job_ended_.Wait(mu_);
}

std::optional<Compactor::Job> Compactor::MostPressingLocked(
    const RegionView& view) const {
  std::optional<Job> best;
  if (cancelled_ || waiting_ > 0) return best;
  for (size_t family = 0; family < view.stores.size(); ++family) {
    const size_t free_files = FreeFilesLocked(view.stores[family]);
    std::optional<Job> job = PickMinor(view, family, free_files);
    if (!job) job = PickClipped(view, family, free_files);
    if (!job) job = PickMob(view, family, free_files, /*thorough=*/false);
    if (!job) job = PickPeriodic(view, family, free_files);
    if (job && (!best || job->need > best->need)) best = std::move(job);
  }
  return best;
}

std::optional<Compactor::Job> Compactor::PickMinor(const RegionView& view,
                                                   size_t family,
                                                   size_t free_files) const {
  const StoreFiles& files = view.stores[family].files;
  std::vector<int64_t> sizes(free_files);
  for (size_t i = 0; i < free_files; ++i) sizes[i] = files[i]->bytes();
  const bool blocking = std::ssize(files) >= context_.tuning.blocking_files;
  const std::optional<FileSpan> span =
      PickMinorCompaction(sizes, blocking, context_.tuning);
  if (!span) return std::nullopt;
  return MakeJob(blocking ? Need::kBlocking : Need::kManyFiles, view, family,
                 *span);
}

std::optional<Compactor::Job> Compactor::PickClipped(const RegionView& view,
                                                     size_t family,
                                                     size_t free_files) const {
  const StoreFiles& files = view.stores[family].files;
  size_t first = 0;
  while (first < free_files && !files[first]->entry.clipped) ++first;
  size_t end = first;
  while (end < free_files && files[end]->entry.clipped) ++end;
  if (first == end) return std::nullopt;
  return MakeJob(Need::kClipped, view, family, {first, end - first});
}

std::optional<Compactor::Job> Compactor::PickMob(const RegionView& view,
                                                 size_t family,
                                                 size_t free_files,
                                                 bool thorough) const {
  for (size_t i = 0; i < free_files; ++i) {
    std::set<FileName> picked = PickMobFiles(
        view.stores[family].files[i]->entry.mob,
        view.schema->table.families[family], thorough, context_.tuning);
    if (picked.empty()) continue;
    Job job = MakeJob(Need::kMobSpace, view, family, {i, 1});
    job.rewrite.mob_files_to_empty = std::move(picked);
    return job;
  }
  return std::nullopt;
}

std::optional<Compactor::Job> Compactor::PickPeriodic(const RegionView& view,
                                                      size_t family,
                                                      size_t free_files) const {
  const StoreFiles& files = view.stores[family].files;
  if (files.empty() || free_files < files.size() ||
      !IsMajorCompactionDue(identity_.id, files.back()->entry.created_ms,
                            context_.clock.NowMillis(), context_.tuning) ||
      !MajorHasWork(files, view.schema->table.families[family])) {
    return std::nullopt;
  }
  return MakeJob(Need::kPeriodic, view, family, {0, free_files});
}

Compactor::Job Compactor::MakeJob(Need need, const RegionView& view,
                                  size_t family, FileSpan span) const {
  return {need, context_.clock.NowMillis(),
          Rewrite::OfFiles(view, family, span)};
}

size_t Compactor::FreeFilesLocked(const Store& store) const {
  size_t count = 0;
  while (count < store.files.size() &&
         !in_use_.contains(store.files[count].get()) &&
         !set_aside_.contains(store.files[count]->entry.name)) {
    ++count;
  }
  return count;
}

absl::Status Compactor::Run(bool alone, Throttle* throttle, Picker pick) {
  std::optional<Job> job;
  {
    const MutexLock lock(mu_);
    if (alone) {
      ++waiting_;
      while (!in_use_.empty()) job_ended_.Wait(mu_);
      --waiting_;
    }
    if (cancelled_) return Cancelled();
    job = pick(*view_.Get());
    if (!job) return absl::OkStatus();
    for (const auto& file : job->rewrite.files) in_use_.insert(file.get());
  }
  absl::Status status = Execute(*job, throttle);
  const MutexLock lock(mu_);
  for (const auto& file : job->rewrite.files) in_use_.erase(file.get());
  if (absl::IsDataLoss(status)) {
    set_aside_.insert(job->rewrite.files.back()->entry.name);
  }
  job.reset();  // Whoever waits for this job can then release its inputs.
  job_ended_.NotifyAll();
  return status;
}

absl::Status Compactor::Execute(const Job& job, Throttle* throttle) {
  const StoreFileEntry& input = job.rewrite.files[0]->entry;
  const auto pace = [&](int64_t bytes) {
    if (cancelled_) return Cancelled();
    if (throttle != nullptr && waiting_ == 0 && !IsBlocking(input)) {
      absl::SleepFor(throttle->Book(
          bytes,
          static_cast<double>(context_.tuning.compaction_bytes_per_second)));
    }
    return absl::OkStatus();
  };
  NewFiles output = ledger_.StartFiles();
  STOA_ASSIGN_OR_RETURN(const std::shared_ptr<const StoreFile> file,
                        job.rewrite.Run(context_, job.now_ms, output, pace));
  STOA_RETURN_IF_ERROR(output.Seal());
  return ledger_.CommitCompaction(job.rewrite.files, file);
}

bool Compactor::IsBlocking(const StoreFileEntry& file) const {
  const std::shared_ptr<const RegionView> view = view_.Get();
  const absl::StatusOr<size_t> family = view->schema->FamilyIndex(file.family);
  return family.ok() && std::ssize(view->stores[*family].files) >=
                            context_.tuning.blocking_files;
}

}  // namespace stoa
