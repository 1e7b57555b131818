#include "tests/fsstore_web/fixture.h"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <stdexcept>

#include "absl/cleanup/cleanup.h"
#include "stoa/accounts.h"

namespace stoa::fsstore::web {
namespace {

using test::Must;

Files NewUser(const Database& database, const FileStore& store,
              const std::string& name) {
  STOA_EXPECT_OK(Accounts(database).AddUser(name, kPassword));
  return Must(store.As(name));
}

}  // namespace

WebFixture::WebFixture()
    : server_(Must(Server::Create(database(), {.listen = {.http_port = 0}}))),
      ann_(NewUser(database(), server_->store(), "ann")),
      bob_(NewUser(database(), server_->store(), "bob")),
      address_(Must(server_->service().Start()).at("http")) {}

Path WebFixture::At(absl::string_view text) { return Must(Path::Parse(text)); }

void WebFixture::Put(absl::string_view path, absl::string_view content) const {
  Must(ann_.MakeFolder(At(path).parent(), {.parents = true}));
  Must(ann_.Write(At(path), content));
}

std::string WebFixture::Content(absl::string_view path) const {
  const absl::StatusOr<std::string> content = ann_.Read(At(path));
  return content.ok() ? *content
                      : absl::StatusCodeToString(content.status().code());
}

Unzipped Unzip(absl::string_view zip) {
  locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  archive* const reader = archive_read_new();
  const absl::Cleanup release = [&, before = uselocale(utf8)] {
    archive_read_free(reader);
    uselocale(before);
    freelocale(utf8);
  };
  const auto check = [&](bool succeeded) {
    if (succeeded) return;
    throw std::runtime_error(
        std::string(absl::NullSafeStringView(archive_error_string(reader))));
  };
  archive_read_support_format_zip_seekable(reader);
  // A name that is not marked as UTF-8 comes out wrong, as it would on Windows.
  archive_read_set_options(reader, "hdrcharset=CP437");
  check(archive_read_open_memory(reader, zip.data(), zip.size()) == ARCHIVE_OK);

  Unzipped entries;
  archive_entry* entry = nullptr;
  for (int status = 0;
       (status = archive_read_next_header(reader, &entry)) != ARCHIVE_EOF;) {
    check(status == ARCHIVE_OK);
    std::string content(archive_entry_size(entry) + 1, '\0');
    const la_ssize_t bytes =
        archive_read_data(reader, content.data(), content.size());
    check(bytes >= 0);
    entries[archive_entry_pathname(entry)] = content.substr(0, bytes);
  }
  return entries;
}

}  // namespace stoa::fsstore::web
