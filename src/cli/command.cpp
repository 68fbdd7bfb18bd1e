#include "cli/command.hpp"

#include <CLI/CLI.hpp>
#include <sstream>

#include "base/log.hpp"
#include "base/text.hpp"
#include "config/quantity.hpp"
#include "results/version.hpp"

namespace octopir::cli {
namespace {

[[noreturn]] void refuse_usage(const CLI::App& app, const CLI::ParseError& error) {
  if (const auto chosen = app.get_subcommands(); !chosen.empty()) {
    const std::vector<std::string> extra = app.remaining(true);
    fail(Status::bad_input, "{}; see octopir {} --help",
         extra.empty() ? error.what() : fmt::format("unexpected '{}'", extra.front()),
         chosen.front()->get_name());
  }
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  const std::vector<std::string> words = app.remaining();
  fail(Status::bad_input, "{}; choose {}, or see octopir --help",
       words.empty() ? "no command" : fmt::format("unknown command '{}'", words.front()),
       listed(names, "or"));
}

void add_option_names(const CLI::App& app, std::vector<std::string>& names) {
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_snames()) names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  for (const CLI::App* group : app.get_subcommands({})) add_option_names(*group, names);
}

}  // namespace

Argument Argument::required() const { return Argument(option_->required()); }
Argument Argument::needs(Argument other) const { return Argument(option_->needs(other.option_)); }
Argument Argument::excludes(Argument other) const {
  return Argument(option_->excludes(other.option_));
}

Argument Parser::flag(const std::string& name, bool& target, const std::string& help) const {
  return Argument(app_.add_flag(name, target, help));
}

Argument Parser::texts(const std::string& name, std::vector<std::string>& target,
                       const std::string& type, const std::string& help) const {
  CLI::Option* option = app_.add_option(name, target, help)->type_name(type);
  return Argument(name.starts_with('-') ? option->allow_extra_args(false) : option);
}

Argument Parser::overrides(std::vector<std::string>& target) const {
  return texts("--set", target, "KEY=VALUE",
               "Set a deck key, as in scheme.servers=3; may be repeated");
}

Parser Parser::one_of(const std::string& title) const {
  return Parser(*app_.add_option_group(title)->require_option(1));
}

Argument Parser::value(const std::string& name, const std::string& type, const std::string& help,
                       const std::function<void(const std::string&)>& store) const {
  return Argument(app_.add_option_function<std::string>(name, store, help)->type_name(type));
}

u64 Parser::number_in(const std::string& name, const std::string& text, Range allowed) {
  const auto number = parse_count(text);
  if (!number || !allowed.contains(*number)) {
    fail(Status::bad_input, "{} {}: out of range or not a number; give an integer from {} to {}",
         name, text, allowed.begin, allowed.end - 1);
  }
  return *number;
}

u64 Parser::size_in(const std::string& name, const std::string& text, Range allowed) {
  const auto size = parse_size(text);
  if (!size || !allowed.contains(*size)) {
    fail(Status::bad_input,
         "{} {}: out of range or not a size; give from {} to {} bytes, as in 4096, 4KiB or 1.5MB",
         name, text, allowed.begin, allowed.end - 1);
  }
  return *size;
}

std::vector<std::string> options_of(const Command& command) {
  CLI::App app;
  const Action holds_the_arguments = command.declare(Parser(app));
  std::vector<std::string> names;
  add_option_names(app, names);
  return names;
}

Action parse(int argc, char** argv) {
  CLI::App app("Private information retrieval for clusters", "octopir");
  app.set_version_flag("--version", fmt::format("octopir {} ({})", kVersion, kCommit));
  app.require_subcommand(1);
  Action chosen;
  for (const Command& command : commands()) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.summary);
    subcommand.footer("Example:\n  " + command.example);
    subcommand.callback(
        [&chosen, action = command.declare(Parser(subcommand))] { chosen = action; });
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    std::ostringstream text;
    app.exit(help, text);
    print(text.str());
    return [] { return Status::done; };
  } catch (const CLI::ParseError& error) {
    refuse_usage(app, error);
  }
  return chosen;
}

}  // namespace octopir::cli
