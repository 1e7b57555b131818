#include "tests/fsstore/fixture.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "fsstore/store/rows.h"
#include "fsstore/transfer/get.h"
#include "fsstore/transfer/put.h"

namespace stoa::fsstore {

namespace fs = std::filesystem;
using test::Must;

std::string RandomBytes(size_t size, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::string bytes;
  while (bytes.size() < size) AppendBigEndian<uint64_t>(random(), bytes);
  bytes.resize(size);
  return bytes;
}

void WriteLocal(const std::string& path, const std::string& content) {
  fs::create_directories(fs::path(path).parent_path());
  ASSERT_TRUE(std::ofstream(path) << content << std::flush) << path;
}

std::string ReadLocal(const std::string& path) {
  const std::ifstream file(path);
  EXPECT_TRUE(file.is_open()) << path;
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

std::vector<std::string> LocalNames(const std::string& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

testing::AssertionResult SameTree(const std::string& expected,
                                  const std::string& actual) {
  const auto differs = [&](const char* aspect) {
    return testing::AssertionFailure()
           << actual << " differs from " << expected << " in " << aspect;
  };
  const fs::file_status wanted = fs::symlink_status(expected);
  const fs::file_status found = fs::symlink_status(actual);
  if (wanted.type() != found.type()) return differs("type");
  if ((wanted.permissions() & fs::perms::all) != found.permissions()) {
    return differs("mode");
  }
  if (fs::last_write_time(expected) != fs::last_write_time(actual)) {
    return differs("time");
  }
  if (!fs::is_directory(wanted)) {
    return ReadLocal(expected) == ReadLocal(actual)
               ? testing::AssertionSuccess()
               : differs("content");
  }
  if (LocalNames(expected) != LocalNames(actual)) return differs("names");
  for (const std::string& name : LocalNames(expected)) {
    testing::AssertionResult same =
        SameTree(fs::path(expected) / name, fs::path(actual) / name);
    if (!same) return same;
  }
  return testing::AssertionSuccess();
}

void StoreFixture::Reopen() {
  store.reset();
  database.reset();
  database = Must(Open(data.path(), {.memory_bytes = 256 << 20}));
  store = Must(Store::OpenOrCreate(*database, "ann"));
}

Table StoreFixture::table() const {
  return Must(database->OpenTable(rows::Schema().name));
}

Path StoreFixture::At(absl::string_view path) {
  return Must(Path::Parse(path));
}

NodeId StoreFixture::IdOf(absl::string_view path) const {
  return Must(store->Find(At(path))).id;
}

absl::StatusOr<Written> StoreFixture::WriteFile(absl::string_view path,
                                                std::string content,
                                                IfExists if_exists) const {
  return store
      ->Write({.folder = Must(store->Find(At(path).parent())).id,
               .name = At(path).names().back(),
               .content = std::move(content),
               .attributes = {.mode = 0644},
               .owner = "ann",
               .if_exists = if_exists})
      .get();
}

absl::StatusOr<std::string> StoreFixture::ReadFile(
    absl::string_view path) const {
  STOA_ASSIGN_OR_RETURN(const Entry entry, store->Find(At(path)));
  STOA_ASSIGN_OR_RETURN(const File file, store->Read(entry.id).get());
  return std::string(file.content);
}

std::vector<std::string> StoreFixture::Names(absl::string_view folder) const {
  std::vector<std::string> names;
  STOA_EXPECT_OK(
      store->ForEachPage(IdOf(folder), [&](absl::Span<const Entry> entries) {
        for (const Entry& entry : entries) names.push_back(entry.name);
        return absl::OkStatus();
      }));
  return names;
}

int64_t StoreFixture::CountRows() const {
  return Must(table().Aggregate(AggregateKind::kCount)).rows;
}

absl::StatusOr<TransferSummary> StoreFixture::PutTree(
    const std::string& source, absl::string_view target) {
  STOA_ASSIGN_OR_RETURN(const Source opened, Source::Open(source));
  return Put(*store, opened, target, "ann", options);
}

absl::StatusOr<TransferSummary> StoreFixture::GetTree(
    absl::string_view source, const std::string& target) {
  return Get(*store, source, target, options);
}

}  // namespace stoa::fsstore
