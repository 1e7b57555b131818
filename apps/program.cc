#include "apps/program.h"

#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <list>
#include <map>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "apps/internal/config_file.h"
#include "apps/internal/process_tuning.h"
#include "apps/internal/settings.h"
#include "apps/output.h"
#include "stoa/database.h"
#include "stoa/log.h"

namespace stoa::apps {

struct OptionState {
  bool given() const { return secret_given || option->count() > 0; }

  CLI::App* command;
  CLI::Option* option;
  std::string name;  // Its long one; empty if it has none.
  bool repeats = false;
  bool required = false;
  bool command_line_only = false;
  bool* flag = nullptr;
  // With a secret, `option` is the one that names its file.
  std::string* secret = nullptr;
  std::string secret_name;
  bool secret_given = false;
};

namespace {

using Options = std::list<OptionState>;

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

CommandPath PathOf(const CLI::App& app) {
  if (app.get_parent() == nullptr) return {};
  CommandPath path = PathOf(*app.get_parent());
  path.push_back(app.get_name());
  return path;
}

OptionState& Register(Options& options, CLI::App* command,
                      CLI::Option* option) {
  const std::vector<std::string>& names = option->get_lnames();
  return options.emplace_back(
      OptionState{.command = command,
                  .option = option,
                  .name = names.empty() ? "" : names.front()});
}

std::string UnknownOptionProblem(const CLI::App& app, const Options& options,
                                 const std::string& word) {
  // What follows may be a secret.
  const std::string flag = word.substr(0, word.find('='));
  std::vector<std::string> names;
  for (const OptionState& state : options) {
    if (state.command != &Chosen(app) || state.name.empty()) continue;
    if (state.secret != nullptr && flag == "--" + state.secret_name) {
      return absl::StrFormat(
          "%s would show in the list of processes; use --%s or the variable %s",
          flag, state.name, VariableName(app.get_name(), state.secret_name));
    }
    names.push_back("--" + state.name);
  }
  return absl::StrFormat("unexpected argument '%s'; see '%s --help'%s", flag,
                         FullName(Chosen(app)), Suggestion(flag, names));
}

// CLI11 reports what is missing first, but a mistyped word is the usual cause.
std::string UsageProblem(const CLI::App& app, const Options& options,
                         const CLI::ParseError& error,
                         const std::string& noun) {
  const std::string hint = "; see '" + FullName(Chosen(app)) + " --help'";
  const std::vector<std::string> unknown = app.remaining(/*recurse=*/true);
  if (unknown.empty() || unknown.front() == "--") return error.what() + hint;
  const std::string& word = unknown.front();
  if (word.starts_with('-')) return UnknownOptionProblem(app, options, word);
  std::vector<std::string> names;
  for (const CLI::App* command : Chosen(app).get_subcommands(nullptr)) {
    names.push_back(command->get_name());
  }
  if (names.empty()) {
    return absl::StrFormat("unexpected argument '%s'%s", word, hint);
  }
  return absl::StrFormat("there is no %s '%s'; choose from %s%s", noun, word,
                         absl::StrJoin(names, ", "), hint);
}

// Gives the option the value that `layer` has for it, if it has one.
absl::Status Apply(const SettingLayer& layer, OptionState& state) {
  const auto found = layer.find(state.name);
  if (const auto secret = layer.find(state.secret_name);
      secret != layer.end()) {
    if (found != layer.end()) {
      return absl::InvalidArgumentError(absl::StrCat(
          secret->second.where, " conflicts with ", found->second.where));
    }
    *state.secret = secret->second.values.front();
    state.secret_given = true;
  }
  if (found == layer.end()) return absl::OkStatus();
  const GivenSetting& given = found->second;
  if (given.values.empty()) return absl::OkStatus();
  try {
    state.option->add_result(given.values)->run_callback();
  } catch (const CLI::ParseError& error) {
    const absl::string_view problem = error.what();
    return absl::InvalidArgumentError(
        absl::StrCat(given.where, ": ",
                     absl::StripPrefix(problem, "--" + state.name + ": ")));
  }
  return absl::OkStatus();
}

// Whether `stronger`, which has a value, leaves no room for one of `weaker`.
bool Overrides(const OptionState& stronger, const OptionState& weaker) {
  if (stronger.name == weaker.name) return true;
  return (stronger.flag == nullptr || *stronger.flag) &&
         stronger.option->get_excludes().contains(weaker.option);
}

absl::Status ApplyLayer(const SettingLayer& layer,
                        const std::vector<OptionState*>& options) {
  std::vector<OptionState*> open = options;
  for (const OptionState* stronger : options) {
    if (!stronger->given()) continue;
    std::erase_if(open,
                  [&](auto* state) { return Overrides(*stronger, *state); });
  }
  for (OptionState* state : open) {
    if (!state->command_line_only) STOA_RETURN_IF_ERROR(Apply(layer, *state));
  }
  for (const OptionState* a : open) {
    for (const OptionState* b : open) {
      if (a->name != b->name && a->given() && b->given() && Overrides(*a, *b) &&
          Overrides(*b, *a)) {
        return absl::InvalidArgumentError(absl::StrCat(
            "the settings ", a->name, " and ", b->name, " exclude each other"));
      }
    }
  }
  return absl::OkStatus();
}

// Fills in what the arguments left open.
absl::Status ApplySettings(const CLI::App& app, Options& options,
                           const std::string& config_path) {
  std::vector<DeclaredSetting> declared;
  std::vector<OptionState*> active;
  for (OptionState& state : options) {
    if (state.name.empty()) continue;
    declared.push_back({PathOf(*state.command), state.name, state.repeats,
                        state.command_line_only});
    if (state.secret != nullptr) {
      declared.push_back({PathOf(*state.command), state.secret_name});
    }
    state.secret_given = false;
    if (state.command->parsed()) active.push_back(&state);
  }
  STOA_ASSIGN_OR_RETURN(
      const std::vector<SettingLayer> layers,
      ReadSettings(app.get_name(), declared, PathOf(Chosen(app)), config_path));
  for (const SettingLayer& layer : layers) {
    STOA_RETURN_IF_ERROR(ApplyLayer(layer, active));
  }
  for (const OptionState* state : active) {
    if (state->required && !state->given()) {
      throw CLI::RequiredError("--" + state->name);
    }
  }
  return absl::OkStatus();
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
  std::string config_path;
  Options options;
  std::map<const CLI::App*, std::function<absl::Status()>> actions;
  std::map<const CLI::App*, std::string> nouns;
  std::vector<std::shared_ptr<void>> kept;
};

OptionRules& OptionRules::Required() {
  state_->option->default_str("");
  state_->required = true;
  // For the others, CLI11 would not wait for the environment and the file.
  if (state_->name.empty()) state_->option->required();
  return *this;
}

OptionRules& OptionRules::ValueName(const std::string& name) {
  state_->option->type_name(name);
  return *this;
}

OptionRules& OptionRules::Range(double min, double max) {
  state_->option->check([min, max](const std::string& text) -> std::string {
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
  state_->option->excludes(other.state_->option);
  return *this;
}

OptionRules& OptionRules::CommandLineOnly() {
  state_->command_line_only = true;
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
  const auto set = [name, &target](const CLI::results_t& all) {
    const std::string word = absl::AsciiStrToLower(all.back());
    if (word == "on" || word == "off") {
      target = word == "on";
    } else if (!absl::SimpleAtob(word, &target)) {
      throw CLI::ValidationError(
          name, "expected true or false, not '" + all.back() + "'");
    }
    return true;
  };
  CLI::Option* option = app_->add_option(name, set, help)->expected(0);
  OptionState& state = Register(state_->options, app_, option->take_last());
  state.flag = &target;
  return OptionRules(&state);
}

OptionRules Command::Secret(const std::string& name, std::string& target,
                            const std::string& help) {
  // Its error leaves out the path, which may be the secret itself, misplaced.
  const auto read = [&target, name](absl::string_view path) {
    const absl::StatusOr<std::string> text = ReadSmallText(std::string(path));
    if (text.ok()) target = text->substr(0, text->find_last_not_of('\n') + 1);
    if (text.ok() && !target.empty()) return absl::OkStatus();
    const absl::string_view why = text.status().message();
    throw CLI::ValidationError(
        name + "-file",
        absl::StrCat(text.ok() ? "the file is empty"
                               : absl::StrCat("cannot read the file",
                                              why.substr(why.rfind(": "))),
                     "; expected the path of a file that holds the secret"));
  };
  const std::string secret_name(absl::StripPrefix(name, "--"));
  const std::string variable =
      VariableName(state_->app.get_name(), secret_name);
  OptionRules rules =
      Declare(name + "-file", absl::StrCat(help, " (or set ", variable, ")"),
              "", Count::kOne, read);
  rules.state_->secret = &target;
  rules.state_->secret_name = secret_name;
  return rules.ValueName("FILE");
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
  Option("--config", state_->config_path, "Read further options from this file")
      .ValueName("FILE");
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
  OptionState& state = Register(state_->options, app_, option);
  state.repeats = count == Count::kMany;
  return OptionRules(&state);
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
  TuneProcess();
  CLI::App& app = owned_state_->app;
  absl::Status status;
  try {
    app.parse(argc, argv);
    status =
        ApplySettings(app, owned_state_->options, owned_state_->config_path);
    if (!status.ok()) {
      PrintError(app, status.message());
      return kExitUsage;
    }
    SetLogLevel(owned_state_->log_level);
    status = owned_state_->actions.at(&Chosen(app))();
  } catch (const CLI::Success& help_or_version) {
    for (const OptionState& state : owned_state_->options) {
      state.option->required(state.required);
    }
    app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    const std::string& noun =
        owned_state_->nouns.try_emplace(&Chosen(app), "command").first->second;
    PrintError(app, UsageProblem(app, owned_state_->options, error, noun));
    return kExitUsage;
  }
  status.Update(FlushOutput());
  if (status.ok()) return 0;
  PrintError(app, status.message());
  return kExitFailure;
}

}  // namespace stoa::apps
