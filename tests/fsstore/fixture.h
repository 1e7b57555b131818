#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "db/fs/simulated_file_system.h"
#include "db/node/local_node.h"
#include "fsstore/store/file_store.h"
#include "stoa/database.h"
#include "tests/support/status.h"
#include "tests/support/temp_folder.h"

namespace stoa::fsstore {

// A number from the environment.
int Setting(const char* name, int otherwise);

std::string RandomBytes(size_t size, uint64_t seed = 1);

// Makes the folders above the file too.
void WriteLocal(const std::string& path, const std::string& content);
std::string ReadLocal(const std::string& path);
std::vector<std::string> LocalNames(const std::string& folder);  // Sorted.

// Whether two local trees have the same names, modes, times and bytes.
testing::AssertionResult SameTree(const std::string& expected,
                                  const std::string& actual);

using Strings = std::vector<std::string>;

Path At(absl::string_view path);
// Of all pages.
Strings Names(const Files& files, absl::string_view folder,
              int page_items = 1000);
// Newest first.
Strings Contents(const Files& files, absl::string_view file);
std::vector<TrashItem> Trash(const Files& files);
// Writes each file with its own path as content, and makes the folders above. A
// path that ends with a slash is a folder.
void Plant(const Files& files, const Strings& paths);

// A new store on a simulated disk, whose files are chunked from 1,000 bytes on.
class StoreFixture : public testing::Test {
 protected:
  StoreFixture();

  // Restarts the database, and applies `options`.
  void Reopen();
  // Adds the account if it is missing.
  Files As(const std::string& user) const;
  void Pass(absl::Duration time) { passed_ += absl::ToInt64Seconds(time); }

  Table table(absl::string_view name = "fsstore") const;
  int64_t CountRows(absl::string_view name = "fsstore") const;
  int64_t CountBlobs() const { return CountRows("fsstore_blobs"); }
  std::string RowOf(absl::string_view path) const;
  void ExpectSound() const;

  StoreOptions options;
  SimulatedDisk disk;
  std::shared_ptr<LocalNode> node;
  std::optional<Database> database;
  std::optional<FileStore> store;
  std::optional<Files> root;  // The administrator's.

 private:
  std::atomic<int64_t> passed_ = 0;
};

}  // namespace stoa::fsstore
