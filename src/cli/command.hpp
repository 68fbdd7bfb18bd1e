// A command: the arguments that it declares, and the function that they go to.
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/range.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace octopir::cli {

/// The largest that a deck can hold.
inline constexpr u64 kLargestInteger = std::numeric_limits<std::int64_t>::max();

class Argument {
 public:
  explicit Argument(CLI::Option* option) : option_(option) {}
  Argument required() const;
  Argument needs(Argument other) const;
  Argument excludes(Argument other) const;

 private:
  CLI::Option* option_;
};

/// CLI11, behind a header that is quick to compile. A `name` with no dash is positional.
class Parser {
 public:
  explicit Parser(CLI::App& app) : app_(app) {}

  Argument flag(const std::string& name, bool& target, const std::string& help) const;

  /// Text or a path, exactly as typed.
  template <class Target>
  Argument text(const std::string& name, Target& target, const std::string& type,
                const std::string& help) const {
    return value(name, type, help, [&target](const std::string& given) { target = given; });
  }

  /// A decimal number within a range, as 1000 or 1e3. CLI11 reads 010 as 8, and -1 as 2^64 - 1.
  template <class Target>
  Argument number(const std::string& name, Target& target, Range allowed,
                  const std::string& help) const {
    return value(name, "N", help, [&target, name, allowed](const std::string& given) {
      target = number_in(name, given, allowed);
    });
  }

  /// A count of bytes, which may have a unit: 4096, 4KiB or "1.5 GB".
  template <class Target>
  Argument size(const std::string& name, Target& target, Range allowed,
                const std::string& help) const {
    return value(name, "SIZE", help, [&target, name, allowed](const std::string& given) {
      target = size_in(name, given, allowed);
    });
  }

  /// Any number of positional values, or an option that may be repeated.
  Argument texts(const std::string& name, std::vector<std::string>& target, const std::string& type,
                 const std::string& help) const;

  /// --set KEY=VALUE
  Argument overrides(std::vector<std::string>& target) const;

  /// A group of options, of which exactly one must be given.
  Parser one_of(const std::string& title) const;

 private:
  Argument value(const std::string& name, const std::string& type, const std::string& help,
                 const std::function<void(const std::string&)>& store) const;
  static u64 number_in(const std::string& name, const std::string& text, Range allowed);
  static u64 size_in(const std::string& name, const std::string& text, Range allowed);

  CLI::App& app_;
};

/// What to do once the whole command line is known to be right. It fails by throwing an Error,
/// unless it runs on ranks: then it has reported any failure when it returns.
using Action = std::function<Status()>;

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::function<Action(const Parser&)> declare;
};

/// A Command::declare whose `Arguments` are filled in by the parser, and then go to `function`.
template <class Arguments>
auto with_arguments(void (*declare)(const Parser&, Arguments&),
                    Status (*function)(const Arguments&)) {
  return [=](const Parser& parser) -> Action {
    const auto arguments = std::make_shared<Arguments>();
    declare(parser, *arguments);
    return [=] { return function(*arguments); };
  };
}

std::vector<Command> commands();

/// Every spelling of a command's options, such as -o and --output.
std::vector<std::string> options_of(const Command& command);

/// The action that a command line asks for. Bad usage is an Error.
Action parse(int argc, char** argv);

}  // namespace octopir::cli
