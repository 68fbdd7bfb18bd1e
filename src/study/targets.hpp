// The records that a deck's [query] asks for.
#pragma once

#include "config/settings.hpp"
#include "store/database.hpp"

namespace octopir {

inline constexpr u64 kMaxLookups = u64{1} << 20;

/// Refuses one that the database cannot have. A key has its file's index beside it, if it has one.
std::vector<Target> targets_in(const Settings& settings, const Database& database);

}  // namespace octopir
