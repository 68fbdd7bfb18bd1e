#include "cli/lookup_arguments.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/key_list.hpp"
#include "net/credentials.hpp"
#include "schemes/choice.hpp"
#include "schemes/registry.hpp"
#include "study/keys.hpp"

namespace octopir::cli {
namespace {

constexpr const char* kManyServerScheme = "chor";

/// One line of standard input, which keeps a key out of the list of processes.
std::string key_from_standard_input() {
  constexpr u64 kLongestKey = 64 * kKiB;
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  Bytes bytes(2 * kLongestKey);
  const u64 size = File::standard_input().read(bytes);
  std::string_view key = text_of(bytes).substr(0, size);
  if (key.starts_with(kByteOrderMark)) key.remove_prefix(kByteOrderMark.size());
  key = key.substr(0, key.find_last_not_of("\r\n") + 1);
  // Several keys together would be one that is absent, and pass for "none of them is there".
  if (key.find_first_of(std::string_view("\r\n\0", 3)) != std::string_view::npos) {
    fail(Status::bad_input,
         "--key -: standard input holds several lines, or is not UTF-8 text; give one key at a "
         "time");
  }
  if (key.empty() || key.size() > kLongestKey || size == bytes.size()) {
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
  const Argument list = which.text("--keys-from", keys_from, "FILE",
                                   "One key a line, or -; the answers are lines of JSON");
  parser.text("--encoding", encoding, "NAME", "The list's, if it is neither UTF-8 nor UTF-16")
      .needs(list);
  parser.text("--digest", digest, "HEX", "Refuse any database but the one with this digest");
  const Argument signer = parser.text("--trust", trust, "PUBLIC.pem",
                                      "Refuse any database that this publisher has not signed");
  parser.text("--name", name, "NAME", "The name that it must be signed under").needs(signer);
  parser.size("--max-bytes", max_bytes, {1, kMaxRecordBytes + 1},
              "Where records are split, fetch this much, whatever the record (default: one part)");
}

std::vector<Target> RecordArguments::targets() const {
  if (keys_from) return read_key_list(*keys_from, encoding);
  if (key == "-") return {{.key = key_from_standard_input(), .confidential = true}};
  return {{index, key}};
}

std::vector<fs::path> RecordArguments::inputs() const {
  std::vector<fs::path> paths;
  if (key == "-") paths.emplace_back("/dev/stdin");
  if (keys_from) paths.push_back(*keys_from == "-" ? "/dev/stdin" : *keys_from);
  if (trust) paths.push_back(*trust);
  return paths;
}

Wishes RecordArguments::with(Settings settings) const {
  Wishes wishes{.settings = std::move(settings), .max_bytes = max_bytes};
  if (digest) wishes.digest = digest_in(*digest);
  if (digest && !wishes.digest) {
    fail(Status::bad_input,
         "--digest {}: give all 64 hexadecimal digits, as octopir info prints them", *digest);
  }
  if (trust) wishes.trust = {public_key_in(bytes_of(read_pem(*trust)), trust->string()), name};
  return wishes;
}

void SchemeArguments::declare(const Parser& parser, const std::string& default_scheme) {
  parser.text("--scheme", name, "NAME", fmt::format("The scheme, or auto ({})", default_scheme));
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
  if (leaves_choice(settings)) {  // the server has chosen already
    settings.erase("scheme.name");
    // Schemes for one server or two have no such option. A wish for more is still held to.
    if (settings.integer("scheme.servers", 1, kLargestInteger) <= u64{2})
      settings.erase("scheme.servers");
  }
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
                fmt::format("Seconds for each request, or that a download may stall (default {})",
                            options.timeout_seconds));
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
