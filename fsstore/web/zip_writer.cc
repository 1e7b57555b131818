#include "fsstore/web/zip_writer.h"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>

#include "absl/cleanup/cleanup.h"
#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "stoa/status.h"

namespace stoa::fsstore::web {
namespace {

// libarchive takes names to be in the encoding of the thread's locale.
locale_t Utf8Locale() {
  static locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return locale;
}

la_ssize_t Append(archive*, void* output, const void* bytes, size_t size) {
  static_cast<std::string*>(output)->append(static_cast<const char*>(bytes),
                                            size);
  return static_cast<la_ssize_t>(size);
}

// On Windows, "..\x", "C:" and ".. " would each lead out of the folder that the
// zip is unpacked in.
void AppendSafeName(std::string* path, absl::string_view name) {
  if (name.find_first_not_of(". ") == absl::string_view::npos) *path += '_';
  *path += absl::StrReplaceAll(name, {{"\\", "\uFF3C"}, {":", "\uFF1A"}});
}

}  // namespace

ZipWriter::ZipWriter() : archive_(archive_write_new()) {}

ZipWriter::~ZipWriter() { archive_write_free(archive_); }

absl::StatusOr<std::unique_ptr<ZipWriter>> ZipWriter::Create() {
  if (Utf8Locale() == nullptr) {
    return absl::InternalError("a zip needs the locale C.UTF-8 on the server");
  }
  auto writer = absl::WrapUnique(new ZipWriter);
  archive* const zip = writer->archive_;
  STOA_RETURN_IF_ERROR(writer->Check(
      archive_write_set_format_zip(zip) == ARCHIVE_OK &&
      archive_write_zip_set_compression_store(zip) == ARCHIVE_OK &&
      archive_write_set_bytes_per_block(zip, 0) == ARCHIVE_OK &&
      archive_write_open(zip, &writer->output_, nullptr, Append, nullptr) ==
          ARCHIVE_OK));
  return writer;
}

absl::Status ZipWriter::Add(absl::string_view name, const Info& info) {
  archive_entry* const entry = archive_entry_new();
  const absl::Cleanup restore = [entry, before = uselocale(Utf8Locale())] {
    uselocale(before);
    archive_entry_free(entry);
  };
  const std::string safe =
      absl::StrJoin(absl::StrSplit(name, '/'), "/", AppendSafeName);
  archive_entry_copy_pathname(entry, safe.c_str());
  archive_entry_set_filetype(entry, info.is_folder() ? AE_IFDIR : AE_IFREG);
  // A mode that shuts others out here must not shut out whoever unpacks it.
  archive_entry_set_perm(entry, info.mode | (info.is_folder() ? 0700 : 0400));
  archive_entry_set_size(entry, info.size);
  archive_entry_set_mtime(entry, absl::ToTimeT(info.modified), 0);
  return Check(archive_write_header(archive_, entry) == ARCHIVE_OK);
}

absl::Status ZipWriter::Write(absl::string_view piece) {
  return Check(archive_write_data(archive_, piece.data(), piece.size()) ==
               std::ssize(piece));
}

absl::Status ZipWriter::Finish() {
  return Check(archive_write_close(archive_) == ARCHIVE_OK);
}

absl::Status ZipWriter::Check(bool succeeded) const {
  if (succeeded) return absl::OkStatus();
  return absl::InternalError(
      absl::StrCat("cannot write the zip: ",
                   absl::NullSafeStringView(archive_error_string(archive_))));
}

}  // namespace stoa::fsstore::web
