#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fsstore/store/store.h"
#include "fsstore/transfer/transfer.h"
#include "stoa/database.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::fsstore {

std::string RandomBytes(size_t size, uint64_t seed = 1);

// Makes the folders above the file too.
void WriteLocal(const std::string& path, const std::string& content);
std::string ReadLocal(const std::string& path);
std::vector<std::string> LocalNames(const std::string& folder);  // Sorted.

// Whether two local trees have the same names, modes, times and bytes.
testing::AssertionResult SameTree(const std::string& expected,
                                  const std::string& actual);

// A new store in an embedded database, and a folder for local files.
class StoreFixture : public testing::Test {
 protected:
  StoreFixture() { Reopen(); }

  void Reopen();
  Table table() const;

  static Path At(absl::string_view path);
  NodeId IdOf(absl::string_view path) const;
  absl::StatusOr<Written> WriteFile(
      absl::string_view path, std::string content,
      IfExists if_exists = IfExists::kRefuse) const;
  absl::StatusOr<std::string> ReadFile(absl::string_view path) const;
  std::vector<std::string> Names(absl::string_view folder) const;
  int64_t CountRows() const;

  // These keep the messages of their problems in `problems`.
  absl::StatusOr<TransferSummary> PutTree(const std::string& source,
                                          absl::string_view target);
  absl::StatusOr<TransferSummary> GetTree(absl::string_view source,
                                          const std::string& target);

  const test::TempFolder local;
  const test::TempFolder data;
  std::optional<Database> database;
  std::optional<Store> store;
  std::vector<std::string> problems;
  TransferOptions options = {.on_problem = [this](const absl::Status& problem) {
    problems.emplace_back(problem.message());
  }};
};

}  // namespace stoa::fsstore
