#include "adaggregator/report/search.h"

#include <utf8proc.h>

#include <array>
#include <set>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "adaggregator/events/mapping.h"
#include "adaggregator/report/series.h"
#include "adaggregator/store/tables.h"
#include "adaggregator/text.h"
#include "stoa/status.h"

namespace stoa::ads {
namespace {

// Takes the first character, and returns it in each letter case.
std::set<std::string> TakeSpellings(absl::string_view& text) {
  int32_t code = 0;
  const auto size = utf8proc_iterate(
      reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
  text.remove_prefix(size);
  std::set<std::string> spellings;
  for (const int32_t other :
       {code, utf8proc_tolower(code), utf8proc_toupper(code)}) {
    std::array<uint8_t, 4> bytes;
    spellings.emplace(bytes.data(),
                      bytes.data() + utf8proc_encode_char(other, bytes.data()));
  }
  return spellings;
}

// Walks the keys as a trie, and leaves each branch that has no row.
class Search {
 public:
  Search(const Table& hours, int limit) : hours_(hours), limit_(limit) {}

  absl::Status Visit(const std::string& prefix, absl::string_view rest) {
    if (full()) return absl::OkStatus();
    if (rest.empty()) return Collect(prefix);
    const std::set<std::string> spellings = TakeSpellings(rest);
    for (const std::string& spelling : spellings) {
      if (spellings.size() > 1) {
        STOA_ASSIGN_OR_RETURN(const auto any, First(prefix + spelling, ""));
        if (!any) continue;
      }
      STOA_RETURN_IF_ERROR(Visit(prefix + spelling, rest));
    }
    return absl::OkStatus();
  }

  // As keys, "1_" comes after all of "10_" to "1999_".
  absl::Status AddIfCampaign(const std::string& name) {
    STOA_ASSIGN_OR_RETURN(const auto first, First(name + "_", ""));
    if (first == name) found_.insert(name);
    return absl::OkStatus();
  }

  std::vector<std::string> found() const {
    return {found_.begin(), found_.end()};
  }

 private:
  bool full() const { return std::ssize(found_) >= limit_; }

  absl::StatusOr<std::optional<std::string>> First(std::string prefix,
                                                   std::string start) const {
    RowStream rows = hours_.Scan({.start = std::move(start),
                                  .prefix = std::move(prefix),
                                  .limit = 1,
                                  .columns = {{kCountFamily}}});
    const RowStream::Iterator row = rows.begin();
    if (row == RowStream::end()) return std::nullopt;
    STOA_ASSIGN_OR_RETURN(const absl::string_view campaign, CampaignOf(*row));
    return std::string(campaign);
  }

  absl::Status Collect(const std::string& prefix) {
    STOA_RETURN_IF_ERROR(AddIfCampaign(prefix));
    for (std::string start; !full();) {
      STOA_ASSIGN_OR_RETURN(const auto campaign, First(prefix, start));
      if (!campaign) break;
      // The keys of "a" start with "a_" too.
      if (absl::StartsWith(*campaign, prefix)) found_.insert(*campaign);
      start = KeyAfterHoursOf(*campaign);
    }
    return absl::OkStatus();
  }

  const Table& hours_;
  const int limit_;
  std::set<std::string> found_;
};

}  // namespace

absl::StatusOr<std::vector<std::string>> FindCampaigns(const Table& hours,
                                                       absl::string_view text,
                                                       int limit) {
  const std::string prefix = Canonical(text);
  if (prefix.size() > kMaxCampaignBytes || !IsPlainText(prefix)) {
    return std::vector<std::string>();
  }
  Search search(hours, limit);
  STOA_RETURN_IF_ERROR(search.AddIfCampaign(prefix));
  STOA_RETURN_IF_ERROR(search.Visit("", prefix));
  return search.found();
}

}  // namespace stoa::ads
