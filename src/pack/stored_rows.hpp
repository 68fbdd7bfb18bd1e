// Reading back the rows that a paged database holds.
#pragma once

#include "pack/csv_splitter.hpp"
#include "pack/recipe.hpp"

namespace octopir::paged {

class StoredRows {
 public:
  /// The recipe outlives this.
  StoredRows(const Recipe& recipe, KeyRule rule);

  /// Each with its line feed. A file counts as one row.
  std::vector<std::string_view> rows_in(const std::optional<std::string>& record) const;

  /// The forms of all that may be keys of a row, the first key first.
  std::vector<std::string> keys_of(std::string_view row) const;

 private:
  std::vector<std::string> key_fields(std::string_view row) const;

  const Recipe& recipe_;
  KeyRule rule_;
  csv::Syntax syntax_;
};

}  // namespace octopir::paged
