// The schemes that there are, by name.
#pragma once

#include <span>

#include "schemes/scheme.hpp"

namespace octopir {

/// Those that this build has clients for: registry/ has a list for each.
std::span<const SchemeType> scheme_types();

/// The type that `scheme.name` names. Refuses an unknown name, listing the known ones.
const SchemeType& scheme_type(const Settings& settings);

/// The scheme that the settings describe, or leave to choice.hpp. Refuses a weak one without
/// `scheme.insecure = true`.
Scheme make_scheme(Blocks blocks, const Settings& settings);

}  // namespace octopir
