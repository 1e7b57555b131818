#include "db/console/shell/shell.h"

#include <editline/readline.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <cstdlib>
#include <deque>
#include <fstream>
#include <functional>
#include <iostream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "apps/database.h"
#include "apps/output.h"
#include "db/base/clock.h"
#include "db/console/shell/session.h"

namespace stoa::shell {
namespace {

constexpr size_t kTerminalLeftWidth = 24;

struct ShellOptions {
  apps::DatabaseOptions db;
  std::optional<std::string> file;
};

// Returns the next line, or nullopt at the end of the input.
using LineSource =
    std::function<std::optional<std::string>(const char* prompt)>;

// One line, or several if a statement goes on.
struct Entry {
  std::string source;
  absl::StatusOr<std::vector<Statement>> statements;
};

// Spares a long list the parsing of all its lines after each one.
bool SurelyGoesOn(absl::string_view line) {
  return absl::EndsWith(line, ",") && !absl::StrContains(line, '#');
}

std::optional<Entry> ReadEntry(const LineSource& next_line) {
  std::optional<std::string> line = next_line("stoa> ");
  if (!line) return std::nullopt;
  Entry entry{*line, Parse(*line)};
  while (absl::IsOutOfRange(entry.statements.status()) &&
         (line = next_line("    > "))) {
    absl::StrAppend(&entry.source, "\n", *line);
    if (!SurelyGoesOn(*line)) entry.statements = Parse(entry.source);
  }
  if (!line) entry.statements = Parse(entry.source);
  return entry;
}

// An error always has an offset.
absl::Status Run(const Entry& entry, Session& session) {
  STOA_RETURN_IF_ERROR(entry.statements.status());
  for (const Statement& statement : *entry.statements) {
    absl::Status status = session.Run(statement);
    status.Update(apps::FlushOutput());
    if (!status.ok()) {
      return At(OffsetOf(status).value_or(statement.offset), status);
    }
    if (session.ended()) break;
  }
  return absl::OkStatus();
}

struct Position {
  int64_t line = 0;  // Both count from 0.
  size_t column = 0;
  std::string picture;  // The line, or a part of it, above a caret.
};

bool StartsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

Position PositionOf(const absl::Status& error, absl::string_view source) {
  constexpr size_t kShownBytes = 100;  // On each side.
  const size_t offset = OffsetOf(error).value_or(0);
  absl::string_view before = source.substr(0, offset);
  Position position{.line = std::ranges::count(before, '\n')};
  before.remove_prefix(before.rfind('\n') + 1);
  position.column = std::ranges::count_if(before, StartsCharacter);

  before.remove_prefix(before.size() - std::min(before.size(), kShownBytes));
  const absl::string_view after = source.substr(offset, kShownBytes);
  std::string shown = absl::StrCat(before, after.substr(0, after.find('\n')));
  std::ranges::replace_if(shown, absl::ascii_iscntrl, ' ');
  position.picture = absl::StrCat(
      "  ", shown, "\n  ",
      std::string(std::ranges::count_if(before, StartsCharacter), ' '), "^\n");
  return position;
}

// A folder with no database in it is no error yet: `create` makes one.
absl::Status OpenIfPresent(Session& session) {
  const absl::Status status = session.Open(/*create=*/false);
  return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

// A line ends with LF, CR LF or CR.
class ScriptLines {
 public:
  explicit ScriptLines(std::istream& input) : input_(input) {}

  std::optional<std::string> Next() {
    if (ahead_.empty()) {
      std::string text;
      if (!std::getline(input_, text)) return std::nullopt;
      if (count_ == 0 && text.starts_with("\uFEFF")) text.erase(0, 3);
      ahead_ = absl::StrSplit(absl::StripSuffix(text, "\r"), '\r');
    }
    std::string line = std::move(ahead_.front());
    ahead_.pop_front();
    ++count_;
    return line;
  }
  int64_t count() const { return count_; }

 private:
  std::istream& input_;
  std::deque<std::string> ahead_;
  int64_t count_ = 0;
};

absl::Status RunScript(const apps::DatabaseOptions& db, std::istream& input,
                       absl::string_view name) {
  Session session(db, /*share=*/false, Layout(0));
  STOA_RETURN_IF_ERROR(OpenIfPresent(session));
  ScriptLines lines(input);
  while (!session.ended()) {
    const int64_t first_line = lines.count() + 1;
    const std::optional<Entry> entry =
        ReadEntry([&](const char* /*prompt*/) { return lines.Next(); });
    if (input.bad()) {
      return absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", name));
    }
    if (!entry) break;
    if (const absl::Status status = Run(*entry, session); !status.ok()) {
      const Position position = PositionOf(status, entry->source);
      std::cerr << position.picture;
      return WithContext(
          status, absl::StrCat(name, ":", first_line + position.line, ":",
                               position.column + 1));
    }
  }
  return absl::OkStatus();
}

std::optional<std::string> ReadFromTerminal(const char* prompt) {
  char* const typed = readline(prompt);
  if (typed == nullptr) return std::nullopt;
  std::string line = typed;
  std::free(typed);
  if (!line.empty()) add_history(line.c_str());
  return line;
}

absl::Status RunOnTerminal(const apps::DatabaseOptions& db) {
  // In any other locale, libedit drops what is not ASCII.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  Session session(db, /*share=*/true, Layout(kTerminalLeftWidth));
  STOA_RETURN_IF_ERROR(OpenIfPresent(session));
  std::cout << "Stoa " << Version() << ". Type help for the commands.\n";
  while (!session.ended()) {
    const std::optional<Entry> entry = ReadEntry(ReadFromTerminal);
    if (!entry) return apps::Print("\n");
    const absl::Duration start = Uptime();
    if (const absl::Status status = Run(*entry, session); !status.ok()) {
      std::cerr << PositionOf(status, entry->source).picture
                << "ERROR: " << status.message() << "\n";
    } else if (!entry->statements->empty() && !session.ended()) {
      std::cout << absl::StrFormat("Took %.4f seconds\n",
                                   absl::ToDoubleSeconds(Uptime() - start));
    }
  }
  return absl::OkStatus();
}

absl::Status RunShell(const ShellOptions& options) {
  if (options.file) {
    std::ifstream file(*options.file);
    if (!file)
      return absl::ErrnoToStatus(errno, "cannot open " + *options.file);
    return RunScript(options.db, file, *options.file);
  }
  return isatty(STDIN_FILENO) != 0 ? RunOnTerminal(options.db)
                                   : RunScript(options.db, std::cin, "<stdin>");
}

}  // namespace

void AddShellCommand(apps::Command& program) {
  apps::Command shell =
      program.AddCommand("shell", "Runs commands in HBase shell syntax");
  auto& options = shell.Own<ShellOptions>();
  options.db.AddTo(shell);
  shell.Option("FILE", options.file,
               "A script, which stops at its first error (default: standard "
               "input)");
  shell.OnRun([&options] { return RunShell(options); });
}

}  // namespace stoa::shell
