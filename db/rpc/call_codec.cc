#include "db/rpc/call_codec.h"

#include <type_traits>
#include <utility>
#include <variant>

#include "absl/container/flat_hash_set.h"
#include "db/model/cell_codec.h"
#include "db/rpc/status_codec.h"
#include "db/rpc/wire.h"
#include "stoa/status.h"

namespace stoa::rpc {
namespace {

static_assert(static_cast<int>(Outcome::kLost) == v1::Reply::Outcome_MAX);
static_assert(static_cast<int>(AggregateKind::kCounters) ==
              v1::ScanPlan::Aggregate_MAX);
static_assert(static_cast<int>(ScanProgress::State::kScanDone) ==
              v1::ScanProgress::State_MAX);

// The tag and the length in front of a message that is a field of another.
constexpr int64_t kFramingBytes = 6;

using Gets = google::protobuf::RepeatedPtrField<v1::GetCall>;

// Fills the last of `gets`. Those of one GetBatch name their columns only once.
absl::Status Encode(const GetRequest& get, Gets& gets) {
  v1::GetCall& to = *gets.rbegin();
  to.set_row(get.row);
  to.set_exists_only(get.exists_only);
  if (IsDefault(get.cells)) return absl::OkStatus();
  if (const int before = gets.size() - 1; before > 0) {
    const int shared = static_cast<int>(gets[before - 1].cells_of_get());
    const int position = shared > 0 ? shared : before;
    if (IsEncodedAs(get.cells, gets[position - 1].cells())) {
      to.set_cells_of_get(position);
      return absl::OkStatus();
    }
  }
  return rpc::Encode(get.cells, *to.mutable_cells());
}

absl::Status Decode(v1::GetCall& from, FilterCache& filters, GetRequest& to) {
  to.row = std::move(*from.mutable_row());
  to.exists_only = from.exists_only();
  if (!from.has_cells()) return absl::OkStatus();
  return rpc::Decode(from.cells(), filters, to.cells);
}

absl::Status Encode(const WriteRequest& write, v1::WriteCall& to) {
  for (const RowMutation& row : write.rows) {
    if (row.ByteSize() > limits::kRequestBytes)
      return RequestTooLarge(row.ByteSize());
    STOA_RETURN_IF_ERROR(rpc::Encode(row, *to.add_rows()));
  }
  to.set_durability(static_cast<v1::Durability>(write.durability));
  to.set_client(write.id.client);
  to.set_number(write.id.number);
  to.set_oldest_open(write.id.oldest_open);
  return absl::OkStatus();
}

bool HasDistinctRows(const v1::WriteCall& write) {
  if (write.rows_size() == 1) return true;
  absl::flat_hash_set<absl::string_view> seen;
  for (const v1::Mutation& mutation : write.rows()) {
    if (!seen.insert(mutation.row()).second) return false;
  }
  return !seen.empty();
}

absl::Status Decode(v1::WriteCall& from, FilterCache& filters,
                    WriteRequest& to) {
  if (!HasDistinctRows(from)) {
    return absl::InvalidArgumentError(
        "a write needs one or more rows, all different");
  }
  for (v1::Mutation& row : *from.mutable_rows()) {
    STOA_RETURN_IF_ERROR(rpc::Decode(row, filters, to.rows.emplace_back()));
  }
  to.id = {from.client(), from.number(), from.oldest_open()};
  return rpc::Decode(from.durability(), to.durability);
}

absl::Status Encode(const ScanPlan& plan, v1::ScanPlan& to) {
  to.set_start(plan.range.start);
  to.set_stop(plan.range.stop);
  to.set_reverse(plan.direction != Direction::kForward);
  to.set_raw(plan.raw);
  to.set_row_limit(plan.row_limit);
  to.set_split_rows(plan.split_rows);
  to.set_resume_after(plan.resume_after);
  to.set_restarts(plan.restarts);
  if (plan.aggregate) {
    to.set_aggregate(static_cast<v1::ScanPlan::Aggregate>(*plan.aggregate));
  }
  return rpc::Encode(plan.cells, *to.mutable_cells());
}

absl::Status Decode(const v1::ScanPlan& from, FilterCache& filters,
                    ScanPlan& to) {
  if (!from.resume_after().empty() &&
      !IsWellFormed(CellKey(from.resume_after()))) {
    return absl::InvalidArgumentError("a scan resumes after a malformed key");
  }
  if (!v1::ScanPlan::Aggregate_IsValid(from.aggregate())) {
    return UnknownEnum("aggregate", from.aggregate());
  }
  to.range = {from.start(), from.stop()};
  to.direction = from.reverse() ? Direction::kReverse : Direction::kForward;
  to.raw = from.raw();
  to.row_limit = from.row_limit();
  to.split_rows = from.split_rows();
  to.resume_after = from.resume_after();
  to.restarts = from.restarts();
  if (from.has_aggregate()) {
    to.aggregate = static_cast<AggregateKind>(from.aggregate());
  }
  return rpc::Decode(from.cells(), filters, to.cells);
}

absl::Status Encode(const ScanRequest& scan, v1::ScanCall& to) {
  to.set_scanner(scan.scanner);
  to.set_page(scan.page);
  to.set_page_bytes(scan.page_bytes);
  to.set_close(scan.close);
  return scan.plan ? Encode(*scan.plan, *to.mutable_plan()) : absl::OkStatus();
}

absl::Status Decode(const v1::ScanCall& from, FilterCache& filters,
                    ScanRequest& to) {
  if (from.page_bytes() < 0 || from.plan().row_limit() < 0) {
    return absl::InvalidArgumentError("a scan has a negative size or limit");
  }
  to.scanner = from.scanner();
  to.page = from.page();
  to.page_bytes = from.page_bytes();
  to.close = from.close();
  return from.has_plan() ? Decode(from.plan(), filters, to.plan.emplace())
                         : absl::OkStatus();
}

absl::Status Encode(const FollowRequest& follow, v1::FollowCall& to) {
  to.set_server(follow.server);
  to.set_epoch(follow.epoch);
  to.set_position(follow.position);
  to.mutable_file_versions()->Assign(follow.file_versions.begin(),
                                     follow.file_versions.end());
  to.set_has_room(follow.has_room);
  to.set_wants_flush(follow.wants_flush);
  return absl::OkStatus();
}

absl::Status Decode(const v1::FollowCall& from, FilterCache& /*unused*/,
                    FollowRequest& to) {
  if (ReplicaOf(from.region()) == 0) {
    return absl::InvalidArgumentError("only a secondary can follow a region");
  }
  to = {from.server(),
        from.epoch(),
        from.position(),
        {from.file_versions().begin(), from.file_versions().end()},
        from.has_room(),
        from.wants_flush()};
  return absl::OkStatus();
}

void Encode(const ScanProgress& progress, v1::ScanProgress& to) {
  to.set_state(static_cast<v1::ScanProgress::State>(progress.state));
  to.set_remaining_start(progress.remaining.start);
  to.set_remaining_stop(progress.remaining.stop);
  to.set_mid_row(progress.mid_row);
  const ScanMetrics& metrics = progress.metrics;
  to.set_regions(metrics.regions);
  to.set_rows_examined(metrics.rows_examined);
  to.set_files(metrics.files);
  to.set_blocks(metrics.blocks);
  to.set_blocks_from_disk(metrics.blocks_from_disk);
  const Totals& totals = progress.totals;
  to.set_rows(totals.rows);
  to.set_cells(totals.cells);
  to.set_sum_high(absl::Int128High64(totals.sum));
  to.set_sum_low(absl::Int128Low64(totals.sum));
  if (totals.min) to.set_min(*totals.min);
  if (totals.max) to.set_max(*totals.max);
}

absl::Status Decode(const v1::ScanProgress& from, ScanProgress& to) {
  if (!v1::ScanProgress::State_IsValid(from.state())) {
    return UnknownEnum("state of a scan", from.state());
  }
  to.state = static_cast<ScanProgress::State>(from.state());
  to.remaining = {from.remaining_start(), from.remaining_stop()};
  to.mid_row = from.mid_row();
  to.metrics = {.regions = from.regions(),
                .rows_examined = from.rows_examined(),
                .files = from.files(),
                .blocks = from.blocks(),
                .blocks_from_disk = from.blocks_from_disk()};
  to.totals = {.rows = from.rows(),
               .cells = from.cells(),
               .sum = absl::MakeInt128(from.sum_high(), from.sum_low())};
  if (from.has_min()) to.totals.min = from.min();
  if (from.has_max()) to.totals.max = from.max();
  return absl::OkStatus();
}

template <typename Kind, typename Message>
absl::StatusOr<int64_t> Add(const Call& call, uint64_t id,
                            google::protobuf::RepeatedPtrField<Message>& to) {
  Message& added = *to.Add();
  added.set_id(id);
  added.set_region(call.region);
  absl::Status status;
  if constexpr (std::is_same_v<Kind, GetRequest>) {
    status = Encode(std::get<Kind>(call.request), to);
  } else {
    status = Encode(std::get<Kind>(call.request), added);
  }
  if (status.ok()) {
    const auto bytes = static_cast<int64_t>(added.ByteSizeLong());
    if (bytes <= kCallBytes) return bytes + kFramingBytes;
    status = RequestTooLarge(bytes);
  }
  to.DeleteSubrange(to.size() - 1, 1);
  return status;
}

template <typename Kind, typename Message>
absl::Status Take(Message& from, FilterCache& filters, Envelope& envelope,
                  Call& call) {
  envelope = {from.id(), static_cast<int64_t>(from.ByteSizeLong())};
  call.region = from.region();
  return Decode(from, filters, call.request.emplace<Kind>());
}

absl::Status TakeGet(Gets& gets, int index, FilterCache& filters,
                     Envelope& envelope, Call& call) {
  STOA_RETURN_IF_ERROR(Take<GetRequest>(gets[index], filters, envelope, call));
  const int64_t position = gets[index].cells_of_get();
  if (position == 0) return absl::OkStatus();
  if (position > index || gets[index].has_cells()) {
    return absl::InvalidArgumentError(
        "a get must name its cells, or an earlier get that does");
  }
  const v1::CellSpec& cells = gets[static_cast<int>(position - 1)].cells();
  envelope.bytes += cells.GetCachedSize();  // Known since that get was taken.
  return rpc::Decode(cells, filters, std::get<GetRequest>(call.request).cells);
}

}  // namespace

absl::StatusOr<int64_t> AddCall(const Call& call, uint64_t id,
                                v1::CallBatch& batch) {
  if (std::holds_alternative<GetRequest>(call.request)) {
    return Add<GetRequest>(call, id, *batch.mutable_gets());
  }
  if (std::holds_alternative<WriteRequest>(call.request)) {
    return Add<WriteRequest>(call, id, *batch.mutable_writes());
  }
  if (std::holds_alternative<FollowRequest>(call.request)) {
    return Add<FollowRequest>(call, id, *batch.mutable_follows());
  }
  return Add<ScanRequest>(call, id, *batch.mutable_scans());
}

int CallCount(const v1::CallBatch& batch) {
  return batch.gets_size() + batch.writes_size() + batch.scans_size() +
         batch.follows_size();
}

absl::Status TakeCall(v1::CallBatch& batch, int index, FilterCache& filters,
                      Envelope& envelope, Call& call) {
  if (index < batch.gets_size()) {
    return TakeGet(*batch.mutable_gets(), index, filters, envelope, call);
  }
  index -= batch.gets_size();
  if (index < batch.writes_size()) {
    return Take<WriteRequest>(*batch.mutable_writes(index), filters, envelope,
                              call);
  }
  index -= batch.writes_size();
  if (index < batch.scans_size()) {
    return Take<ScanRequest>(batch.scans(index), filters, envelope, call);
  }
  index -= batch.scans_size();
  return Take<FollowRequest>(batch.follows(index), filters, envelope, call);
}

void EncodeReply(const Call& call, v1::Reply& to) {
  const Reply& reply = call.reply;
  to.set_outcome(static_cast<v1::Reply::Outcome>(reply.outcome));
  EncodeStatus(reply.status, to);
  to.set_condition_failed(!reply.applied);
  if (reply.staleness) {
    to.set_staleness_ns(absl::ToInt64Nanoseconds(*reply.staleness));
  }
  if (std::holds_alternative<ScanRequest>(call.request)) {
    to.mutable_progress()->set_scanner(reply.scanner);
    Encode(reply.progress, *to.mutable_progress());
  }
}

absl::Status DecodeReply(const v1::Reply& from, Call& call) {
  Reply& to = call.reply;
  if (!v1::Reply::Outcome_IsValid(from.outcome())) {
    return UnknownEnum("outcome", from.outcome());
  }
  if (from.outcome() != v1::Reply::ANSWERED && from.code() == 0) {
    return absl::InvalidArgumentError("a refusal gives no reason");
  }
  if (!std::holds_alternative<FollowRequest>(call.request) &&
      !IsWellFormed(CellBlock(to.cells))) {
    return absl::InvalidArgumentError("the cells are malformed");
  }
  to.outcome = static_cast<Outcome>(from.outcome());
  to.status = DecodeStatus(from);
  to.applied = !from.condition_failed();
  if (from.has_staleness_ns()) {
    to.staleness = absl::Nanoseconds(from.staleness_ns());
  }
  if (!from.has_progress()) return absl::OkStatus();
  to.scanner = from.progress().scanner();
  return Decode(from.progress(), to.progress);
}

}  // namespace stoa::rpc
