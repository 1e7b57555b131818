#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "apps/output.h"
#include "db/console/shell/arguments.h"
#include "db/console/shell/commands.h"
#include "stoa/status.h"

namespace stoa::shell {
namespace {

// The value of a hash's key NAME, or what is not a hash. Null if there is none.
const Value* FamilyName(const Value& part) {
  if (part.kind != Value::Kind::kHash) return &part;
  for (size_t i = 0; i < part.keys.size(); ++i) {
    if (absl::EqualsIgnoreCase(part.keys[i].text, "NAME"))
      return &part.items[i];
  }
  return nullptr;
}

// Sets each attribute of a hash, but for `special` keys, which read themselves.
template <typename Schema>
absl::Status ReadAttributes(const Value& hash, Schema& schema,
                            absl::Span<const Option> special) {
  for (size_t i = 0; i < hash.keys.size(); ++i) {
    const Value& key = hash.keys[i];
    if (const Option* option = FindOption(special, key.text)) {
      STOA_RETURN_IF_ERROR(option->read(hash.items[i]));
      continue;
    }
    std::string text;
    STOA_RETURN_IF_ERROR(Read(hash.items[i], text));
    STOA_RETURN_IF_ERROR(At(key.offset, schema.Set(key.text, text)));
  }
  return absl::OkStatus();
}

// A family's name, a family's hash with NAME in it, or the table's own hash.
absl::Status ReadTablePart(const Value& part, TableSchema& schema,
                           std::vector<std::string>& split_keys) {
  const Value* name = FamilyName(part);
  if (name == nullptr) {
    return ReadAttributes(part, schema, {{"SPLITS", Into(split_keys)}});
  }
  FamilySchema& family = schema.families.emplace_back();
  STOA_RETURN_IF_ERROR(Read(*name, family.name));
  return ReadAttributes(part, family, {{"NAME", Into(family.name)}});
}

absl::Status Create(const Invocation& call) {
  TableSchema schema;
  std::vector<std::string> split_keys;
  STOA_RETURN_IF_ERROR(ReadArguments(call.arguments, schema.name));
  for (const Value& part : call.arguments.subspan(1)) {
    STOA_RETURN_IF_ERROR(ReadTablePart(part, schema, split_keys));
  }
  STOA_RETURN_IF_ERROR(
      call.database.admin().CreateTable(schema, std::move(split_keys)));
  return apps::Print(absl::StrCat("Created table ", schema.name, "\n"));
}

// Collects a table's attributes for the master to judge.
struct AttributeList {
  absl::Status Set(const std::string& name, const std::string& value) {
    attributes[name] = value;
    return absl::OkStatus();
  }
  Attributes& attributes;
};

// As ReadTablePart. A family that exists keeps the settings that are left out.
absl::Status ReadChange(const Value& part, const TableSchema& current,
                        TableChange& change) {
  const Value* name = FamilyName(part);
  if (name == nullptr) {
    AttributeList list{change.attributes};
    return ReadAttributes(part, list, {{"delete", Into(change.drop_families)}});
  }
  FamilySchema family;
  STOA_RETURN_IF_ERROR(Read(*name, family.name));
  const FamilySchema* existing = current.FindFamily(family.name);
  if (existing != nullptr) family = *existing;
  bool drop = false;
  const auto read_method = [&drop](const Value& method) {
    drop = absl::EqualsIgnoreCase(method.text, "delete");
    return drop ? absl::OkStatus()
                : ErrorAt(method.offset, "expected 'delete'");
  };
  STOA_RETURN_IF_ERROR(ReadAttributes(
      part, family, {{"NAME", Into(family.name)}, {"METHOD", read_method}}));
  if (drop) {
    change.drop_families.push_back(family.name);
  } else if (existing != nullptr) {
    change.replace_families.push_back(family);
  } else {
    change.add_families.push_back(family);
  }
  return absl::OkStatus();
}

absl::Status Alter(const Invocation& call) {
  Admin& admin = call.database.admin();
  std::string name;
  STOA_RETURN_IF_ERROR(ReadArguments(call.arguments, name));
  STOA_ASSIGN_OR_RETURN(const TableStatus table, admin.DescribeTable(name));
  TableChange change;
  for (const Value& part : call.arguments.subspan(1)) {
    STOA_RETURN_IF_ERROR(ReadChange(part, table.schema, change));
  }
  return admin.AlterTable(name, change);
}

absl::Status PrintNames(absl::string_view title,
                        const absl::StatusOr<std::vector<std::string>>& names) {
  STOA_RETURN_IF_ERROR(names.status());
  std::string text = absl::StrCat(title, "\n");
  for (const std::string& name : *names) absl::StrAppend(&text, name, "\n");
  STOA_RETURN_IF_ERROR(apps::Print(text));
  return Layout::Footer(std::ssize(*names));
}

absl::Status ListTables(const Invocation& call) {
  return PrintNames("TABLE", call.database.admin().ListTables());
}

absl::Status ListNamespaces(const Invocation& call) {
  return PrintNames("NAMESPACE", call.database.admin().ListNamespaces());
}

// Each pair after a comma, as `create` reads them.
std::string PairsText(const Attributes& attributes) {
  std::string text;
  for (const auto& [name, value] : attributes) {
    const char* quote = absl::StrContains(name, '.') ? "'" : "";
    absl::StrAppend(&text, ", ", quote, name, quote, " => '", value, "'");
  }
  return text;
}

absl::Status Describe(Admin& admin, const std::string& name) {
  STOA_ASSIGN_OR_RETURN(const TableStatus table, admin.DescribeTable(name));
  const TableSchema& schema = table.schema;
  std::string text = absl::StrFormat(
      "Table %s is %s\n%s, {TABLE_ATTRIBUTES => {%s}}\n"
      "COLUMN FAMILIES DESCRIPTION\n",
      schema.name, table.enabled ? "ENABLED" : "DISABLED", schema.name,
      PairsText(schema.ToAttributes()).substr(2));
  for (const FamilySchema& family : schema.families) {
    absl::StrAppend(&text, "{NAME => '", family.name, "'",
                    PairsText(family.ToAttributes()), "}\n\n");
  }
  STOA_RETURN_IF_ERROR(apps::Print(text));
  return Layout::Footer(std::ssize(schema.families));
}

absl::Status Exists(Admin& admin, const std::string& name) {
  const absl::Status status = admin.DescribeTable(name).status();
  if (!absl::IsNotFound(status)) STOA_RETURN_IF_ERROR(status);
  return apps::Print(absl::StrCat("Table ", Printable(name), " does ",
                                  status.ok() ? "" : "not ", "exist\n"));
}

// The library would drop it as it is, but those who know HBase count on the
// second step.
absl::Status Drop(Admin& admin, const std::string& table) {
  STOA_ASSIGN_OR_RETURN(const TableStatus status, admin.DescribeTable(table));
  if (status.enabled) {
    return absl::FailedPreconditionError(
        absl::StrCat("table ", table, " is enabled; disable it first"));
  }
  return admin.DropTable(table);
}

template <Compaction kKind>
absl::Status Compact(Admin& admin, const std::string& table) {
  return admin.Compact(table, kKind);
}

// A command whose one argument names a table or a namespace. `kRun` is a method
// of Admin, or a function that takes one first.
template <auto kRun>
absl::Status OnName(const Invocation& call) {
  std::string name;
  STOA_RETURN_IF_ERROR(ReadArguments(call.arguments, name));
  return At(call.arguments[0].offset,
            std::invoke(kRun, call.database.admin(), name));
}

constexpr Command kCommands[] = {
    {"create", Create, 2, kMany, "Creates a table with its families.",
     "create 't', 'f1', 'f2'\n"
     "create 't', {NAME => 'f', VERSIONS => 3, TTL => 86400}\n"
     "create 't', 'f', SPLITS => ['g', 'p'], DURABILITY => 'SYNC_WAL'",
     /*creates=*/true},
    {"alter", Alter, 2, kMany,
     "Adds, changes or drops families of a table that stays online.",
     "alter 't', {NAME => 'f', VERSIONS => 5}, 'new_family'\n"
     "alter 't', {NAME => 'f', METHOD => 'delete'}\n"
     "alter 't', DURABILITY => 'SYNC_WAL'"},
    {"list", ListTables, 0, 0, "Lists the tables.", "list"},
    {"exists", OnName<Exists>, 1, 1, "Says whether a table exists.",
     "exists 't'"},
    {"describe", OnName<Describe>, 1, 1,
     "Shows the settings of a table and its families.", "describe 't'"},
    {"disable", OnName<&Admin::DisableTable>, 1, 1,
     "Makes a table refuse reads and writes.", "disable 't'"},
    {"enable", OnName<&Admin::EnableTable>, 1, 1,
     "Brings a disabled table back.", "enable 't'"},
    {"drop", OnName<Drop>, 1, 1, "Removes a disabled table with its data.",
     "drop 't'"},
    {"truncate", OnName<&Admin::TruncateTable>, 1, 1,
     "Removes every row of a table, and keeps its split keys.", "truncate 't'"},
    {"flush", OnName<&Admin::Flush>, 1, 1,
     "Writes what a table holds in memory to store files.", "flush 't'"},
    {"compact", OnName<Compact<Compaction::kMinor>>, 1, 1,
     "Merges the small files of a table, and waits for that.", "compact 't'"},
    {"major_compact", OnName<Compact<Compaction::kMajor>>, 1, 1,
     "Rewrites a table into one file a family, and waits for that.",
     "major_compact 't'"},
    {"create_namespace", OnName<&Admin::CreateNamespace>, 1, 1,
     "Creates a namespace, for tables named 'namespace:table'.",
     "create_namespace 'ns'", /*creates=*/true},
    {"drop_namespace", OnName<&Admin::DropNamespace>, 1, 1,
     "Removes an empty namespace.", "drop_namespace 'ns'"},
    {"list_namespace", ListNamespaces, 0, 0, "Lists the namespaces.",
     "list_namespace"},
};

}  // namespace

absl::Span<const Command> TableCommands() { return kCommands; }

}  // namespace stoa::shell
