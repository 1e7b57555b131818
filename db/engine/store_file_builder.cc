#include "db/engine/store_file_builder.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "db/engine/mob/mob_reference.h"
#include "db/engine/open_file.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa {
namespace {

// Longer keys are cut short, which widens the range but keeps manifests small.
constexpr size_t kMaxBoundBytes = 128;

KeyRange RangeAround(const HFileSummary& file) {
  return {file.first_row.substr(0, kMaxBoundBytes),
          file.last_row.size() <= kMaxBoundBytes
              ? KeyAfter(file.last_row)
              : PrefixEnd(file.last_row.substr(0, kMaxBoundBytes))};
}

}  // namespace

StoreFileBuilder::StoreFileBuilder(const EngineContext& context,
                                   NewFiles& files, Options options)
    : context_(context), files_(files), options_(std::move(options)) {
  for (MobUse use : options_.mob_files) {
    use.used_bytes = 0;
    mob_uses_[use.name] = use;
  }
}

absl::Status StoreFileBuilder::Add(Cell cell, Sequence sequence) {
  has_version_markers_ |= cell.type() == CellType::kDeleteVersion;
  return MobReference::Is(cell) ? AddReference(cell, sequence)
                                : AddValue(cell, sequence);
}

absl::Status StoreFileBuilder::AddReference(Cell reference, Sequence sequence) {
  STOA_ASSIGN_OR_RETURN(const MobReference target, MobReference::Of(reference));
  if (options_.mob_files_to_empty.contains(target.file)) {
    STOA_ASSIGN_OR_RETURN(const auto found, context_.mob.Follow(reference));
    return AddValue(found->cell(), sequence);
  }
  const auto use = mob_uses_.find(target.file);
  if (use == mob_uses_.end()) {
    return absl::DataLossError(absl::StrCat("a store file refers to ",
                                            target.file.Path(),
                                            ", but does not list it"));
  }
  use->second.used_bytes += target.value_bytes;
  return AddToStoreFile(reference, sequence);
}

absl::Status StoreFileBuilder::AddValue(Cell cell, Sequence sequence) {
  const FamilySchema& family = options_.file.family;
  // A MOB file is searched by key, so of two cells with one key it takes the
  // first.
  if (family.mob &&
      static_cast<int64_t>(cell.value().size()) > family.mob_threshold_bytes &&
      cell.key().bytes() != last_mob_key_) {
    STOA_ASSIGN_OR_RETURN(cell, MoveToMobFile(cell));
  }
  return AddToStoreFile(cell, sequence);
}

absl::Status StoreFileBuilder::AddToStoreFile(Cell cell, Sequence sequence) {
  if (store_file_.writer == nullptr) {
    HFileOptions options = options_.file;
    options.with_tags |= options.family.mob;
    options.with_sequences = !options_.major;
    STOA_ASSIGN_OR_RETURN(store_file_, files_.Start(options, /*mob=*/false));
  }
  added_bytes_ += static_cast<int64_t>(cell.bytes().size());
  return store_file_.writer->Add(cell, options_.major ? 0 : sequence);
}

absl::StatusOr<Cell> StoreFileBuilder::MoveToMobFile(Cell cell) {
  if (mob_file_.writer == nullptr) {
    HFileOptions options = options_.file;
    options.family.encoding = Encoding::kNone;
    options.family.bloom = BloomType::kNone;
    options.with_sequences = false;
    STOA_ASSIGN_OR_RETURN(mob_file_, files_.Start(options, /*mob=*/true));
    mob_uses_[mob_file_.name].name = mob_file_.name;
  }
  STOA_RETURN_IF_ERROR(mob_file_.writer->Add(cell, 0));
  last_mob_key_ = std::string(cell.key().bytes());
  const auto value_bytes = static_cast<uint32_t>(cell.value().size());
  added_bytes_ += value_bytes;
  MobUse& use = mob_uses_[mob_file_.name];
  use.used_bytes = use.value_bytes += value_bytes;
  reference_.clear();
  return MobReference{value_bytes, mob_file_.name}.AppendCellFor(
      cell, options_.table, reference_);
}

absl::StatusOr<std::shared_ptr<const StoreFile>> StoreFileBuilder::Finish() {
  if (store_file_.writer == nullptr) return nullptr;
  if (mob_file_.writer != nullptr) {
    STOA_ASSIGN_OR_RETURN(mob_uses_[mob_file_.name].file_bytes,
                          mob_file_.writer->Finish());
  }
  StoreFileEntry entry{.name = store_file_.name,
                       .family = options_.file.family.name,
                       .family_since = options_.family_since,
                       .created_ms = context_.clock.NowMillis(),
                       .has_version_markers = has_version_markers_,
                       .major = options_.major};
  for (const auto& [name, use] : mob_uses_) {
    if (use.used_bytes > 0) entry.mob.push_back(use);
  }
  STOA_ASSIGN_OR_RETURN(entry.bytes, store_file_.writer->Finish());
  STOA_ASSIGN_OR_RETURN(std::unique_ptr<HFileReader> reader,
                        OpenNamedFile(context_.fs, context_.cache, entry.name));
  entry.rows = RangeAround(reader->summary());
  return std::make_shared<StoreFile>(
      StoreFile{std::move(entry), std::move(reader)});
}

}  // namespace stoa
