#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "apps/sink/decoder.h"
#include "apps/sink/store.h"
#include "apps/testing/status.h"
#include "stoa/bytes.h"

// An app on the sink that has nothing to do with ads.
namespace stoa::test {

inline apps::sink::StoreSpec ShopSpec() {
  return {.name = "shop", .rows = {"sales", {{"sold"}, {"last"}}}};
}

// Reads "SHOP PRODUCT PIECES". Lines that start with '#' are remarks.
inline absl::Status ReadSale(const apps::sink::Record& record,
                             apps::sink::Effects& effects) {
  if (record.text.front() == '#') {
    effects.Label("remark");
    return absl::OkStatus();
  }
  const std::vector<absl::string_view> words = absl::StrSplit(record.text, ' ');
  // Before the check, to show that a rejected record leaves nothing.
  effects.Increment("all", "sold", "sales");
  int64_t pieces = 0;
  if (words.size() != 3 || !absl::SimpleAtoi(words[2], &pieces)) {
    return absl::InvalidArgumentError("it is no sale");
  }
  effects.Increment(words[1], "sold", words[0], pieces);
  effects.Set(words[1], "last", "shop", words[0]);
  return absl::OkStatus();
}

// Such as {"tea sold:north", "3"}.
using Cells = std::map<std::string, std::string>;

inline Cells SalesIn(const apps::sink::Store& store) {
  Cells cells;
  for (const auto& row : store.rows.Scan({.columns = {{"sold"}, {"last"}}})) {
    for (const Cell cell : row.value()) {
      cells[absl::StrCat(cell.row(), " ", cell.family(), ":",
                         cell.qualifier())] =
          cell.family() == "sold" ? absl::StrCat(*DecodeInt64(cell.value()))
                                  : std::string(cell.value());
    }
  }
  return cells;
}

}  // namespace stoa::test
