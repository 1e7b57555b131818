#include "apps/program.h"

#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <map>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "apps/output.h"
#include "stoa/database.h"
#include "stoa/log.h"

namespace stoa::apps {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;

// Otherwise a data file could take the place of a closed standard output, and
// be printed into.
void OccupyClosedStandardStreams() {
  int fd = 0;
  do {
    fd = open("/dev/null", O_RDONLY);
  } while (fd >= 0 && fd <= STDERR_FILENO);
  close(fd);
}

// The innermost command that the arguments named.
const CLI::App& Chosen(const CLI::App& app) {
  const std::vector<CLI::App*> below = app.get_subcommands();
  return below.empty() ? app : Chosen(*below.front());
}

std::string FullName(const CLI::App& app) {
  const CLI::App* parent = app.get_parent();
  return (parent == nullptr ? "" : FullName(*parent) + " ") + app.get_name();
}

// CLI11 reports what is missing first, but a mistyped word is the usual cause.
std::string UsageProblem(const CLI::App& app, const CLI::ParseError& error,
                         const std::string& noun) {
  const std::vector<std::string> unknown = app.remaining(/*recurse=*/true);
  if (unknown.empty() || unknown.front() == "--") return error.what();
  const std::string& word = unknown.front();
  std::vector<std::string> names;
  for (const CLI::App* command : Chosen(app).get_subcommands(nullptr)) {
    names.push_back(command->get_name());
  }
  if (names.empty() || word.starts_with('-')) {
    return absl::StrFormat("unexpected argument '%s'", word);
  }
  return absl::StrFormat("there is no %s '%s'; choose from %s", noun, word,
                         absl::StrJoin(names, ", "));
}

void PrintError(const CLI::App& app, absl::string_view message) {
  std::cerr << absl::StrCat(app.get_name(), ": ",
                            absl::StrReplaceAll(message, {{"\n", " "}}), "\n");
}

}  // namespace

struct Command::State {
  State(const std::string& name, const std::string& help) : app(help, name) {}

  CLI::App app;
  LogLevel log_level = LogLevel::kWarning;
  std::map<const CLI::App*, std::function<absl::Status()>> actions;
  std::map<const CLI::App*, std::string> nouns;
  std::vector<std::shared_ptr<void>> kept;
};

OptionRules& OptionRules::Required() {
  option_->required()->default_str("");
  return *this;
}

OptionRules& OptionRules::ValueName(const std::string& name) {
  option_->type_name(name);
  return *this;
}

OptionRules& OptionRules::Range(double min, double max) {
  option_->check([min, max](const std::string& text) -> std::string {
    double number = 0;
    if (absl::SimpleAtod(text, &number) && min <= number && number <= max) {
      return "";
    }
    return absl::StrFormat("expected a number from %.15g to %.15g, not '%s'",
                           min, max, text);
  });
  return *this;
}

OptionRules& OptionRules::Excludes(const OptionRules& other) {
  option_->excludes(other.option_);
  return *this;
}

Command Command::AddCommand(const std::string& name, const std::string& help) {
  app_->require_subcommand(1);
  Command command(state_, app_->add_subcommand(name, help));
  command.app_->require_subcommand(0, 0);
  command.AddCommonOptions();
  return command;
}

void Command::CallCommands(std::string noun) {
  state_->nouns[app_] = std::move(noun);
}

OptionRules Command::Flag(const std::string& name, bool& target,
                          const std::string& help) {
  return OptionRules(app_->add_flag(name, target, help));
}

void Command::OnRun(std::function<absl::Status()> action) {
  state_->actions[app_] = std::move(action);
}

void Command::AddCommonOptions() {
  app_->set_version_flag("--version",
                         absl::StrCat(state_->app.get_name(), " ", Version()),
                         "Print the version and exit");
  Choice("--log-level", state_->log_level,
         {{"debug", LogLevel::kDebug},
          {"info", LogLevel::kInfo},
          {"warning", LogLevel::kWarning},
          {"error", LogLevel::kError}},
         "What to log on standard error");
}

void Command::Keep(std::shared_ptr<void> object) {
  state_->kept.push_back(std::move(object));
}

OptionRules Command::Declare(
    const std::string& name, const std::string& help,
    const std::string& default_text, Count count,
    std::function<absl::Status(absl::string_view)> set) {
  const auto set_all = [name, set = std::move(set)](const CLI::results_t& all) {
    for (const std::string& text : all) {
      if (const absl::Status status = set(text); !status.ok()) {
        throw CLI::ValidationError(
            name, absl::StrCat(status.message(), ", not '", text, "'"));
      }
    }
    return true;
  };
  CLI::Option* option = app_->add_option(name, set_all, help);
  option->default_str(default_text);
  if (!option->get_positional()) option->type_name("VALUE");
  if (count == Count::kMany) {
    option->take_all();
    // Not allow_extra_args, which splits an argument such as "[a,b]".
    constexpr int kAny = CLI::detail::expected_max_vector_size;
    if (option->get_positional()) option->expected(kAny, kAny);
  }
  return OptionRules(option);
}

Program::Program(const std::string& name, const std::string& help)
    : Program(std::make_unique<State>(name, help)) {}

Program::Program(std::unique_ptr<State> state)
    : Command(state.get(), &state->app), owned_state_(std::move(state)) {
  AddCommonOptions();
}

Program::~Program() = default;

int Program::Run(int argc, const char* const* argv) {
  OccupyClosedStandardStreams();
  CLI::App& app = owned_state_->app;
  absl::Status status;
  try {
    app.parse(argc, argv);
    SetLogLevel(owned_state_->log_level);
    status = owned_state_->actions.at(&Chosen(app))();
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    const std::string& noun =
        owned_state_->nouns.try_emplace(&Chosen(app), "command").first->second;
    PrintError(app, absl::StrFormat("%s; see '%s --help'",
                                    UsageProblem(app, error, noun),
                                    FullName(Chosen(app))));
    return kExitUsage;
  }
  status.Update(FlushOutput());
  if (status.ok()) return 0;
  PrintError(app, status.message());
  return kExitFailure;
}

}  // namespace stoa::apps
