#include "tests/simulation/rules.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa::simulation {
namespace {

using Kind = Edit::Kind;

// Deleting a visible version also removes all that lies below the visible ones.
void EraseVersion(const Puts& versions, Timestamp timestamp,
                  std::vector<Effect>& effects) {
  for (const Put& put : versions) {
    if (put.timestamp != timestamp) continue;
    effects.emplace_back(
        Erase{put.family, put.qualifier, timestamp, timestamp});
    effects.emplace_back(
        Erase{put.family, put.qualifier, 0, versions.back().timestamp - 1});
  }
}

}  // namespace

void Apply(const Effect& effect, Puts& row) {
  if (const Put* put = std::get_if<Put>(&effect)) {
    row.push_back(*put);
    return;
  }
  const auto& erase = std::get<Erase>(effect);
  std::erase_if(row, [&](const Put& put) {
    return (!erase.family || erase.family == put.family) &&
           (!erase.qualifier || erase.qualifier == put.qualifier) &&
           erase.from <= put.timestamp && put.timestamp <= erase.to;
  });
}

void KeepVersions(int versions, Puts& cells) {
  Puts kept;
  int rank = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    rank = i > 0 && cells[i].SameColumn(cells[i - 1]) ? rank + 1 : 0;
    if (rank < versions) kept.push_back(cells[i]);
  }
  cells = std::move(kept);
}

Puts Rules::Visible(const Puts& row) const {
  // Newest first. Of equal timestamps, the last one written takes the place.
  std::map<std::tuple<std::string, std::string, Timestamp>, const Put*> sorted;
  for (const Put& put : row) {
    if (OwnExpiry(put) <= now_ms_) continue;
    sorted[{put.family, put.qualifier, -put.timestamp}] = &put;
  }

  Puts visible;
  const Put* previous = nullptr;
  int rank = 0;
  for (const auto& [key, put] : sorted) {
    rank = previous != nullptr && put->SameColumn(*previous) ? rank + 1 : 0;
    previous = put;
    const FamilySchema& family = *schema_.FindFamily(put->family);
    if (rank >= family.max_versions) continue;
    if (FamilyExpiry(*put) <= now_ms_ && rank >= family.min_versions) continue;
    visible.push_back(
        {put->family, put->qualifier, put->timestamp, put->value});
  }
  return visible;
}

absl::StatusOr<Outcome> Rules::Resolve(const Write& write, Puts row,
                                       Timestamp stamp) const {
  STOA_RETURN_IF_ERROR(Validate(write.mutation));
  for (const Condition& condition : write.mutation.conditions()) {
    if (!Holds(condition, write, row)) return Outcome{.applied = false};
  }

  Outcome outcome;
  for (const Edit& edit : write.mutation.edits()) {
    STOA_ASSIGN_OR_RETURN(const std::vector<Effect> effects,
                          EffectsOf(edit, row, stamp));
    for (const Effect& effect : effects) {
      Apply(effect, row);
      outcome.effects.push_back(effect);
    }
    if (edit.kind == Kind::kIncrement || edit.kind == Kind::kAppend) {
      Put value = row.back();
      value.ttl_ms = 0;
      Apply(Erase{value.family, value.qualifier}, outcome.values);
      outcome.values.push_back(std::move(value));
    }
  }
  std::ranges::sort(outcome.values);
  return outcome;
}

int64_t Rules::LastExpiry(const Puts& row) const {
  absl::int128 last = 0;
  for (const Put& put : row) {
    for (const absl::int128 expiry : {OwnExpiry(put), FamilyExpiry(put)}) {
      if (expiry <= now_ms_) last = std::max(last, expiry);
    }
  }
  return static_cast<int64_t>(last);
}

absl::int128 Rules::OwnExpiry(const Put& put) {
  if (put.ttl_ms == 0) return absl::Int128Max();
  return absl::int128(put.timestamp) + put.ttl_ms;
}

absl::int128 Rules::FamilyExpiry(const Put& put) const {
  return absl::int128(put.timestamp) +
         absl::ToInt64Milliseconds(schema_.FindFamily(put.family)->ttl);
}

