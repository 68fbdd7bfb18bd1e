// The records that a deck's [query] asks for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "store/database.hpp"

namespace octopir {

inline constexpr u64 kMaxLookups = u64{1} << 20;

/// What the client is after.
struct Target {
  std::optional<u64> index;  ///< none for an absent file name, and in the keyed layout
  std::optional<std::string> key;

  /// "record 17" or "key 'Europe/Paris'".
  std::string name() const;
};

std::vector<Target> targets_in(const Settings& settings, const Directory& directory);

/// With the database at hand, query.random can draw from the keyed layout too.
std::vector<Target> targets_in(const Settings& settings, const Database& database);

}  // namespace octopir
