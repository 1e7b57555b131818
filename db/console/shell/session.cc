#include "db/console/shell/session.h"

#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "apps/output.h"
#include "db/console/shell/commands.h"
#include "stoa/status.h"

namespace stoa::shell {
namespace {

std::vector<Command> AllCommands() {
  std::vector<Command> commands;
  for (const absl::Span<const Command> group :
       {TableCommands(), RowCommands(), RegionCommands()}) {
    commands.insert(commands.end(), group.begin(), group.end());
  }
  return commands;
}

absl::StatusOr<Command> Find(absl::string_view name, size_t offset) {
  for (const Command& command : AllCommands()) {
    if (absl::EqualsIgnoreCase(command.name, name)) return command;
  }
  return ErrorAt(offset, absl::StrCat("unknown command '", Printable(name),
                                      "'; `help` lists the commands"));
}

absl::Status Help(absl::Span<const Value> arguments) {
  if (!arguments.empty()) {
    STOA_ASSIGN_OR_RETURN(const Command command,
                          Find(arguments[0].text, arguments[0].offset));
    return apps::Print(absl::StrCat(
        command.summary, "\n  ",
        absl::StrReplaceAll(command.examples, {{"\n", "\n  "}}), "\n"));
  }
  std::string text;
  for (const Command& command : AllCommands()) {
    absl::StrAppendFormat(&text, "  %-17s %s\n", command.name, command.summary);
  }
  return apps::Print(
      text +
      "\nhelp 'scan' shows examples of a command, and exit leaves the shell.\n"
      "Write any byte as \\xNN within double quotes.\n");
}

absl::Status CheckArgumentCount(const Command& command,
                                const Statement& statement) {
  const size_t count = statement.arguments.size();
  const bool few = count < command.least_arguments;
  if (!few && count <= command.most_arguments) return absl::OkStatus();
  return ErrorAt(
      few ? statement.offset
          : statement.arguments[command.most_arguments].offset,
      absl::StrCat("too ", few ? "few" : "many", " arguments; for example: ",
                   command.examples.substr(0, command.examples.find('\n'))));
}

}  // namespace

absl::Status Session::Open(bool create) {
  if (database_) return absl::OkStatus();
  OpenOptions options = db_.open;
  options.create = create;
  options.share = share_;
  STOA_ASSIGN_OR_RETURN(database_, stoa::Open(db_.address, options));
  return absl::OkStatus();
}

absl::Status Session::Run(const Statement& statement) {
  if (statement.command == "help") return Help(statement.arguments);
  if (statement.command == "exit" || statement.command == "quit") {
    ended_ = true;
    return absl::OkStatus();
  }
  STOA_ASSIGN_OR_RETURN(const Command command,
                        Find(statement.command, statement.offset));
  STOA_RETURN_IF_ERROR(CheckArgumentCount(command, statement));
  STOA_RETURN_IF_ERROR(Open(command.creates));
  return command.run({*database_, statement.arguments, layout_});
}

}  // namespace stoa::shell
