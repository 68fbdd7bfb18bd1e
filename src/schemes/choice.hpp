// `scheme.name = "auto"`: a scheme for the database's shape and the number of servers.
//
// Nothing else decides, and nothing is measured, so servers of one database choose alike.
#pragma once

#include "schemes/scheme.hpp"

namespace octopir {

inline constexpr std::string_view kAutomatic = "auto";

inline bool leaves_choice(const Settings& settings) {
  return settings.text("scheme.name") == kAutomatic;
}

/// Its name and its options, for checking a deck. It describes nothing.
const SchemeType& automatic_type();

struct Choice {
  Settings settings;   ///< which name the scheme, and hold only its own options
  std::string reason;  ///< "auto chose dpf: ..."
};

/// For settings that leave the choice. Refuses a shape that no scheme serves.
Choice automatic_choice(Blocks blocks, const Settings& settings);

}  // namespace octopir
