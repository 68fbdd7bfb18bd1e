#include "cli/lookup_arguments.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "schemes/registry.hpp"
#include "study/keys.hpp"

namespace octopir::cli {
namespace {

constexpr const char* kManyServerScheme = "chor";

/// Standard input, less one final line break, which keeps a key out of the list of processes.
std::string key_from_standard_input() {
  constexpr u64 kLongestKey = 64 * kKiB;
  Bytes bytes(kLongestKey + 2);
  bytes.resize(File::standard_input().read(bytes));
  std::string_view key = text_of(bytes);
  if (key.ends_with('\n')) key.remove_suffix(key.ends_with("\r\n") ? 2 : 1);
  if (key.empty() || key.size() > kLongestKey) {
    fail(Status::bad_input, "--key -: standard input must hold one key, of 1 to {} bytes",
         kLongestKey);
  }
  return std::string(key);
}

Deck deck_of(const SchemeArguments& arguments, const std::string& command) {
  Deck deck("", command);
  if (arguments.name) deck.set("scheme.name", {{*arguments.name}, "--scheme"});
  for (const std::string& assignment : arguments.overrides) {
    if (assignment.starts_with("sweep.")) {
      fail(Status::bad_input, "--set {}: {} makes no sweep; use run", assignment, command);
    }
    deck.override_with(assignment);
  }
  return deck;
}

/// `arguments`, naming a scheme for as many servers as they ask for.
SchemeArguments with_default(SchemeArguments arguments, const std::string& command,
                             const std::string& for_one_server) {
  const Settings given = deck_of(arguments, command).settings_of(0);
  if (given.has("scheme.name")) return arguments;
  if (given.integer("scheme.servers", 1, kLargestInteger).value_or(1) > 1) {
    arguments.name = kManyServerScheme;
  } else {
    arguments.name = for_one_server;  // which has no such option
    std::erase_if(arguments.overrides, [](const std::string& one) {
      return one.substr(0, one.find_first_of("= ")) == "scheme.servers";
    });
  }
  return arguments;
}

void refuse_others(const Settings& settings, const std::string& command,
                   const std::vector<std::string>& allowed) {
  for (const auto& entry : settings.all()) {
    const std::string& key = entry.first;
    const auto covers = [&](const std::string& one) {
      return one.ends_with('.') ? key.starts_with(one) : key == one;
    };
    if (std::ranges::any_of(allowed, covers)) continue;
    std::vector<std::string> names = allowed;
    for (std::string& name : names) {
      if (name.ends_with('.')) name = fmt::format("[{}]", name.substr(0, name.size() - 1));
    }
    fail(Status::bad_input, "--set {}: {} takes keys of {} only", key, command,
         listed(names, "and"));
  }
}

}  // namespace

void RecordArguments::declare(const Parser& parser) {
  const Parser which = parser.one_of("Record");
  which.number("--index", index, {0, kMaxRecords}, "Its number, from 0");
  which.text("--key", key, "KEY", "Its key or name, or - to read that from standard input");
}

void RecordArguments::add_to(Settings& settings, const std::string& database) const {
  if (key) {
    const std::string text = *key == "-" ? key_from_standard_input() : *key;
    settings.set("query.keys", {{Value::List{{text}}}, database});
  } else {
    settings.set("query.indices", {{Value::List{{static_cast<std::int64_t>(*index)}}}, database});
  }
}

void SchemeArguments::declare(const Parser& parser, const std::string& default_scheme) {
  parser.text("--scheme", name, "NAME", fmt::format("The scheme ({})", default_scheme));
  parser.overrides(overrides);
}

Settings SchemeArguments::choosing(const std::string& command,
                                   const std::vector<std::string>& allowed,
                                   const std::optional<std::string>& for_one_server) const {
  const Deck deck =
      deck_of(for_one_server ? with_default(*this, command, *for_one_server) : *this, command);
  Settings settings = checked_settings(deck, 0);
  refuse_others(settings, command, allowed);
  return settings;
}

Settings SchemeArguments::wishing(const std::string& command,
                                  const std::vector<std::string>& allowed) const {
  Settings settings = deck_of(*this, command).settings_of(0);
  refuse_others(settings, command, allowed);
  if (settings.has("scheme.name")) scheme_type(settings);
  return settings;
}

std::string describe_default(const std::string& for_one_server) {
  return fmt::format("by default {}, or {} if scheme.servers is above 1", for_one_server,
                     kManyServerScheme);
}

void declare_remote(const Parser& parser, RemoteOptions& options) {
  parser.text("--ca", options.authority, "PEM", "Trust these certificates, and not the system's");
  parser.number("--timeout", options.timeout_seconds, {1, 1'000'001},
                fmt::format("Seconds for each request (default {})", options.timeout_seconds));
  parser.texts("--token-file", options.token_files, "FILE",
               "A bearer token; give one for each URL, in order");
}

void refuse_if_meant_as_url(const std::string& source, const RemoteOptions& options) {
  const std::size_t colon = source.find_last_not_of("0123456789");
  const bool has_port = colon < source.size() - 1 && source[colon] == ':';
  if (std::error_code ignored; has_port && !fs::exists(source, ignored)) {
    fail(Status::bad_input, "{0}: no such file; for a server, write https://{0}", source);
  }
  if (options.authority || !options.token_files.empty()) {
    fail(Status::bad_input, "--ca and --token-file are for URLs, but {} is a file", source);
  }
}

}  // namespace octopir::cli
