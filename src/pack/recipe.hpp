// How a paged database's input was read, which its file keeps so that updates are read alike.
#pragma once

#include "pack/options.hpp"

namespace octopir {

struct Recipe {
  PackOptions options;  ///< those that bear on reading, with the format and any separator
  std::vector<u64> key_columns{};  ///< from 0, in a table
};

std::string recipe_text(const Recipe& recipe);

/// Survives any text. `name` is the database's.
Recipe recipe_in(const std::string& text, const std::string& name);

}  // namespace octopir
