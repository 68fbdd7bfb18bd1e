#include "options.hpp"

#include <cstdint>

#include "boundary.hpp"
#include "config/toml.hpp"
#include "schemes/registry.hpp"

namespace octopir::c {

Options::Options(const char* const* list) {
  for (u64 number = 0; const std::string& option : given_list(list)) {
    const std::size_t equals = option.find('=');
    // It is not shown, as it may be a token.
    if (equals == std::string::npos) fail(Status::bad_input, "option {}: write NAME=VALUE", number);
    left_[option.substr(0, equals)].push_back(option.substr(equals + 1));
    ++number;
  }
}

std::vector<std::string> Options::take_each(const std::string& name) {
  auto found = left_.extract(name);
  return found ? std::move(found.mapped()) : std::vector<std::string>();
}

std::optional<std::string> Options::take(const std::string& name) {
  const std::vector<std::string> values = take_each(name);
  if (values.size() > 1) fail(Status::bad_input, "the option {} is given twice", name);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

void Options::move_into(Settings& settings, const std::string& name) {
  if (const auto text = take(name)) {
    settings.set(name, {parse_toml_value(*text).value_or(Value{*text}), "options"});
  }
}

Settings Options::take_typed(const std::string& name) {
  Settings settings;
  move_into(settings, name);
  return settings;
}

Wishes Options::wishes() && {
  Wishes wishes;
  const auto digest = take("digest");
  if (digest) wishes.digest = digest_in(*digest);
  if (digest && !wishes.digest) {
    fail(Status::bad_input, "the option digest: give all 64 digits, as octopir info prints them");
  }
  const auto name = take("name");
  if (const auto pem = take("trust")) {
    wishes.trust = Trust{public_key_in(bytes_of(*pem), "the option trust"), name};
  } else if (name) {
    fail(Status::bad_input, "the option name is a name that was signed; give trust too");
  }
  wishes.max_bytes = take_typed("max-bytes").byte_count("max-bytes", 1);
  wishes.refresh_seconds =
      take_typed("refresh").integer("refresh", 0, 1'000'000'000).value_or(wishes.refresh_seconds);

  if (auto scheme = take("scheme")) left_["scheme.name"].push_back(std::move(*scheme));
  move_into(wishes.settings, "run.memory_bytes");
  // Every size that a server states is held to this limit, and so fits a size_t.
  wishes.settings.byte_count("run.memory_bytes", 0, u64{SIZE_MAX} / 2 + 1);
  while (!left_.empty()) {
    const std::string key = left_.begin()->first;
    if (!key.starts_with("scheme.")) fail(Status::bad_input, "unknown option '{}'", key);
    move_into(wishes.settings, key);
  }
  if (wishes.settings.has("scheme.name")) scheme_type(wishes.settings);
  return wishes;
}

}  // namespace octopir::c
