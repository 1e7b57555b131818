#include "apps/data/blob_column.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "stoa/status.h"

namespace stoa::apps::data {
namespace {

constexpr absl::string_view kFormat = "\x01";

// Each lost round is a round that another writer won.
constexpr int kMaxRounds = 1000;

absl::Status TooManyRivals() {
  return absl::UnavailableError("other writers kept changing the blob's cell");
}

}  // namespace

// The cell: the format, a stamp that is new with each write, and perhaps a
// blob. A blob's holder is the stamp that its writer saw, and the row's key.
struct BlobColumn::Slot {
  static Slot Of(std::optional<Blob> blob) {
    return {std::string(Guid::Random().bytes()), blob};
  }

  std::string Encode() const {
    if (stamp.empty()) return "";
    return absl::StrCat(kFormat, stamp, blob ? Codec<Blob>::Encode(*blob) : "");
  }

  std::string stamp;  // Empty if there is no cell.
  std::optional<Blob> blob;
};

absl::StatusOr<BlobColumn::Slot> BlobColumn::Read(
    const std::string& row) const {
  STOA_ASSIGN_OR_RETURN(const std::optional<Row> found,
                        table_.Get(row, {.columns = {{family_, qualifier_}}}));
  if (!found) return Slot();
  absl::string_view value = found->Value(family_, qualifier_).value_or("");
  if (absl::ConsumePrefix(&value, kFormat) && value.size() >= Guid::kBytes) {
    Slot slot{.stamp = std::string(value.substr(0, Guid::kBytes))};
    value.remove_prefix(Guid::kBytes);
    if (value.empty() || Codec<Blob>::Decode(value, slot.blob.emplace()).ok()) {
      return slot;
    }
  }
  return absl::DataLossError(absl::StrFormat(
      "column %s:%s of row %s in table %s does not refer to a blob", family_,
      Printable(qualifier_), Printable(row), table_.name()));
}

absl::StatusOr<bool> BlobColumn::Swap(const std::string& row, const Slot& from,
                                      const Slot& to) const {
  RowMutation swap =
      RowMutation(row).IfEquals(family_, qualifier_, from.Encode());
  if (to.stamp.empty()) {
    swap.DeleteColumn(family_, qualifier_);
  } else {
    swap.Set(family_, qualifier_, to.Encode());
  }
  STOA_ASSIGN_OR_RETURN(const WriteResult result,
                        table_.Mutate(std::move(swap)));
  return result.applied;
}

absl::Status BlobColumn::Set(const std::string& row, BlobWriter writer) const {
  STOA_ASSIGN_OR_RETURN(const Blob blob, writer.Finish());
  for (int round = 0; round < kMaxRounds; ++round) {
    STOA_ASSIGN_OR_RETURN(const Slot seen, Read(row));
    if (seen.stamp.empty()) {
      // "No cell" can come back, so it cannot be the state to publish on.
      STOA_RETURN_IF_ERROR(Swap(row, seen, Slot::Of(std::nullopt)).status());
      continue;
    }
    STOA_RETURN_IF_ERROR(blobs_.Claim(blob.id, seen.stamp + row));
    STOA_ASSIGN_OR_RETURN(const bool published,
                          Swap(row, seen, Slot::Of(blob)));
    if (published) {
      Release(seen);
      return absl::OkStatus();
    }
  }
  return TooManyRivals();
}

absl::StatusOr<std::optional<Blob>> BlobColumn::Get(
    const std::string& row) const {
  STOA_ASSIGN_OR_RETURN(const Slot slot, Read(row));
  return slot.blob;
}

absl::Status BlobColumn::Delete(const std::string& row) const {
  for (int round = 0; round < kMaxRounds; ++round) {
    STOA_ASSIGN_OR_RETURN(const Slot seen, Read(row));
    STOA_ASSIGN_OR_RETURN(const bool deleted, Swap(row, seen, Slot()));
    if (deleted) {
      Release(seen);
      return absl::OkStatus();
    }
  }
  return TooManyRivals();
}

absl::StatusOr<Reclaimed> BlobColumn::Sweep() const {
  return blobs_.Sweep([this](const Guid& blob, absl::string_view holder) {
    return RefersTo(blob, holder);
  });
}

absl::StatusOr<bool> BlobColumn::RefersTo(const Guid& blob,
                                          absl::string_view holder) const {
  const std::string row(absl::ClippedSubstr(holder, Guid::kBytes));
  STOA_ASSIGN_OR_RETURN(const Slot slot, Read(row));
  if (slot.blob && slot.blob->id == blob) return true;
  if (slot.stamp != holder.substr(0, Guid::kBytes)) return false;
  STOA_ASSIGN_OR_RETURN(const bool fenced,
                        Swap(row, slot, Slot::Of(slot.blob)));
  return !fenced;  // Otherwise the writer may just have won.
}

void BlobColumn::Release(const Slot& slot) const {
  if (!slot.blob) return;
  const auto check = [this](const Guid& blob, absl::string_view holder) {
    return RefersTo(blob, holder);
  };
  // If this fails, a sweep will do it.
  blobs_.Reclaim(slot.blob->id, check).IgnoreError();
}

}  // namespace stoa::apps::data
