// The rows of a table, a list or JSON Lines, in the one form in which they are stored. Readers know
// nothing of layouts.
#pragma once

#include <functional>

#include "base/range.hpp"
#include "pack/options.hpp"

namespace octopir {

struct RowKey {
  std::string_view value;  ///< as a client gives it
  Range spelled;           ///< where the row has it: within any quotes, and with any escapes
};

struct Row {
  std::string_view text;  ///< with its line feed
  u64 line = 0;           ///< where it starts in the input

  /// One for each of the options' keys, and then any further names of a line of a hosts file.
  /// An empty one is left out if the row has another.
  std::span<const RowKey> keys;
};

/// The row lasts only for the call.
using VisitRow = std::function<void(const Row&)>;

struct RowsRead {
  std::string name;                  ///< of the input, for messages
  std::vector<std::string> columns;  ///< their names, if they have any
  Findings findings;

  // Of a table.
  std::string separator{};         ///< as --separator would give it
  std::vector<u64> key_columns{};  ///< from 0
};

/// Visits every row, of which there is at least one, and warns of each doubt about them.
///
/// A row of `csv` is written anew, with commas, and quotes only where they are needed, so every way
/// of saving one table gives the same rows. One of `lines` or `jsonl` is the line as it was.
RowsRead read_rows(const PackOptions& options, InputFormat format, const VisitRow& visit);

}  // namespace octopir
