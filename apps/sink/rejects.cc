#include "apps/sink/rejects.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "apps/sink/progress.h"
#include "stoa/bytes.h"

namespace stoa::apps::sink {
namespace {

constexpr size_t kKeptRecordBytes = 4096;

}  // namespace

RowMutation KeepReject(const Store& store, absl::string_view mark_name,
                       int64_t position, std::string where, std::string reason,
                       absl::string_view record) {
  const std::string family = store.InfoFamily();
  return RowMutation(absl::StrCat(mark_name, "@", EncodeInt64(position)))
      .Set(family, "where", std::move(where))
      .Set(family, "reason", std::move(reason))
      .Set(family, "record", std::string(record.substr(0, kKeptRecordBytes)));
}

absl::StatusOr<RejectPage> ReadRejects(const Store& store,
                                       const std::string& page, int limit) {
  if (page.size() % 2 != 0 || std::ssize(page) > limits::kRowKeyBytes ||
      !std::ranges::all_of(page, absl::ascii_isxdigit)) {
    return absl::InvalidArgumentError("there is no such page of rejects");
  }
  if (limit < 1) {
    return absl::InvalidArgumentError("a page holds at least one reject");
  }
  const std::string family = store.InfoFamily();
  RejectPage found;
  for (const absl::StatusOr<Row>& row :
       store.rejects.Scan({.start = absl::HexStringToBytes(page),
       .limit = int64_t{limit} + 1})) {
    if (!row.ok()) return row.status();
    if (std::ssize(found.rejects) == limit) {
      found.next_page = absl::BytesToHexString(row->key());
      break;
    }
    const auto value = [&](absl::string_view column) {
      return std::string(row->Value(family, column).value_or(""));
    };
    found.rejects.push_back({value("where"), value("reason"), value("record")});
  }
  return found;
}

}  // namespace stoa::apps::sink
