#include "schemes/choice.hpp"

#include "base/text.hpp"
#include "schemes/registry.hpp"

namespace octopir {
namespace {

constexpr const char* kServersKey = "scheme.servers";

/// xpir holds four times the data, which shorter blocks than this never repay.
constexpr u64 kLongBlockBytes = 16 * kKiB;

/// At 100 Mbit/s.
constexpr double kNanosecondsPerByte = 80;

Settings naming(std::string_view scheme, Settings settings) {
  const std::string origin = settings.all().at("scheme.name").origin;
  settings.set("scheme.name", {{std::string(scheme)}, origin});
  return settings;
}

std::optional<Profile> profile_if_served(Blocks blocks, const Settings& settings) {
  try {
    return scheme_type(settings).describe(blocks, settings);
  } catch (const Error& error) {
    if (error.status() != Status::bad_input) throw;
    return std::nullopt;
  }
}

u64 first_traffic(const Profile& profile) {
  return profile.key_bytes + profile.query_bytes + profile.reply_bytes + profile.hint_bytes;
}

/// Of a client's first lookup. These schemes count their work in nanoseconds of one core.
double first_lookup_time(const Profile& profile) {
  const Work& work = profile.work;
  return work.query + work.scan + work.repeated + work.later + work.decode +
         kNanosecondsPerByte * real(first_traffic(profile));
}

Choice chosen(Settings settings, std::string_view why) {
  std::string reason = fmt::format("auto chose {}: {}", *settings.text("scheme.name"), why);
  return {std::move(settings), std::move(reason)};
}

Choice for_one_server(Blocks blocks, const Settings& settings) {
  const auto profile_of = [&](std::string_view scheme) {
    return profile_if_served(blocks, naming(scheme, settings));
  };
  const std::string shape =
      fmt::format("{} of {}", counted(blocks.count, "block"), human_bytes(blocks.bytes));
  const auto choose = [&](std::string_view scheme, const Profile& profile, std::string_view why) {
    const bool tiny = blocks.total_bytes() <= first_traffic(profile);
    return chosen(naming(scheme, settings),
                  fmt::format("for one server and {}, {}{}", shape, why,
                              tiny ? "; the database is smaller than a first lookup's traffic, so "
                                     "trivial, which sends all of it, is cheaper still"
                                   : ""));
  };

  const std::optional<Profile> inspire = profile_of("inspire");
  const std::optional<Profile> xpir =
      blocks.bytes >= kLongBlockBytes ? profile_of("xpir") : std::nullopt;
  if (xpir && (!inspire || first_lookup_time(*xpir) < first_lookup_time(*inspire))) {
    return choose("xpir", *xpir,
                  "which are few and long, it is the quickest, in four times their memory");
  }
  if (inspire) return choose("inspire", *inspire, "it scans at memory's speed, and needs no hint");
  if (const std::optional<Profile> simplepir = profile_of("simplepir")) {
    return choose("simplepir", *simplepir, "it is the only quick scheme that can serve them");
  }
  settings.refuse("scheme.name",
                  "no quick scheme serves {} from one server; split the database, or set "
                  "scheme.servers = 2",
                  shape);
}

}  // namespace

const SchemeType& automatic_type() {
  static const SchemeType type{
      .name = std::string(kAutomatic),
      .options = {{"servers", "that can be trusted not to collude: 1 to 255 (default 1)"}}};
  return type;
}

Choice automatic_choice(Blocks blocks, const Settings& settings) {
  const u64 servers = settings.integer(kServersKey, 1, 255).value_or(1);
  if (servers > 2) {
    return chosen(naming("chor", settings),
                  fmt::format("it hides the record unless all {} servers collude", servers));
  }
  Settings rest = settings;
  rest.erase(kServersKey);
  if (servers == 1) return for_one_server(blocks, rest);
  return chosen(naming("dpf", rest),
                "for two servers, it has the quickest scan and a query of a few hundred bytes");
}

}  // namespace octopir