Puts Rules::Versions(const Puts& row, const std::string& family,
                     const std::string& qualifier) const {
  Puts versions = Visible(row);
  std::erase_if(versions, [&](const Put& put) {
    return put.family != family || put.qualifier != qualifier;
  });
  return versions;
}

absl::Status Rules::Validate(const RowMutation& mutation) const {
  for (const Edit& edit : mutation.edits()) {
    if (edit.kind != Kind::kDeleteRow &&
        schema_.FindFamily(edit.family) == nullptr) {
      return absl::InvalidArgumentError("unknown family");
    }
    if (std::ssize(edit.value) > schema_.max_value_bytes) {
      return absl::InvalidArgumentError("the value is too large");
    }
  }
  return absl::OkStatus();
}

bool Rules::Holds(const Condition& condition, const Write& write,
                  const Puts& row) const {
  if (!condition.filter.empty()) {
    Results rows = {{write.mutation.row(), Visible(row)}};
    write.guard(rows);
    return !rows.empty() && !rows[0].cells.empty();
  }
  const Puts versions = Versions(row, condition.family, condition.qualifier);
  if (condition.value.empty()) {
    const bool present = !versions.empty() && !versions[0].value.empty();
    return present == (condition.op == CompareOp::kNotEqual);
  }
  return !versions.empty() &&
         stoa::Holds(condition.op, condition.value.compare(versions[0].value));
}

absl::StatusOr<std::vector<Effect>> Rules::EffectsOf(const Edit& edit,
                                                     const Puts& row,
                                                     Timestamp stamp) const {
  const Timestamp time = edit.timestamp == kLatest ? stamp : edit.timestamp;
  std::vector<Effect> effects;
  switch (edit.kind) {
    case Kind::kPut:
      effects = {
          Put{edit.family, edit.qualifier, time, edit.value, edit.ttl_ms}};
      break;
    case Kind::kIncrement:
    case Kind::kAppend: {
      STOA_ASSIGN_OR_RETURN(const Put put, Accumulate(edit, row, stamp));
      effects = {put};
      break;
    }
    case Kind::kDeleteVersion: {
      const Puts versions = Versions(row, edit.family, edit.qualifier);
      const bool newest = edit.timestamp == kLatest && !versions.empty();
      EraseVersion(versions, newest ? versions[0].timestamp : time, effects);
      break;
    }
    case Kind::kDeleteFamilyVersion: {
      std::set<std::string> qualifiers;
      for (const Put& put : row) qualifiers.insert(put.qualifier);
      for (const std::string& qualifier : qualifiers) {
        EraseVersion(Versions(row, edit.family, qualifier), time, effects);
      }
      break;
    }
    case Kind::kDeleteColumn:
      effects = {Erase{edit.family, edit.qualifier, 0, time}};
      break;
    case Kind::kDeleteFamily:
      effects = {Erase{.family = edit.family, .to = time}};
      break;
    case Kind::kDeleteRow:
      effects = {Erase{.to = time}};
      break;
  }
  return effects;
}

absl::StatusOr<Put> Rules::Accumulate(const Edit& edit, const Puts& row,
                                      Timestamp stamp) const {
  Put put{edit.family, edit.qualifier, stamp, edit.value, edit.ttl_ms};
  const Puts versions = Versions(row, edit.family, edit.qualifier);
  if (versions.empty()) return put;

  const Put& old = versions[0];
  put.timestamp = std::max(stamp, old.timestamp);
  if (edit.kind == Kind::kAppend) {
    put.value = old.value + edit.value;
    if (std::ssize(put.value) > schema_.max_value_bytes) {
      return absl::InvalidArgumentError("the value grows too large");
    }
    return put;
  }
  const std::optional<int64_t> count = DecodeInt64(old.value);
  if (!count) return absl::FailedPreconditionError("not a counter");
  const absl::int128 sum = absl::int128(*count) + *DecodeInt64(edit.value);
  put.value = EncodeInt64(static_cast<int64_t>(absl::Int128Low64(sum)));
  return put;
}

}  // namespace stoa::simulation
