#include "protocol/parameters.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"
#include "layout/layout.hpp"
#include "schemes/registry.hpp"

namespace octopir {
namespace {

constexpr const char* kInsecure = "scheme.insecure";

Value value_of(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc{} && end == text.data() + text.size()) return {number};
  if (text == "true" || text == "false") return {text == "true"};
  return {std::string(text)};
}

/// The scheme's name and options, and from version 2 on, its geometry. No scheme has `insecure`
/// among its options.
Settings options_in(std::string_view parameters, const Opened& message) {
  const std::string& origin = message.origin();
  Settings settings(origin);
  std::span<const Option> options;
  while (!parameters.empty()) {
    const std::string_view line = parameters.substr(0, parameters.find('\n'));
    parameters.remove_prefix(std::min(line.size() + 1, parameters.size()));
    const std::string name(line.substr(0, line.find(' ')));
    const Setting setting{value_of(line.substr(std::min(name.size() + 1, line.size()))), origin};
    if (name == "scheme" && settings.all().empty()) {
      settings.set("scheme.name", setting);
      options = scheme_type(settings).options;
    } else if (std::ranges::find(options, name, &Option::name) != options.end()) {
      settings.set("scheme." + name, setting);
    } else if (message.subject().message_version > 1) {
      settings.set("geometry." + name, setting);
    }
  }
  return settings;
}

void require_wishes(const Opened& message, const Settings& offered, const Settings& wishes) {
  for (const auto& [key, wish] : wishes.all()) {
    if (!key.starts_with("scheme.") || key == kInsecure) continue;
    const auto found = offered.all().find(key);
    if (found == offered.all().end()) {
      message.refuse(
          fmt::format("its scheme is {}, which has no option {}", scheme_type(offered).name, key));
    }
    if (found->second.value.as_toml() != wish.value.as_toml()) {
      message.refuse(fmt::format("it has {} = {}, but {} asks for {}", key,
                                 found->second.value.as_toml(), wish.origin, wish.value.as_toml()));
    }
  }
}

}  // namespace

u64 message_version_for(const Shape& shape) { return layout_of(shape).proves_blocks() ? 2 : 1; }

Subject subject_for(const Digest& database, const Shape& shape, const Profile& profile) {
  return {database, fingerprint(database, profile), message_version_for(shape)};
}

Scheme rebuild_scheme(const Opened& message, const Shape& shape, std::string_view parameters,
                      const Settings& wishes) {
  if (parameters.size() > kMaxParameterBytes) message.refuse("malformed: too many parameters");
  Settings settings = options_in(parameters, message);
  require_wishes(message, settings, wishes);
  settings.set(kInsecure, {{wishes.flag(kInsecure).value_or(false)}, "--set"});

  Scheme scheme = make_scheme({shape.blocks, shape.block_bytes}, settings);
  message.require(subject_for(message.subject().database, shape, scheme.profile));
  if (parameters != parameters_text(scheme.profile)) {
    message.refuse("malformed: its parameters are not those that its fingerprint names");
  }
  return scheme;
}

Settings accepting_weak(Settings wishes) {
  if (!wishes.has(kInsecure)) wishes.set(kInsecure, {{true}, "the default"});
  return wishes;
}

void warn_if_weak(const Profile& profile, const Warn& warn) {
  if (profile.security.weakness.empty()) return;
  warn(fmt::format("{} is insecure: {}", profile.name, profile.security.weakness));
}

}  // namespace octopir
