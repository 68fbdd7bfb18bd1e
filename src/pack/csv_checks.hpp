// Holding every row of a table to what was guessed from the first ones.
#pragma once

#include "pack/csv_dialect.hpp"
#include "pack/remarks.hpp"

namespace octopir::csv {

class RowChecks {
 public:
  RowChecks(const Dialect& dialect, const PackOptions& options, Doubts& doubts);

  /// A line of a row that spans several. Such lines may be rows that a stray quote has joined.
  void check_part(const Line& line, const Splitter& row, bool is_last);

  /// A row of data, which starts with the line `text`. A hosts line may have any width.
  void check(const Splitter& row, std::string_view text, bool is_hosts_line);

 private:
  const Doubt* doubt_about_width(const Splitter& row) const;
  const Doubt* doubt_about_separator(const Splitter& row, std::string_view text) const;
  bool hides_key(const Splitter& row) const;
  bool repeats_header(const Splitter& row) const;

  const Dialect& dialect_;
  const PackOptions& options_;
  Doubts& doubts_;
  u64 narrowest_;  ///< of the rows so far

  // Of the row that spans lines.
  std::string first_part_;
  u64 widest_part_ = 0;  ///< in fields, of the lines after the first
};

}  // namespace octopir::csv
