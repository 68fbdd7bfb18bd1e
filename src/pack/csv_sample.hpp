// The first rows of a table, as one syntax reads them. Guesses are made from these, and every row
// is then held to the guess.
#pragma once

#include "pack/csv_splitter.hpp"

namespace octopir::csv {

struct SampleRow {
  u64 line = 0;
  std::string text;  ///< of that line
  std::vector<std::string> fields;

  u64 size() const { return fields.size(); }
  u64 filled() const;
  bool starts_with_hash() const { return text.starts_with('#'); }

  /// "# a remark" or "#remark", but not "#ff0000,red".
  bool is_remark() const;

  /// The columns with this name, or failing that, with this name loosely written.
  std::vector<u64> columns_named(const std::string& name) const;
};

struct Sample {
  Sample(std::span<const Line> lines, Syntax tried);

  Syntax syntax;
  std::vector<SampleRow> rows;            ///< that are not blank
  std::vector<SampleRow> comments_above;  ///< the comments before the first row, split as rows are

  // Of the rows that are no remarks:
  u64 counted = 0;
  u64 split = 0;         ///< how many have several fields
  u64 width = 1;         ///< the commonest number of fields among those
  u64 regular = 0;       ///< how many have that number
  u64 usual_filled = 0;  ///< the median number of fields that are not blank
};

}  // namespace octopir::csv
