#include "stoa/schema.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "db/model/table_name.h"
#include "stoa/bytes.h"
#include "stoa/status.h"

namespace stoa {
namespace {

constexpr int64_t kMaxInt = std::numeric_limits<int>::max();
constexpr int64_t kMaxInt64 = std::numeric_limits<int64_t>::max();
constexpr int64_t kMaxBlockBytes = 16 << 20;

// A form turns a field into text and back. Parse leaves the field alone if the
// text is not what Expected describes.

struct NumberForm {
  int64_t min;
  int64_t max;

  static std::string Print(int64_t field) { return absl::StrCat(field); }
  template <typename Int>
  bool Parse(absl::string_view text, Int& field) const {
    int64_t number = 0;
    if (!absl::SimpleAtoi(text, &number) || number < min || number > max) {
      return false;
    }
    field = static_cast<Int>(number);
    return true;
  }
  std::string Expected() const {
    return absl::StrFormat("a whole number from %d to %d", min, max);
  }
};

// An enum or a bool, with a word for each value in order.
struct WordForm {
  std::vector<absl::string_view> words;

  template <typename Enum>
  std::string Print(Enum field) const {
    const auto index = static_cast<size_t>(field);
    return index < words.size() ? std::string(words[index])
                                : absl::StrCat(index);
  }
  template <typename Enum>
  bool Parse(absl::string_view text, Enum& field) const {
    const auto word = std::ranges::find_if(words, [&](absl::string_view each) {
      return absl::EqualsIgnoreCase(each, text);
    });
    if (word == words.end()) return false;
    field = static_cast<Enum>(word - words.begin());
    return true;
  }
  std::string Expected() const {
    return absl::StrCat("one of ", absl::StrJoin(words, ", "));
  }
};

// HBase also spells FOREVER as the largest int.
struct TtlForm {
  static std::string Print(absl::Duration field) {
    if (field == absl::InfiniteDuration()) return "FOREVER";
    const int64_t seconds = absl::ToInt64Seconds(field);
    // What the form cannot hold becomes text that Parse refuses.
    return field == absl::Seconds(seconds) && seconds < kMaxInt
               ? absl::StrCat(seconds)
               : absl::FormatDuration(field);
  }
  static bool Parse(absl::string_view text, absl::Duration& field) {
    int64_t seconds = kMaxInt;
    if (!absl::EqualsIgnoreCase(text, "FOREVER") &&
        !NumberForm{1, kMaxInt}.Parse(text, seconds)) {
      return false;
    }
    field =
        seconds == kMaxInt ? absl::InfiniteDuration() : absl::Seconds(seconds);
    return true;
  }
  static std::string Expected() {
    return absl::StrFormat("FOREVER or whole seconds from 1 to %d",
                           kMaxInt - 1);
  }
};

// These call visit(name, field, form) for each attribute.

void ForEachAttribute(FamilySchema& family, const auto& visit) {
  visit("VERSIONS", family.max_versions, NumberForm{1, kMaxInt});
  visit("MIN_VERSIONS", family.min_versions, NumberForm{0, kMaxInt});
  visit("TTL", family.ttl, TtlForm{});
  visit("COMPRESSION", family.compression,
        WordForm{{"NONE", "GZ", "SNAPPY", "LZ4", "ZSTD"}});
  visit("DATA_BLOCK_ENCODING", family.encoding,
        WordForm{{"NONE", "PREFIX", "DIFF", "FAST_DIFF", "ROW_INDEX_V1"}});
  visit("BLOOMFILTER", family.bloom,
        WordForm{{"NONE", "ROW", "ROWCOL", "ROWPREFIX_FIXED_LENGTH"}});
  visit("RowPrefixBloomFilter.prefix_length", family.bloom_prefix_bytes,
        NumberForm{0, limits::kRowKeyBytes});
  visit("BLOCKSIZE", family.block_bytes, NumberForm{1, kMaxBlockBytes});
  visit("IS_MOB", family.mob, WordForm{{"false", "true"}});
  visit("MOB_THRESHOLD", family.mob_threshold_bytes, NumberForm{0, kMaxInt64});
}

void ForEachAttribute(TableSchema& table, const auto& visit) {
  visit("DURABILITY", table.durability,
        WordForm{
            {"USE_DEFAULT", "SKIP_WAL", "ASYNC_WAL", "SYNC_WAL", "FSYNC_WAL"}});
  visit("MEMSTORE_FLUSHSIZE", table.flush_bytes, NumberForm{1, kMaxInt64});
  visit("MAX_VALUE_SIZE", table.max_value_bytes,
        NumberForm{1, limits::kValueBytes});
  visit("MAX_FILESIZE", table.split_bytes, NumberForm{1, kMaxInt64});
  visit("MERGE_FILESIZE", table.merge_bytes, NumberForm{0, kMaxInt64});
  visit("REGION_REPLICATION", table.replicas, NumberForm{1, limits::kReplicas});
}

Attributes AttributesOf(auto schema) {
  Attributes attributes;
  ForEachAttribute(schema, [&](const char* name, auto field, const auto& form) {
    attributes[name] = form.Print(field);
  });
  return attributes;
}

absl::Status SetAttribute(auto& schema, absl::string_view attribute,
                          absl::string_view value) {
  std::optional<absl::Status> result;
  std::vector<absl::string_view> names;
  ForEachAttribute(
      schema, [&](const char* name, auto& field, const auto& form) {
        names.emplace_back(name);
        if (!absl::EqualsIgnoreCase(name, attribute)) return;
        result = form.Parse(value, field)
                     ? absl::OkStatus()
                     : absl::InvalidArgumentError(
                           absl::StrFormat("%s must be %s, not '%s'", name,
                                           form.Expected(), Printable(value)));
      });
  if (result) return *result;
  return absl::InvalidArgumentError(
      absl::StrFormat("unknown attribute '%s'; the attributes are %s",
                      Printable(attribute), absl::StrJoin(names, ", ")));
}

// A setting is valid if it can be read back from its stored form.
template <typename Schema>
absl::Status ValidateAttributes(const Schema& schema) {
  Schema copy;
  for (const auto& [name, value] : schema.ToAttributes()) {
    STOA_RETURN_IF_ERROR(copy.Set(name, value));
  }
  return absl::OkStatus();
}

absl::Status ValidateFamilyName(absl::string_view name) {
  if (name.empty() || name.size() > limits::kNameBytes) {
    return absl::InvalidArgumentError(
        absl::StrFormat("a family name must have 1 to %d bytes, not %d",
                        limits::kNameBytes, name.size()));
  }
  if (!std::ranges::all_of(name, absl::ascii_isprint) || name.front() == '.' ||
      name.find_first_of(":/\\") != absl::string_view::npos) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "family name '%s' must be printable ASCII without ':', '/' or '\\', "
        "and may not start with '.'",
        Printable(name)));
  }
  return absl::OkStatus();
}

