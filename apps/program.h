#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "apps/values.h"
#include "stoa/status.h"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own name.
class App;
}  // namespace CLI

// The command line of a program:
//
//   int main(int argc, char** argv) {
//     apps::Program program("shop", "Keeps orders.");
//     apps::Command list = program.AddCommand("list", "Prints orders.");
//     auto& options = list.Own<ListOptions>();
//     options.db.AddTo(list);
//     list.Option("--limit", options.limit, "At most this many").Range(1, 999);
//     list.Flag("--open", options.open, "Only those not yet shipped");
//     list.Option("CUSTOMER", options.customers, "Whose orders").Required();
//     list.OnRun([&options] { return List(options); });
//     return program.Run(argc, argv);
//   }
//
// An option such as --limit that is not among the arguments comes from the
// variable SHOP_LIMIT, or else from `limit` in the file that --config names.
namespace stoa::apps {

struct OptionState;

// Further rules for an option that was just declared.
class OptionRules {
 public:
  OptionRules& Required();
  // What --help calls the value, such as "ADDR".
  OptionRules& ValueName(const std::string& name);
  // For numbers. Both ends are allowed.
  OptionRules& Range(double min, double max);
  // The two may not be given together.
  OptionRules& Excludes(const OptionRules& other);
  // Neither the environment nor a config file can set it. For such as --yes.
  OptionRules& CommandLineOnly();

 private:
  friend class Command;
  explicit OptionRules(OptionState* state) : state_(state) {}

  OptionState* state_;
};

// A cheap handle to one command, valid as long as its Program. Each `target`
// must last as long too; what it holds beforehand is the default.
class Command {
 public:
  // A command that has commands of its own requires one of them.
  Command AddCommand(const std::string& name, const std::string& help);
  // What an error calls the commands below this one, if not "command".
  void CallCommands(std::string noun);

  // A new T that lasts as long as the Program, for the targets of options.
  template <typename T>
  T& Own() {
    auto object = std::make_shared<T>();
    Keep(object);
    return *object;
  }

  // `name` is "--name", "-n,--name", or "NAME" for a positional argument. T is
  // a type of apps/values.h, an optional of one, or a vector of one, which
  // takes every repetition of an option or all the remaining arguments.
  template <typename T>
  OptionRules Option(const std::string& name, T& target,
                     const std::string& help) {
    return Declare(
        name, help, DefaultText(target), Count::kOne,
        [&target](absl::string_view text) { return ParseValue(text, target); });
  }
  template <typename T>
  OptionRules Option(const std::string& name, std::optional<T>& target,
                     const std::string& help) {
    return Declare(name, help, "", Count::kOne,
                   [&target](absl::string_view text) {
                     return ParseValue(text, target.emplace());
                   });
  }
  template <typename T>
  OptionRules Option(const std::string& name, std::vector<T>& target,
                     const std::string& help) {
    return Declare(name, help, "", Count::kMany,
                   [&target](absl::string_view text) {
                     return ParseValue(text, target.emplace_back());
                   });
  }

  // An option or positional argument that takes one of a few words.
  template <typename T>
  OptionRules Choice(const std::string& name, T& target,
                     std::vector<std::pair<std::string, T>> choices,
                     const std::string& help) {
    std::vector<std::string> words;
    std::string default_word;
    for (const auto& [word, value] : choices) {
      words.push_back(word);
      if (value == target) default_word = word;
    }
    const auto choose = [&target, choices, words](absl::string_view text) {
      for (const auto& [word, value] : choices) {
        if (!absl::EqualsIgnoreCase(word, text)) continue;
        target = value;
        return absl::OkStatus();
      }
      return absl::InvalidArgumentError("expected one of " +
                                        absl::StrJoin(words, ", "));
    };
    return Declare(name, help, default_word, Count::kOne, choose)
        .ValueName(absl::StrJoin(words, "|"));
  }

  // An option without a value, which sets `target` to true.
  OptionRules Flag(const std::string& name, bool& target,
                   const std::string& help);

  // A password or a key, which must not show in a list of processes. For
  // "--password" it comes from --password-file FILE, PROGRAM_PASSWORD or the
  // config file's `password`, and no message repeats it.
  OptionRules Secret(const std::string& name, std::string& target,
                     const std::string& help);

  // What the command does, once its options are read.
  void OnRun(std::function<absl::Status()> action);

 protected:
  struct State;
  Command(State* state, CLI::App* app) : state_(state), app_(app) {}

  // Adds the options that every command takes.
  void AddCommonOptions();

 private:
  enum class Count : uint8_t { kOne, kMany };

  void Keep(std::shared_ptr<void> object);
  OptionRules Declare(const std::string& name, const std::string& help,
                      const std::string& default_text, Count count,
                      std::function<absl::Status(absl::string_view)> set);

  State* state_;
  CLI::App* app_;
};

// The top command. It and all below it take --help, --version, --log-level and
// --config.
class Program : public Command {
 public:
  Program(const std::string& name, const std::string& help);
  ~Program();
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  // Reads the arguments, runs the command that they name and returns the exit
  // code: 0; 1 if the command failed or standard output could not be written;
  // 2 if the arguments or settings are wrong. A failure is one line on standard
  // error.
  int Run(int argc, const char* const* argv);

 private:
  explicit Program(std::unique_ptr<State> state);

  std::unique_ptr<State> owned_state_;
};

}  // namespace stoa::apps
