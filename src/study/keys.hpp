// Which keys a deck may have.
#pragma once

#include "config/deck.hpp"

namespace octopir {

/// The engine's keys, then every scheme's. One that several schemes have is there once for each.
std::vector<std::string> deck_keys();

/// The settings of case `k`, without the options of a sweep's other schemes.
Settings own_settings(const Deck& deck, u64 k);

/// The same, with every key known to the engine or to a scheme of the deck. A mistyped key is
/// refused with the nearest one.
Settings checked_settings(const Deck& deck, u64 k);

}  // namespace octopir
