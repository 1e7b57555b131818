#include "tests/support/fake_admin.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "stoa/status.h"

namespace stoa::test {

absl::Status FakeAdmin::Note(absl::string_view what, absl::string_view name) {
  asked.push_back(absl::StrCat(what, " ", name));
  return answer();
}
absl::Status FakeAdmin::CreateNamespace(absl::string_view name) {
  return Note("create_namespace", name);
}
absl::Status FakeAdmin::DropNamespace(absl::string_view name) {
  return Note("drop_namespace", name);
}
absl::StatusOr<FakeAdmin::Names> FakeAdmin::ListNamespaces() {
  return Names{"default", "other"};
}
absl::Status FakeAdmin::CreateTable(const TableSchema& schema, Names keys) {
  table.schema = schema;
  split_keys = std::move(keys);
  return Note("create", schema.name);
}
absl::Status FakeAdmin::AlterTable(absl::string_view name,
                                   const TableChange& change) {
  last_change = change;
  return Note("alter", name);
}
absl::Status FakeAdmin::DisableTable(absl::string_view name) {
  return Note("disable", name);
}
absl::Status FakeAdmin::EnableTable(absl::string_view name) {
  return Note("enable", name);
}
absl::Status FakeAdmin::TruncateTable(absl::string_view name) {
  return Note("truncate", name);
}
absl::Status FakeAdmin::DropTable(absl::string_view name) {
  return Note("drop", name);
}
absl::StatusOr<FakeAdmin::Names> FakeAdmin::ListTables() {
  return Names{"a", "other:b"};
}
absl::StatusOr<TableStatus> FakeAdmin::DescribeTable(absl::string_view name) {
  STOA_RETURN_IF_ERROR(Note("describe", name));
  return table;
}
absl::Status FakeAdmin::Flush(absl::string_view name) {
  return Note("flush", name);
}
absl::Status FakeAdmin::Compact(absl::string_view name, Compaction kind) {
  return Note(kind == Compaction::kMajor ? "major" : "minor", name);
}
absl::Status FakeAdmin::Split(absl::string_view name, absl::string_view key) {
  return Note("split", absl::StrCat(name, " ", key));
}
absl::Status FakeAdmin::Merge(absl::string_view name, uint64_t region,
                              uint64_t neighbour) {
  return Note("merge", absl::StrCat(name, " ", region, " ", neighbour));
}
absl::Status FakeAdmin::Move(absl::string_view name, uint64_t region,
                             absl::string_view server) {
  return Note("move", absl::StrCat(name, " ", region, " ", server));
}
absl::Status FakeAdmin::Drain(absl::string_view server, bool drain) {
  return Note(drain ? "drain" : "undrain", server);
}
absl::Status FakeAdmin::SetBalancing(bool on) {
  return Note("balancing", on ? "on" : "off");
}

}  // namespace stoa::test
