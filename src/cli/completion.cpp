#include <fmt/ranges.h>

#include <set>

#include "base/log.hpp"
#include "cli/command.hpp"
#include "schemes/choice.hpp"
#include "schemes/registry.hpp"
#include "study/keys.hpp"

namespace octopir::cli {
namespace {

// Where no word fits, `-o default` falls back on file names.
constexpr std::string_view kScript = R"(_octopir() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}} words=
  if ((COMP_CWORD == 1)); then
    words='{commands} --help --version'
  elif [[ $before == --scheme ]]; then
    words='{schemes}'
  elif [[ $before == --set ]]; then
    words='{keys}='
    compopt -o nospace 2>/dev/null
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{options}    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _octopir octopir
)";

struct CompletionArguments {
  std::string shell;
};

void declare(const Parser& parser, CompletionArguments& a) {
  parser.text("shell", a.shell, "SHELL", "bash or zsh").required();
}

Status completion(const CompletionArguments& arguments) {
  if (arguments.shell == "zsh") {
    print("autoload -U +X bashcompinit && bashcompinit\n");
  } else if (arguments.shell != "bash") {
    fail(Status::bad_input, "no completion for the shell '{}'; choose bash or zsh",
         arguments.shell);
  }
  std::vector<std::string> names;
  std::string options;
  for (const Command& command : commands()) {
    names.push_back(command.name);
    const std::vector<std::string> own = options_of(command);
    options += fmt::format("      {}) words='{}' ;;\n", command.name,
                           fmt::join(std::set(own.begin(), own.end()), " "));
  }
  std::vector<std::string> schemes{std::string(kAutomatic)};
  for (const SchemeType& type : scheme_types()) schemes.push_back(type.name);
  const std::vector<std::string> keys = deck_keys();
  print(fmt::format(kScript, fmt::arg("commands", fmt::join(names, " ")),
                    fmt::arg("schemes", fmt::join(schemes, " ")),
                    fmt::arg("keys", fmt::join(std::set(keys.begin(), keys.end()), "= ")),
                    fmt::arg("options", options)));
  return Status::done;
}

}  // namespace

Command completion_command() {
  return {"completion", "Print a script that makes a shell complete octopir's arguments",
          R"sh(eval "$(octopir completion bash)")sh", with_arguments(declare, completion)};
}

}  // namespace octopir::cli