absl::Status ValidateSettings(const FamilySchema& family) {
  STOA_RETURN_IF_ERROR(ValidateAttributes(family));
  if (family.min_versions > family.max_versions) {
    return absl::InvalidArgumentError(
        absl::StrFormat("MIN_VERSIONS (%d) is above VERSIONS (%d)",
                        family.min_versions, family.max_versions));
  }
  if (family.bloom == BloomType::kRowPrefix && family.bloom_prefix_bytes == 0) {
    return absl::InvalidArgumentError(
        "a ROWPREFIX_FIXED_LENGTH Bloom filter needs "
        "RowPrefixBloomFilter.prefix_length");
  }
  return absl::OkStatus();
}

absl::Status ValidateFamilies(const std::vector<FamilySchema>& families) {
  if (families.empty()) {
    return absl::InvalidArgumentError("a table needs at least one family");
  }
  if (families.size() > limits::kFamiliesPerTable) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%d families are more than the limit of %d",
                        families.size(), limits::kFamiliesPerTable));
  }
  std::set<absl::string_view> names;
  for (const FamilySchema& family : families) {
    STOA_RETURN_IF_ERROR(family.Validate());
    if (!names.insert(family.name).second) {
      return absl::InvalidArgumentError(
          absl::StrFormat("family '%s' appears twice", family.name));
    }
  }
  return absl::OkStatus();
}

}  // namespace

Attributes FamilySchema::ToAttributes() const { return AttributesOf(*this); }

absl::Status FamilySchema::Set(absl::string_view attribute,
                               absl::string_view value) {
  return SetAttribute(*this, attribute, value);
}

absl::Status FamilySchema::Validate() const {
  STOA_RETURN_IF_ERROR(ValidateFamilyName(name));
  return WithContext(ValidateSettings(*this),
                     absl::StrFormat("family '%s'", name));
}

const FamilySchema* TableSchema::FindFamily(absl::string_view family) const {
  for (const FamilySchema& each : families) {
    if (each.name == family) return &each;
  }
  return nullptr;
}

Attributes TableSchema::ToAttributes() const { return AttributesOf(*this); }

absl::Status TableSchema::Set(absl::string_view attribute,
                              absl::string_view value) {
  return SetAttribute(*this, attribute, value);
}

absl::Status TableSchema::Validate() const {
  STOA_RETURN_IF_ERROR(CanonicalTableName(name).status());
  absl::Status status = ValidateAttributes(*this);
  status.Update(ValidateFamilies(families));
  return WithContext(status, absl::StrFormat("table '%s'", name));
}

}  // namespace stoa
