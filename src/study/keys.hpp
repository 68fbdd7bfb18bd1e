// Which keys a deck may have.
#pragma once

#include "config/deck.hpp"

namespace octopir {

/// The engine's keys, then every scheme's. One that several schemes have is there once for each.
std::vector<std::string> deck_keys();

/// The settings of case `k`, with every key known to the engine or to the case's scheme. A mistyped
/// key is refused with the nearest one. The options of a sweep's other schemes are left out.
Settings checked_settings(const Deck& deck, u64 k);

}  // namespace octopir
