// Rows as the keyed layout can hold them: with one key, which the row spells.
#pragma once

#include "pack/options.hpp"

namespace octopir {

/// Packs by the options' key, and warns of each key that the layout cannot serve.
Findings pack_by_key(const Crew& crew, const PackOptions& options, InputFormat format,
                     const fs::path& output);

}  // namespace octopir
