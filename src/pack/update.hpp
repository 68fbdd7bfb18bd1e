// Making the next version of a paged database.
#pragma once

#include "pack/pack.hpp"
#include "store/database_file.hpp"
#include "store/paged_writer.hpp"

namespace octopir {

struct UpdateOptions {
  std::optional<fs::path> put{};     ///< in the format that the database was packed from
  std::optional<fs::path> remove{};  ///< one key a line
  std::optional<u64> version{};      ///< by default, the next

  // Where those files differ from the one that was packed.
  std::optional<std::string> encoding{};
  std::optional<std::string> separator{};
  std::optional<u64> header_row{};
  bool no_header = false;
};

/// Deletes, and then puts. The result follows from the old digest and the changes alone. `output`
/// appears whole and signed or not at all, and may be the old file. Memory grows with the changes.
Findings update(const DatabaseFile& old, const UpdateOptions& options, const fs::path& output,
                const MakeSignature& sign = {});

}  // namespace octopir
