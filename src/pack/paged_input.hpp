// Users' data as the paged layout takes it: every record under a key.
#pragma once

#include "layout/paged_entry.hpp"
#include "pack/recipe.hpp"

namespace octopir::paged {

struct InputRead {
  u64 records = 0;  ///< a row counts once for each of its keys
  std::vector<std::string> columns;
  Recipe recipe;
  Findings findings;
};

/// Visits a row under each of its keys, a file under its name, or else a record under its index.
/// The last two come in parts, if the options split them. It may spill beside `output`.
InputRead read_input(const PackOptions& options, InputFormat format, const fs::path& output,
                     const VisitEntry& visit);

/// Collective.
Findings pack_paged(const Crew& crew, const PackOptions& options, InputFormat format,
                    const fs::path& output);

/// The records of a database in the fixed layout, under their indices.
void pack_paged(const Database& fixed, const fs::path& output);

}  // namespace octopir::paged
