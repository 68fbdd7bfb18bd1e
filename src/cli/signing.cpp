#include "cli/signing.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "config/quantity.hpp"

namespace octopir::cli {
namespace {

constexpr u64 kYearSeconds = 365 * kDaySeconds;

/// "30d", "12 hours", "90" or "never".
u64 lifetime_in(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, u64>, 6> kUnits{{{"seconds", 1},
                                                                    {"minutes", 60},
                                                                    {"hours", 3600},
                                                                    {"days", kDaySeconds},
                                                                    {"weeks", 7 * kDaySeconds},
                                                                    {"years", kYearSeconds}}};
  if (text == "never") return 0;
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  const std::string_view word =
      text.substr(std::min(text.find_first_not_of(' ', digits.size()), text.size()));
  const u64 count = parse_count(digits).value_or(0);
  for (const auto& [unit, seconds] : kUnits) {
    if (unit.starts_with(word) && count > 0 && count <= 100 * kYearSeconds / seconds)
      return count * seconds;
  }
  fail(Status::bad_input,
       "--expires {}: give a whole number of s, m, h, d, w or y, from 1s to 100y, or never", text);
}

}  // namespace

Argument SigningArguments::declare(const Parser& parser, const std::string& default_name,
                                   const std::string& default_lifetime) {
  const Argument key = parser.text("--private-key", private_key, "PEM",
                                   "Sign with this Ed25519 key, from openssl genpkey");
  parser
      .text("--name", name, "NAME",
            fmt::format("The name to sign under (default: {})", default_name))
      .needs(key);
  parser
      .text(
          "--expires", expires, "DURATION",
          fmt::format("How long it is valid, as 12h, 90d or never (default: {})", default_lifetime))
      .needs(key);
  return key;
}

std::optional<Signer> SigningArguments::signer(const fs::path& file, ByteView earlier) const {
  if (!private_key) return std::nullopt;
  Signer made{PrivateKey(*private_key), file.stem().string(), kDefaultLifetime};
  if (!earlier.empty() && !(name && expires)) {
    const Statement statement = read_signature(earlier, file.string());
    made.name = statement.name;
    made.lifetime = statement.lifetime();
  }
  if (name) made.name = *name;
  if (expires) made.lifetime = lifetime_in(*expires);
  require_signable(made.name);
  return made;
}

std::string describe_signature(const Statement& statement) {
  return fmt::format(
      "as '{}' by key {}, {}{}", printable(statement.name), abbreviated(statement.signer),
      statement.expires == 0 ? "with no expiry" : "until " + utc_time(statement.expires),
      statement.has_expired() ? " (expired)" : "");
}

void warn_of_change(const DatabaseFile& database, const Statement& next) try {
  const Statement earlier = read_signature(database.signature(), database.origin());
  if (earlier.name == next.name && earlier.signer == next.signer) return;
  warn(fmt::format("{} was signed {}; clients that expect that name or key will refuse it now",
                   database.origin(), describe_signature(earlier)));
} catch (const Error&) {
  return;  // it had no sound signature
}

void add_signature(FactRows& rows, ByteView signature, const std::string& origin) try {
  if (!signature.empty())
    rows.push_back({"signed", describe_signature(read_signature(signature, origin))});
} catch (const Error& error) {
  rows.push_back({"signed", error.what()});
}

void add_signature(Json& facts, ByteView signature, const std::string& origin) try {
  if (signature.empty()) return;
  const Statement statement = read_signature(signature, origin);
  facts["signature"] = {{"name", statement.name},
                        {"signer", hex(statement.signer)},
                        {"signed", statement.signed_at},
                        {"expires", statement.expires == 0 ? Json() : Json(statement.expires)}};
} catch (const Error& error) {
  facts["signature"] = {{"error", error.what()}};
}

}  // namespace octopir::cli
