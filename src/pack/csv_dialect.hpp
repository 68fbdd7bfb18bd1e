// How one CSV file is written, as its first rows show: the separator, the header and the key.
#pragma once

#include "pack/csv_splitter.hpp"
#include "pack/pack.hpp"

namespace octopir::csv {

struct Dialect {
  Syntax syntax;
  u64 skipped_rows = 0;  ///< that are not blank and come before the data, the header among them
  std::vector<std::string> header;  ///< without unnamed columns at its end; empty if there is none
  std::optional<u64> key_column;    ///< from 0
};

/// `head` is the start of the file `name`. Refuses to guess between separators that fit alike.
Dialect find_dialect(std::string_view head, const std::string& name, const PackOptions& options);

/// Whether a row has nothing but spaces, as spreadsheets leave between and below tables.
bool is_blank(std::string_view text);

/// The character that an option names: itself, or "tab". Anything else is bad input.
char separator_from(const std::string& option);

/// "comma", "'|'".
std::string name_of_separator(char separator);

/// A column's number from 1, if `key` is that and not a name.
std::optional<u64> column_number(const std::string& key);

/// The start of a user's text, in quotes.
std::string excerpt(std::string_view text);

/// The first few of a header's names.
std::string listed_columns(std::span<const std::string> names);

}  // namespace octopir::csv
