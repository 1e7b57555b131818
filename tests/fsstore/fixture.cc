#include "tests/fsstore/fixture.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

#include "apps/data/guid.h"
#include "db/client/connect.h"
#include "stoa/accounts.h"
#include "stoa/bytes.h"

namespace stoa::fsstore {

namespace fs = std::filesystem;
using test::Must;

int Setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoi(text) : otherwise;
}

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

Path At(absl::string_view path) { return Must(Path::Parse(path)); }

Strings Names(const Files& files, absl::string_view folder, int page_items) {
  Strings names;
  for (PageOf<Info> page = {.next = ""}; page.next;) {
    page = Must(files.List(At(folder), {*page.next, page_items}));
    EXPECT_LE(page.items.size(), page_items);
    for (const Info& info : page.items) names.push_back(info.name);
  }
  return names;
}

Strings Contents(const Files& files, absl::string_view file) {
  Strings contents;
  for (const FileVersion& version : Must(files.ListVersions(At(file)))) {
    contents.push_back(Must(files.Read(At(file), {version.id})));
  }
  return contents;
}

std::vector<TrashItem> Trash(const Files& files) {
  return Must(files.ListTrash({.limit = kMaxPageItems})).items;
}

void Plant(const Files& files, const Strings& paths) {
  for (const std::string& text : paths) {
    const Path path = At(text);
    const bool is_folder = text.ends_with('/');
    Must(files.MakeFolder(is_folder ? path : path.parent(), {.parents = true}));
    if (!is_folder) Must(files.Write(path, text));
  }
}

StoreFixture::StoreFixture() {
  options.inline_bytes = 1000;
  options.chunk_bytes = 512;
  options.now = [this] { return absl::Now() + absl::Seconds(passed_.load()); };
  Reopen();
}

void StoreFixture::Reopen() {
  root.reset();
  store.reset();
  database.reset();
  node.reset();
  node = Must(LocalNode::Start({.fs = disk.Mount()}));
  database = Connect(node);
  store = Must(FileStore::Open(*database, options));
  root = store->AsAdministrator();
}

Files StoreFixture::As(const std::string& user) const {
  Accounts(*database).AddUser(user, std::nullopt).IgnoreError();
  return Must(store->As(user));
}

Table StoreFixture::table(absl::string_view name) const {
  return Must(database->OpenTable(name));
}

int64_t StoreFixture::CountRows(absl::string_view name) const {
  return Must(table(name).Aggregate(AggregateKind::kCount)).rows;
}

std::string StoreFixture::RowOf(absl::string_view path) const {
  const std::string id = Must(root->Stat(At(path))).id;
  return std::string(Must(apps::data::Guid::Parse(id)).bytes());
}

void StoreFixture::ExpectSound() const {
  EXPECT_EQ(Must(store->Check()).problems, Strings());
}

}  // namespace stoa::fsstore
