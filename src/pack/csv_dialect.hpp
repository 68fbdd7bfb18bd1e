// How one table is written, from the options and its first rows.
#pragma once

#include "pack/csv_splitter.hpp"

namespace octopir::csv {

struct Dialect {
  Syntax syntax;
  bool separator_is_guess = false;
  u64 unread_lines = 0;  ///< at the start, which may hold anything
  u64 header_line = 0;   ///< rows above it are titles; 0 if there is none

  std::vector<std::string> columns;  ///< their names, without any empty ones at the end
  u64 header_width = 0;              ///< with those
  u64 width = 1;                     ///< how many fields a row should have
  std::vector<u64> key_columns;      ///< from 0, one for each of the options' keys
};

/// How many lines the options say to pass over, before the dialect is sought.
u64 lines_above_header(const PackOptions& options);

/// `lines` are the next ones of the file `name`. Warns of each guess that could lose a row.
Dialect find_dialect(std::span<const Line> lines, const std::string& name,
                     const PackOptions& options);

/// For the format `lines`, which has no quotes and no header, and where only the colon between a
/// hash and its count is guessed.
Dialect dialect_of_list(std::span<const Line> lines, const PackOptions& options);

}  // namespace octopir::csv
